package page

import (
	"cmp"
	"html/template"
	"maps"
	"slices"
	"time"

	"github.com/repmerge/repmerge/render/page/chart"
	"github.com/repmerge/repmerge/result"
)

const (
	mostFileRows = 600 // over all machines
	mostTotals   = 50
)

// machineRow is a machine's usage, with its longest files.
type machineRow struct {
	result.Usage
	Note      string
	Bar       template.HTML
	Files     []fileRow
	FileCount int
}

type fileRow struct {
	Name     string
	Tests    int
	Duration time.Duration
}

// filesByMachine gives each machine's files, longest first.
func (s *survey) filesByMachine() map[*machine][]fileRow {
	type place struct {
		machine *machine
		file    string
	}
	files, rowOf := map[*machine][]fileRow{}, make(map[place]int, len(s.pieces))
	for _, p := range s.pieces {
		at := place{p.machine, p.test.Group()}
		row, known := rowOf[at]
		if !known {
			row = len(files[p.machine])
			rowOf[at] = row
			files[p.machine] = append(files[p.machine], fileRow{Name: at.file})
		}
		files[p.machine][row].Tests += p.tests
		files[p.machine][row].Duration += p.duration
	}
	for _, rows := range files {
		slices.SortFunc(rows, func(a, b fileRow) int {
			return cmp.Or(cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.Name, b.Name))
		})
	}
	return files
}

func (s *survey) machineRows(timing *result.Timing) []machineRow {
	usage := map[string]result.Usage{}
	for _, u := range timing.Machines {
		usage[u.Name] = u
	}
	shown, files := s.shownMachines(), s.filesByMachine()
	rows := make([]machineRow, len(shown))
	for i, m := range shown {
		u := usage[m.name]
		u.Name = m.name
		rows[i] = machineRow{
			Usage: u, Note: s.note(m), Files: head(files[m], mostFileRows/len(shown)), FileCount: len(files[m]),
			Bar: chart.Stack(timing.Wall, chart.Share{Mark: chart.Passed, Amount: u.Busy - u.Retrying}, chart.Share{Mark: chart.Retry, Amount: u.Retrying}),
		}
	}
	return rows
}

// totals is a table of the run, split by one facet of the test list.
type totals struct {
	Facet string
	Rows  []*total
	More  int
}

type total struct {
	Name string
	result.Counts
	Duration time.Duration
}

// totalsBy is nil where the facet has one value only.
func totalsBy(facet string, tests []*result.Test, nameOf func(*result.Test) string) *totals {
	byName := map[string]*total{}
	var current *total
	for _, test := range tests {
		if name := nameOf(test); current == nil || current.Name != name {
			if current = byName[name]; current == nil {
				current = &total{Name: name}
				byName[name] = current
			}
		}
		current.Add(test.Outcome)
		for i := range test.Attempts {
			if a := &test.Attempts[i]; !a.Nested {
				current.Duration += a.Duration
			}
		}
	}
	if len(byName) < 2 {
		return nil
	}
	rows := slices.SortedFunc(maps.Values(byName), func(a, b *total) int { return result.CompareNames(a.Name, b.Name) })
	return &totals{facet, head(rows, mostTotals), max(0, len(rows)-mostTotals)}
}

// head gives at most the first n items.
func head[T any](items []T, n int) []T { return items[:min(n, len(items))] }
