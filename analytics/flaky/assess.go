package flaky

import (
	"cmp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/result"
)

const (
	// A test is recommended for quarantine when it is this likely to be flaky now, and has flaked on
	// this many separate occasions.
	leastConfidence = 0.5
	leastOccasions  = 2
	// recentRuns is the length of a test's strip of outcomes.
	recentRuns = 30
)

// Assess judges every test, and returns their records in the order of h.Tests. Call it once.
func (h *History) Assess() []result.Flakiness {
	h.markOutages()
	records := make([]result.Flakiness, len(h.Tests))
	parallel.Run(len(h.Tests), func() func(int) {
		line := timeline{runs: h.Runs}
		return func(i int) {
			line.read(h.Tests[i])
			records[i] = line.assess(h.Tests[i], h.Standalone)
		}
	})
	return records
}

func (l *timeline) assess(test *Test, standalone bool) result.Flakiness {
	record := result.Flakiness{Key: test.Key, Identity: test.Identity, Runner: test.Runner,
		Status: result.ConditionStable, Trend: result.Steady, RetryFailureRate: share{}.next()}
	if len(l.trials) > 0 {
		record.FirstSeen, record.LastSeen = l.runs[l.trials[0].run].Time, l.runs[l.trials[len(l.trials)-1].run].Time
	}
	if len(test.Failures) == 0 {
		whole := shareOf(l.trials)
		setRate(&record, whole)
		record.CleanRuns, record.Why = whole.runs, neverFailed(whole.runs)
		return record
	}

	tail := l.failingTail()
	for _, trial := range tail {
		test.failingAs = &trial.failures[0]
		if test.failing++; !test.failingAs.Ambiguous {
			test.failing += trial.executions - 1
		}
	}
	broken := test.failing >= brokenAfter || standalone && len(tail) > 0 && len(test.Failures) == tail[0].executions
	if broken && !l.habitual(tail) || l.breaking(tail) {
		for _, trial := range tail {
			trial.settle(breakage)
		}
	}
	for i := range test.Failures {
		if failure := &test.Failures[i]; failure.Ambiguous && failure.kind == unproven {
			failure.kind = ambiguous
		}
	}
	if l.count(unproven) > 0 {
		l.markProven()
		streaks := l.streaks()
		if record.Confidence = l.filter(streaks); !l.corroborated(streaks) {
			record.Confidence = 0
		}
		for _, streak := range streaks {
			streak.settle(streak.flakes && record.Confidence > 0)
		}
	}
	test.since = l.describe(&record)

	if broken && !allFlakes(tail) {
		setRate(&record, share{test.failing, test.failing})
		record.Status, record.Trend, record.Confidence, record.Proven, record.Healed = result.ConditionBroken, result.Steady, 0, 0, false
		record.FirstFailingCommit, record.Message = l.runs[tail[0].run].Commit, test.failingAs.Message
		if record.Why = whyBroken(&record, standalone); l.gone() {
			record.Why += " " + hasNotRun
		}
		return record
	}
	obstacle := ""
	if !record.LastFlake.IsZero() && !record.Healed {
		if record.Failures > 0 && (record.Proven > 0 || record.Confidence >= leastConfidence) {
			record.Status = result.ConditionFlaky
		}
		obstacle = l.obstacle(test, &record, tail)
		record.Recommended = record.Status == result.ConditionFlaky && obstacle == ""
	}
	record.Why = l.why(&record, obstacle)
	return record
}

