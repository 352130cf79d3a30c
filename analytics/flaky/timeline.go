package flaky

import (
	"math"
	"slices"
)

// brokenAfter is how many failures in a row on the default branch make a test broken.
const brokenAfter = 3

// trial is one test in one run.
type trial struct {
	run        int
	executions int
	failures   []Failure // a part of Test.Failures
}

// passed reports whether any attempt passed. Where tests share a name, each must have.
func (t *trial) passed() bool {
	passed := len(t.failures) < t.executions
	for i := range t.failures {
		if t.failures[i].Recovered {
			passed = true
		} else if t.failures[i].Ambiguous {
			return false
		}
	}
	return passed
}

func (t *trial) count(kinds ...kind) (n int) {
	for i := range t.failures {
		if slices.Contains(kinds, t.failures[i].kind) {
			n++
		}
	}
	return n
}

func (t *trial) flakes() int { return t.count(proven, likely) }

// counted is the number of executions that say something of the flake rate.
func (t *trial) counted() int { return t.executions - t.count(outage, ambiguous, breakage) }

// timeline is one test's trials, oldest first.
type timeline struct {
	runs   []Run
	trials []trial
}

func (l *timeline) count(kind kind) (n int) {
	for i := range l.trials {
		n += l.trials[i].count(kind)
	}
	return n
}

// read fills the timeline with a test's trials, reusing its memory.
func (l *timeline) read(test *Test) {
	l.trials = l.trials[:0]
	failures := test.Failures
	for run := range l.runs {
		n := 0
		for n < len(failures) && failures[n].Run == run {
			n++
		}
		if executions := max(test.executions(run), n); executions > 0 {
			l.trials = append(l.trials, trial{run, executions, failures[:n]})
		}
		failures = failures[n:]
	}
}

// failingTail returns the trials on the default branch that have failed since the test last passed
// there. A later pass of the same commit on any branch ends them too; an earlier one does not, since
// the world outside can break a test. Outages count, for a test that cannot run cannot be excused.
func (l *timeline) failingTail() (tail []*trial) {
	passedLater := map[string]bool{}
	for i := len(l.trials) - 1; i >= 0; i-- {
		trial, run := &l.trials[i], &l.runs[l.trials[i].run]
		if trial.passed() && run.Commit != "" {
			passedLater[run.Commit] = true
		}
		if !run.Default {
			continue
		}
		if trial.passed() || passedLater[run.Commit] {
			break
		}
		tail = append(tail, trial)
	}
	slices.Reverse(tail)
	return tail
}

// habitual reports whether a failing tail is nothing unusual for this test. It has twice recovered
// from as many failures as make a test broken, and fails this way so often on the default branch that
// the whole tail would come up one time in twenty.
func (l *timeline) habitual(tail []*trial) bool {
	signature := tail[0].failures[0].Signature
	differs := func(t *trial) bool { return t.failures[0].Signature != signature }
	var before share
	inARow, recoveries := 0, 0
	for i := 0; l.trials[i].run < tail[0].run; i++ {
		trial := &l.trials[i]
		if !l.runs[trial.run].Default {
			continue
		}
		if before.runs++; trial.passed() {
			if inARow >= brokenAfter {
				recoveries++
			}
			inARow = 0
		} else if !differs(trial) {
			before.failures++
			inARow++
		}
	}
	return recoveries >= 2 && !slices.ContainsFunc(tail, differs) && math.Pow(before.rate(), float64(len(tail))) >= 0.05
}

func allFlakes(trials []*trial) bool {
	return !slices.ContainsFunc(trials, func(t *trial) bool { return t.flakes() < len(t.failures) })
}

// breaking reports whether the last two results on the default branch are failures that the test's
// past would give less than one time in a hundred. Only later runs could tell that from a new flake.
func (l *timeline) breaking(tail []*trial) bool {
	if len(tail) < 2 {
		return false
	}
	var before share
	for i := 0; l.trials[i].run < tail[0].run; i++ {
		before = before.plus(share{len(l.trials[i].failures), l.trials[i].executions})
	}
	return before.rate()*before.rate() < 0.01
}

// gone reports whether the test has missed the last ten runs, and three times as many as it usually does.
func (l *timeline) gone() bool {
	first, last := l.trials[0].run, l.trials[len(l.trials)-1].run
	missed := len(l.runs) - 1 - last
	return missed >= 10 && missed*len(l.trials) > 3*(last-first+1)
}

// markProven marks the failures of commits on which the test also passed.
func (l *timeline) markProven() {
	passed := map[string]bool{} // of the commits that are in doubt
	for i := range l.trials {
		if trial := &l.trials[i]; !trial.passed() {
			passed[l.runs[trial.run].Commit] = false
		}
	}
	delete(passed, "")
	for i := 0; i < len(l.trials) && len(passed) > 0; i++ {
		commit := l.runs[l.trials[i].run].Commit
		if _, failed := passed[commit]; failed && l.trials[i].passed() {
			passed[commit] = true
		}
	}
	for i := range l.trials {
		if trial := &l.trials[i]; len(trial.failures) > 0 && (trial.passed() || passed[l.runs[trial.run].Commit]) {
			trial.settle(proven)
		}
	}
}

// settle gives a kind to the failures that have none.
func (t *trial) settle(kind kind) {
	for i := range t.failures {
		if t.failures[i].kind == unproven {
			t.failures[i].kind = kind
		}
	}
}
