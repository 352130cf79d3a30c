package page

import (
	"iter"
	"slices"
	"time"

	"github.com/repmerge/repmerge/result"
)

// survey places every attempt on its machine and worker. The charts, the findings and the data for
// the page's script all start from it.
type survey struct {
	tests      []*result.Test
	start, end result.Instant
	machines   []*machine // in natural order of their names
	lanes      []lane
	laneOf     []int32 // for each attempt, in the order of tests; -1 if it held no worker
	pieces     []piece
}

type machine struct {
	name       string
	start, end result.Instant
	lanes      []int
	tests      int
	failing    []*result.Test // that failed here at least once
}

// lane is one worker of one machine.
type lane struct {
	machine *machine
	worker  string
	piece   int // the latest, in survey.pieces
}

// piece is the time that one file took on one worker, which no scheduler could have spread further.
type piece struct {
	test     *result.Test // the first, which names the file and the variant
	machine  *machine
	tests    int
	duration time.Duration
}

// occupies reports whether an attempt held a worker of its own.
func occupies(a *result.Attempt) bool {
	return !a.Nested && (a.Duration > 0 || a.Status == result.Passed || a.Status == result.Failed)
}

func newSurvey(tests []*result.Test) *survey {
	s := &survey{tests: tests, laneOf: make([]int32, 0, len(tests)+len(tests)/8)}
	machines, lanes := map[string]*machine{}, map[[2]string]int{}
	current := -1
	for _, test := range tests {
		for i := range test.Attempts {
			a := &test.Attempts[i]
			if !occupies(a) {
				s.laneOf = append(s.laneOf, -1)
				continue
			}
			if current < 0 || s.lanes[current].worker != a.Worker || s.lanes[current].machine.name != a.Machine() {
				current = s.laneFor(a, machines, lanes)
			}
			s.laneOf = append(s.laneOf, int32(current))
			s.count(&s.lanes[current], test, i)
		}
	}
	slices.SortFunc(s.machines, func(a, b *machine) int { return result.CompareNames(a.name, b.name) })
	for i, m := range s.machines {
		if i == 0 {
			s.start, s.end = m.start, m.end
		}
		s.start, s.end = min(s.start, m.start), max(s.end, m.end)
		slices.SortFunc(m.lanes, func(a, b int) int { return result.CompareNames(s.lanes[a].worker, s.lanes[b].worker) })
	}
	return s
}

func (s *survey) laneFor(a *result.Attempt, machines map[string]*machine, lanes map[[2]string]int) int {
	name := a.Machine()
	if index, known := lanes[[2]string{name, a.Worker}]; known {
		return index
	}
	m := machines[name]
	if m == nil {
		m = &machine{name: name, start: a.Start, end: a.Start}
		machines[name] = m
		s.machines = append(s.machines, m)
	}
	index := len(s.lanes)
	lanes[[2]string{name, a.Worker}] = index
	m.lanes = append(m.lanes, index)
	s.lanes = append(s.lanes, lane{machine: m, worker: a.Worker, piece: -1})
	return index
}

func (s *survey) count(l *lane, test *result.Test, attempt int) {
	a, m := &test.Attempts[attempt], l.machine
	m.start, m.end = min(m.start, a.Start), max(m.end, a.End())
	if l.piece < 0 || !sameFile(s.pieces[l.piece].test, test) {
		l.piece = len(s.pieces)
		s.pieces = append(s.pieces, piece{test: test, machine: m})
	}
	s.pieces[l.piece].duration += a.Duration
	if attempt == 0 {
		s.pieces[l.piece].tests++
		m.tests++
	}
	if a.Status == result.Failed && (len(m.failing) == 0 || m.failing[len(m.failing)-1] != test) {
		m.failing = append(m.failing, test)
	}
}

func sameFile(a, b *result.Test) bool {
	if a.Variant != b.Variant || a.File != b.File {
		return false
	}
	return a.File != "" || a.Group() == b.Group()
}

// placed is an attempt that held a worker.
type placed struct {
	*result.Attempt
	test  *result.Test
	lane  int
	retry bool
}

func (s *survey) attempts() iter.Seq[placed] {
	return func(yield func(placed) bool) {
		next := 0
		for _, test := range s.tests {
			for i := range test.Attempts {
				lane := int(s.laneOf[next])
				next++
				if lane >= 0 && !yield(placed{&test.Attempts[i], test, lane, i > 0}) {
					return
				}
			}
		}
	}
}

// since gives the seconds from the start of the run.
func (s *survey) since(at result.Instant) float64 { return float64(at-s.start) / 1e6 }

// span is the wall time in seconds.
func (s *survey) span() float64 { return s.since(s.end) }