// describe fills in what follows from the kinds of the test's failures, and returns the first run at
// its present rate.
func (l *timeline) describe(record *result.Flakiness) (since int) {
	lastFlake, retried := -1, share{}
	for i := range l.trials {
		for _, failure := range l.trials[i].failures {
			record.RetrySeconds += failure.RetrySeconds
			if !failure.IsFlake() {
				continue
			}
			if record.LastFlake = l.runs[failure.Run].Time; lastFlake < 0 {
				record.FirstFlake = record.LastFlake
			}
			lastFlake, record.Message = i, failure.Message
			record.Signatures = append(record.Signatures, failure.Signature)
			retried = retried.plus(share{failure.FailedRetries, failure.Retries})
		}
	}
	slices.Sort(record.Signatures)
	record.Signatures = slices.Compact(record.Signatures)
	record.RetryFailureRate = retried.next()
	record.Recent, record.Ambiguous = l.recent(), l.count(ambiguous)

	current, trend := sinceLastChange(l.trials)
	setRate(record, shareOf(current))
	record.Trend = trend
	for i := range current {
		record.Proven += current[i].count(proven)
	}
	record.CleanRuns = shareOf(l.trials[lastFlake+1:]).runs
	if lastFlake >= 0 {
		flaking, _ := sinceLastChange(l.trials[:lastFlake+1])
		// These trials were chosen to end in a flake, so that one says nothing of the rate.
		earlier := shareOf(flaking).minus(share{1, 1})
		record.Healed = record.Confidence < leastConfidence && Healed(earlier.rate(), record.CleanRuns)
	}
	return current[0].run
}

func setRate(record *result.Flakiness, s share) {
	record.Failures, record.Runs, record.Rate = s.failures, s.runs, s.rate()
	record.Low, record.High = s.interval()
}

func (l *timeline) recent() (outcomes []result.Status) {
	for _, trial := range l.trials[max(0, len(l.trials)-recentRuns):] {
		switch {
		case len(trial.failures) == 0:
			outcomes = append(outcomes, result.Passed)
		case trial.passed():
			outcomes = append(outcomes, result.Flaky)
		default:
			outcomes = append(outcomes, result.Failed)
		}
	}
	return outcomes
}

// obstacle says why a test that has flaked should not be quarantined, if it should not.
func (l *timeline) obstacle(test *Test, record *result.Flakiness, tail []*trial) string {
	occasions, flakedOn := 0, map[string]bool{}
	onDefault, ranElsewhere := false, false
	var previous *trial
	for i := range l.trials {
		trial, run := &l.trials[i], &l.runs[l.trials[i].run]
		ranElsewhere = ranElsewhere || run.Branch != l.runs[l.trials[0].run].Branch
		if trial.flakes() > 0 {
			flakedOn[run.Branch], onDefault = true, onDefault || run.Default
			// Failing again on the same commit, with no pass in between, is the same occasion.
			if previous == nil || previous.passed() || run.Commit == "" || run.Commit != l.runs[previous.run].Commit {
				occasions += trial.flakes()
			}
		}
		previous = trial
	}
	switch {
	case l.gone():
		return hasNotRun
	case test.Shared:
		return "Several tests have this name, so it cannot be quarantined."
	case slices.ContainsFunc(tail, func(t *trial) bool { return t.count(breakage) > 0 }):
		return "Its latest failure on the default branch may be real, so it is not proposed for quarantine yet."
	case len(flakedOn) == 1 && !onDefault && ranElsewhere:
		return "All its flakes were on one branch, so it is not proposed for quarantine."
	case occasions < leastOccasions:
		return "That is too few flakes for quarantine."
	case record.Confidence < leastConfidence:
		return "It may have been fixed, so it is not proposed for quarantine."
	}
	return ""
}

// Sort puts broken tests first, then flaky ones from the highest rate down, then the rest by name.
func Sort(records []result.Flakiness) {
	conditions := []result.Condition{result.ConditionBroken, result.ConditionFlaky, result.ConditionStable}
	type place struct { // a record is too large to move about
		rank, from int
		rate       float64
		group      string
	}
	places := make([]place, len(records))
	for i := range records {
		places[i] = place{slices.Index(conditions, records[i].Status), i, records[i].Rate, records[i].Group()}
	}
	slices.SortFunc(places, func(x, y place) int {
		if order := cmp.Or(x.rank-y.rank, cmp.Compare(y.rate, x.rate), strings.Compare(x.group, y.group)); order != 0 {
			return order
		}
		a, b := &records[x.from], &records[y.from]
		return cmp.Or(strings.Compare(a.Class, b.Class), strings.Compare(a.Name, b.Name), strings.Compare(a.Variant, b.Variant), cmp.Compare(a.Key, b.Key))
	})
	for start := range places { // each cycle of the permutation moves in place
		held, at := records[start], start
		for ; places[at].from != start; at, places[at].from = places[at].from, at {
			records[at] = records[places[at].from]
		}
		records[at], places[at].from = held, at
	}
}
