package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

// The overview is static HTML, so it has limits. The test list has everything.
const (
	namesShown   = 5   // in each group, before any click
	mostNames    = 300 // in each section, beyond those
	mostGroups   = 100 // in each section
	mostTraces   = 25  // in each section
	messageBytes = 2000
	traceBytes   = 4000
	messageLines = 10
)

// reason is a group of tests that ended in one way, with one error signature.
type reason struct {
	ID       int // from 1
	Category string
	Tests    []*result.Test
	outcome  result.Status
	// Standings counts the tests by what the history says of them.
	Standings map[result.Standing]int
	// Shown and Folded are the tests that the overview names, before and after a click.
	Shown, Folded []namedTest
	Screenshot    string
	Trace         string // the start of the first test's
}

// namedTest is a test on the overview.
type namedTest struct {
	*result.Test
	// OwnHeadline is set where it differs from the group's, for readers who cannot open the test.
	OwnHeadline string
}

// section lists the reasons for one outcome.
type section struct {
	Status  result.Status
	Heading string
	Tests   int
	Reasons []*reason
	Total   int // of reasons, shown or not
}

// reasons groups the tests that neither passed nor were skipped.
type reasons struct {
	all []*reason // by ID
	of  map[*result.Test]*reason
}

func troubled(test *result.Test) bool {
	return test.Outcome != result.Passed && test.Outcome != result.Skipped
}

func groupReasons(run *result.Run) reasons {
	type key struct {
		outcome         result.Status
		signature       result.Hash
		category, cause string
	}
	r, byKey := reasons{of: map[*result.Test]*reason{}}, map[key]*reason{}
	for _, test := range run.Tests {
		if !troubled(test) {
			continue
		}
		k := key{outcome: test.Outcome}
		if a := test.Decisive(); a.Failure != nil {
			k.signature, k.category = a.Failure.Signature, category(run.Categories, test)
		} else if a.Detail != nil {
			k.cause = a.Detail.Reason
		}
		group := byKey[k]
		if group == nil {
			group = &reason{ID: len(r.all) + 1, Category: k.category, outcome: test.Outcome}
			byKey[k] = group
			r.all = append(r.all, group)
		}
		group.add(test)
		r.of[test] = group
	}
	return r
}

func category(rules []result.Category, test *result.Test) string {
	for _, rule := range rules {
		if rule.Matches(test) {
			return rule.Name
		}
	}
	return ""
}

func (r *reason) add(test *result.Test) {
	r.Tests = append(r.Tests, test)
	if test.Past != nil && test.Past.Standing != "" {
		if r.Standings == nil {
			r.Standings = map[result.Standing]int{}
		}
		r.Standings[test.Past.Standing]++
	}
}

// name chooses the tests that the overview names.
func (r *reason) name(mostFolded int) {
	var named []namedTest
	shared := headline(r.Tests[0])
	for _, test := range head(r.Tests, namesShown+mostFolded) {
		own := headline(test)
		if own == shared {
			own = ""
		}
		named = append(named, namedTest{test, own})
	}
	r.Shown = head(named, namesShown)
	r.Folded = named[len(r.Shown):]
}

// sections puts new failures first, then the largest groups.
func (r reasons) sections(withScreenshots bool) []section {
	sorted := slices.Clone(r.all)
	slices.SortFunc(sorted, func(a, b *reason) int {
		return cmp.Or(b.Standings[result.NewFailure]-a.Standings[result.NewFailure], len(b.Tests)-len(a.Tests), a.ID-b.ID)
	})
	var sections []section
	for _, s := range []section{
		{Status: result.Failed, Heading: "Failures"},
		{Status: result.Incomplete, Heading: "Without a result"},
		{Status: result.Flaky, Heading: "Flaky"},
		{Status: result.Quarantined, Heading: "Quarantined"},
	} {
		room := mostNames
		for _, group := range sorted {
			if group.outcome != s.Status {
				continue
			}
			s.Tests += len(group.Tests)
			if s.Total++; s.Total <= mostGroups {
				group.name(min(room, mostNames/3))
				room -= len(group.Folded)
				if failure := group.failure(); failure != nil && s.Total <= mostTraces {
					group.Trace = excerpt(failure.Trace.String(), traceBytes)
				}
				if withScreenshots {
					group.Screenshot = group.screenshot()
				}
				s.Reasons = append(s.Reasons, group)
			}
		}
		if s.Tests > 0 {
			sections = append(sections, s)
		}
	}
	return sections
}

// categories counts the tests in each of the run's categories, in the order of their rules.
func (r reasons) categories(rules []result.Category) []total {
	var totals []total
	for _, rule := range rules {
		t := total{Name: rule.Name}
		for _, group := range r.all {
			if group.Category == rule.Name {
				t.Tests += len(group.Tests)
			}
		}
		if t.Tests > 0 && !slices.Contains(totals, t) {
			totals = append(totals, t)
		}
	}
	return totals
}

// failure is that of the group's first test. It is nil for tests that never ended.
func (r *reason) failure() *result.Failure { return r.Tests[0].Decisive().Failure }

// message says what became of a troubled test.
func message(test *result.Test) string {
	a := test.Decisive()
	switch {
	case a.Failure != nil:
		return cmp.Or(strings.TrimSpace(a.Failure.Message), a.Failure.Type, "The report gives no message.")
	case a.Detail != nil && a.Detail.Reason != "":
		return a.Detail.Reason
	}
	return "The run ended before this test did."
}

// Message is the start of the first test's message, verbatim.
func (r *reason) Message() string {
	lines := strings.SplitAfterN(excerpt(message(r.Tests[0]), messageBytes), "\n", messageLines+1)
	if len(lines) > messageLines {
		lines[messageLines] = "…"
	}
	return strings.Join(lines, "")
}

// Unnamed counts the tests that the overview has no room for.
func (r *reason) Unnamed() int { return len(r.Tests) - len(r.Shown) - len(r.Folded) }

// Origin is the file name and line at which the first test failed, else the type of its error.
func (r *reason) Origin() string {
	failure := r.failure()
	if failure == nil {
		return ""
	}
	place := location(failure)
	return label(cmp.Or(place[strings.LastIndexAny(place, `/\`)+1:], failure.Type))
}

// screenshot is the path of a picture of the first test's failure, if there is one.
func (r *reason) screenshot() string {
	path := ""
	if detail := r.Tests[0].Decisive().Detail; detail != nil {
		for _, attachment := range detail.Attachments {
			if attachment.Stored != "" && kindOf(attachment) == imageKind {
				path = attachment.Stored
			}
		}
	}
	return path
}

func headline(test *result.Test) string {
	line, _, _ := strings.Cut(message(test), "\n")
	return label(line)
}

// excerpt gives the start of a text without its escape sequences.
func excerpt(s string, limit int) string {
	return text.Shorten(strings.Trim(text.Plain(text.Shorten(s, 4*limit)), "\n"), limit)
}

// label makes a name fit for a heading or a chart.
func label(name string) string { return excerpt(name, 300) }
