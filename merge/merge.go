// Package merge folds reports into one run and judges it. Its functions read no file, clock or
// variable, and their result depends only on the reports' paths and content.
package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// Options say what the reports cannot.
type Options struct {
	Variants []Variant
	Shards   Expectation
	// RepeatsAreRetries says that repeated names in one suite are attempts of one test.
	RepeatsAreRetries bool
}

// part is a report on its way into the run.
type part struct {
	*result.Report
	place
	source  result.Source
	variant string
	member  *shardSet // nil if it has no number

	copyOf   *part // has the same bytes
	follows  *part // reports the same execution better, so this is no shard of its own
	umbrella bool  // covers several shards that other reports name
	cleared  bool  // a whole later copy has replaced it
	failures int   // by its own account, before any later attempt
}

// entry is a test and where it came from.
type entry struct {
	*result.Test
	part *part
}

// merger holds one merge. Its steps change the reports' tests in place.
type merger struct {
	Options
	inputs *result.Inputs
	run    *result.Run
	parts  []*part // in path order
	size   int     // how many tests they came with
	// repeats lists the tests of each key that occurs more than once. Only they can fold.
	repeats [][]entry
	gone    map[*result.Test]bool // folded into another test
}

// Merge takes over the reports and makes one run of them. Judge then gives it a verdict.
func Merge(inputs *result.Inputs, options Options) *result.Run {
	m := &merger{Options: options, inputs: inputs, gone: map[*result.Test]bool{}}
	m.run = &result.Run{Problems: slices.Clone(inputs.Problems), Notes: slices.Clone(inputs.Notes)}
	m.placeReports()
	m.labelVariants()
	m.dropIdenticalFiles()
	m.dropDeviceFarmCopies()
	m.assignKeys()

	m.dropAggregates()
	m.dropPoorerFormats()
	m.foldRepeatedNames()
	m.countFailures()
	m.orderDoubledShards()
	sets := m.nameShards()
	m.clearReplacedCopies()
	m.foldReruns()
	m.foldSetupProjects()

	m.checkShards(sets)
	m.listShards()
	m.checkExitFiles()
	m.collectReports()
	m.numberOccurrences()
	m.collectTests()
	layOutTimeline(m.run)
	return m.run
}

func (m *merger) placeReports() {
	parts, names := make([]part, len(m.inputs.Reports)), elementCache{}
	for i, report := range m.inputs.Reports {
		parts[i] = part{Report: report, place: names.place(report)}
		m.parts, m.size = append(m.parts, &parts[i]), m.size+len(report.Tests)
	}
}

// rewriteRepeats lets a step remove entries from each group that still has several.
func (m *merger) rewriteRepeats(step func(group []entry)) {
	kept := m.repeats[:0]
	for _, group := range m.repeats {
		step(group)
		if group = slices.DeleteFunc(group, func(e entry) bool { return m.gone[e.Test] }); len(group) > 1 {
			kept = append(kept, group)
		}
	}
	m.repeats = kept
}

// live calls visit for each test of the part that has not been folded away.
func (m *merger) live(p *part, visit func(*result.Test)) {
	for i := range p.Tests {
		if test := &p.Tests[i]; len(m.gone) == 0 || !m.gone[test] {
			visit(test)
		}
	}
}

func (m *merger) problem(kind result.ProblemKind, file, message, remedy string) {
	m.run.Problems = append(m.run.Problems, result.Problem{Kind: kind, File: file, Message: message, Remedy: remedy})
}

func (m *merger) collectReports() {
	seen := map[result.Property]bool{}
	for _, p := range m.parts {
		if !p.cleared {
			m.run.Problems = append(m.run.Problems, p.Problems...)
		}
		for _, note := range p.Notes {
			if !slices.Contains(m.run.Notes, note) { // each shard has its copy of a side file
				m.run.Notes = append(m.run.Notes, note)
			}
		}
		for _, property := range p.Environment {
			if !seen[property] {
				seen[property], m.run.Environment = true, append(m.run.Environment, property)
			}
		}
		for _, category := range p.Categories {
			if !slices.ContainsFunc(m.run.Categories, func(known result.Category) bool { return known.Name == category.Name }) {
				m.run.Categories = append(m.run.Categories, category)
			}
		}
		m.run.Info.URL = cmp.Or(m.run.Info.URL, p.BuildURL)
	}
}

// collectTests sorts runs of neighbours rather than single tests, since there are far fewer of them.
func (m *merger) collectTests() {
	tests := make([]*result.Test, 0, m.size)
	for _, p := range m.parts {
		m.live(p, func(test *result.Test) { tests = append(tests, test) })
	}
	blocks := runsOf(tests, func(a, b *result.Test) bool { return compareContainers(a, b) == 0 })
	order := make([]int, len(blocks))
	for i := range order {
		order[i] = i
	}
	// A stable sort would be several times slower where parallel tests leave many short blocks.
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(compareContainers(blocks[a][0], blocks[b][0]), a-b) })
	m.run.Tests = make([]*result.Test, 0, len(tests))
	for _, i := range order {
		m.run.Tests = append(m.run.Tests, blocks[i]...)
	}
}

func compareContainers(a, b *result.Test) int {
	switch {
	case a.Variant != b.Variant:
		return strings.Compare(a.Variant, b.Variant)
	case a.File != b.File:
		return strings.Compare(a.File, b.File)
	case a.Suite != b.Suite:
		return strings.Compare(a.Suite, b.Suite)
	case a.Class == b.Class, strings.HasSuffix(a.Name, a.Class) && strings.HasSuffix(b.Name, b.Class): // Jest and Mocha repeat the title there
		return 0
	}
	return strings.Compare(a.Class, b.Class)
}

// runsOf cuts a list wherever two neighbours do not belong together.
func runsOf[T any](list []T, together func(a, b T) bool) (runs [][]T) {
	start := 0
	for i := range list {
		if i+1 == len(list) || !together(list[i], list[i+1]) {
			runs, start = append(runs, list[start:i+1:i+1]), i+1
		}
	}
	return runs
}

// groupBy groups a list in the order of first appearance.
func groupBy[T any, K comparable](list []T, key func(T) K) (groups [][]T) {
	positions := map[K]int{}
	for _, item := range list {
		position, known := positions[key(item)]
		if !known {
			position, positions[key(item)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[position] = append(groups[position], item)
	}
	return groups
}

func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}
