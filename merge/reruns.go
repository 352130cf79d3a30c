package merge

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/repmerge/repmerge/result"
)

func (m *merger) countFailures() {
	for _, p := range m.parts {
		m.live(p, func(test *result.Test) {
			if test.Outcome == result.Failed && p.try == math.MaxInt {
				p.failures++
			}
		})
	}
}

// slot is what the copies of one shard have in common. Unnumbered shards are only guessed from
// paths, so their copies must lie in the same folder too.
type slot struct{ shard, variant, folder string }

func (p *part) slot() slot {
	if leader := p.leader(); !leader.numbered {
		return slot{p.source.Shard, p.variant, leader.folder()}
	}
	return slot{p.source.Shard, p.variant, ""}
}

func (p *part) ciAttempt() int { return p.leader().attempt }

// foldReruns folds later attempts into earlier ones, from the innermost kind outwards: Bazel's, the
// CI's, and those that the user named.
func (m *merger) foldReruns() {
	if !slices.ContainsFunc(m.parts, func(p *part) bool {
		return p.try != math.MaxInt || p.Later > 0 || p.ciAttempt() != m.parts[0].ciAttempt()
	}) {
		return
	}
	type target struct {
		path           string
		attempt, later int
	}
	m.rewriteRepeats(func(group []entry) {
		for _, tries := range groupBy(group, func(e entry) target { return target{e.part.stripped, e.part.attempt, e.part.Later} }) {
			m.foldInOrder(tries, func(p *part) int { return p.try }, false)
		}
	})
	m.rewriteRepeats(func(group []entry) {
		for _, copies := range groupBy(group, func(e entry) slot { return e.part.slot() }) {
			m.foldInOrder(copies, (*part).ciAttempt, true)
		}
	})
	m.rewriteRepeats(func(group []entry) { m.foldInOrder(group, func(p *part) int { return p.Later }, false) })
}

func (m *merger) foldInOrder(entries []entry, order func(*part) int, wholeShard bool) {
	if len(entries) < 2 {
		return
	}
	for _, repetition := range groupBy(entries, func(e entry) int32 { return e.Repetition }) {
		slices.SortStableFunc(repetition, func(a, b entry) int { return cmp.Compare(order(a.part), order(b.part)) })
		var earlier []entry
		for _, later := range runsOf(repetition, func(a, b entry) bool { return order(a.part) == order(b.part) }) {
			for _, pair := range pairUp(earlier, later) {
				m.foldAttempts(pair[0].Test, pair[1].Test, wholeShard)
			}
			earlier = append(earlier, filter(later, func(e entry) bool { return !m.gone[e.Test] })...)
		}
	}
}

// pairUp matches the tests of one key: first those from the same path, then the rest.
func pairUp(earlier, later []entry) (pairs [][2]entry) {
	var rest []entry
	for _, file := range groupBy(later, func(e entry) string { return e.part.stripped }) {
		samePath := func(e entry) bool { return e.part.stripped == file[0].part.stripped }
		if twins := filter(earlier, samePath); len(twins) > 0 {
			pairs, earlier = append(pairs, pairByPosition(twins, file)...), filter(earlier, func(e entry) bool { return !samePath(e) })
		} else {
			rest = append(rest, file...)
		}
	}
	return append(pairs, pairByPosition(earlier, rest)...)
}

// pairByPosition gives no pairs where it cannot tell which of several tests ran again.
func pairByPosition(earlier, later []entry) (pairs [][2]entry) {
	if len(earlier) > len(later) {
		sharedInOneReport := len(groupBy(earlier, func(e entry) *part { return e.part })) < len(earlier)
		earlier = filter(earlier, func(e entry) bool { return e.Outcome == result.Failed || e.Outcome == result.Incomplete })
		if sharedInOneReport || len(earlier) != len(later) {
			return nil
		}
	}
	for i := range earlier {
		pairs = append(pairs, [2]entry{earlier[i], later[i]})
	}
	return pairs
}

// foldAttempts lets the later result decide. A skip is no result, since runners report the tests
// that a selector left out as skipped; nor does a retry that never finished clear a failure.
func (m *merger) foldAttempts(test, later *result.Test, wholeShard bool) {
	hadFailed := test.Outcome == result.Failed || test.Outcome == result.Flaky
	switch {
	case later.Outcome == result.Passed && hadFailed:
		test.Outcome = result.Flaky
	case later.Outcome == result.Skipped && (test.Outcome != result.Incomplete || !wholeShard):
		m.gone[later] = true
		return
	case later.Outcome == result.Incomplete && test.Outcome == result.Failed:
	default:
		test.Outcome, test.SuiteError = later.Outcome, later.SuiteError
	}
	test.Attempts, m.gone[later] = append(slices.Clip(test.Attempts), later.Attempts...), true
}

// isPlaceholder reports whether the test only stands for trouble, so that a sound re-run omits it.
func isPlaceholder(test *result.Test) bool {
	return test.SuiteError || test.Name == "" && test.Outcome == result.Incomplete
}

// clearReplacedCopies lets a whole later copy of a shard clear an earlier one's damage and its errors
// outside tests. Whole means undamaged, and holding every test that the earlier one got to.
func (m *merger) clearReplacedCopies() {
	if !slices.ContainsFunc(m.parts, func(p *part) bool { return p.ciAttempt() != m.parts[0].ciAttempt() }) {
		return
	}
	for _, shard := range groupBy(m.parts, (*part).slot) {
		slices.SortStableFunc(shard, func(a, b *part) int { return cmp.Compare(b.ciAttempt(), a.ciAttempt()) })
		later := coverage{keys: map[result.Hash]bool{}, names: map[string]bool{}}
		for _, attempt := range runsOf(shard, func(a, b *part) bool { return a.ciAttempt() == b.ciAttempt() }) {
			if later.covers(attempt) {
				for _, p := range attempt {
					m.clear(p, later)
				}
			}
			if !slices.ContainsFunc(attempt, func(p *part) bool { return len(p.Problems) > 0 && !p.cleared }) {
				later.add(attempt)
			}
		}
	}
	m.rewriteRepeats(func([]entry) {})
}

// coverage is what the undamaged later copies of a shard hold.
type coverage struct {
	keys  map[result.Hash]bool
	names map[string]bool // of reports, source files, suites and classes
}

func (c coverage) add(parts []*part) {
	for _, p := range parts {
		c.names[path.Base(p.Path)] = true
		for i := range p.Tests {
			test := &p.Tests[i]
			c.keys[test.Key], c.names[test.File], c.names[test.Suite], c.names[test.Class] = true, true, true, true
		}
	}
}

func (c coverage) covers(parts []*part) bool {
	for _, p := range parts {
		if len(p.Tests) == 0 && len(p.Problems) > 0 && len(parts) > 1 && !p.IsFolder && !c.names[path.Base(p.Path)] {
			return false
		}
		for i := range p.Tests {
			if test := &p.Tests[i]; !c.keys[test.Key] && !isPlaceholder(test) {
				return false
			}
		}
	}
	return len(c.keys) > 0
}

func (m *merger) clear(p *part, later coverage) {
	p.cleared = true
	m.live(p, func(test *result.Test) {
		if !isPlaceholder(test) || later.keys[test.Key] {
			return
		}
		if container := cmp.Or(test.File, test.Suite, test.Class); container == "" || later.names[container] || !test.SuiteError {
			if m.gone[test] = true; test.SuiteError {
				m.run.Notes = append(m.run.Notes, fmt.Sprintf("%q failed in %s, and a later attempt of that shard got past it.", test.Title(), p.Path))
			}
		}
	})
}
