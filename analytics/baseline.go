package analytics

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

const (
	baselineRuns = 5
	// A test is much slower when it takes twice its usual time, half as long again as it ever did,
	// and this many seconds more than usual.
	leastSlowdown = 0.5
)

// baseline is the few recent runs that a new one is compared with.
type baseline struct {
	data *Data
	// previous is the key of the last run of the same branch, else of the latest baseline run.
	previous result.Hash
	tests    map[result.Hash]*usual
}

// usual is a test in the baseline. Times are in microseconds.
type usual struct {
	key                    result.Hash
	runs                   int
	inLatest, failedBefore bool
	mean, longest          float64
	present                bool // in the new run
}

const baselineQuery = `
SELECT test_id, count(*) FILTER (WHERE run_key IN (%[1]s) AND attempt = 1 AND occurrence = 0), bool_or(run_key = %[2]d),
  bool_or(run_key = %[3]d AND outcome IN ('failed', 'quarantined')),
  coalesce(avg(duration_us) FILTER (WHERE status = 'passed'), 0),
  CAST(coalesce(max(duration_us) FILTER (WHERE status = 'passed'), 0) AS DOUBLE)
FROM attempts WHERE NOT suite_error GROUP BY test_id`

// readBaseline takes the latest whole runs of the default branch, or the nearest thing to them.
func (e *evidence) readBaseline(ctx context.Context, d *Data, now flaky.Run) (*baseline, error) {
	largest := 0
	for _, i := range e.latest(recalledDefaultRuns, func(i int) bool { return e.Runs[i].Default }) {
		largest = max(largest, e.stored[i].Tests)
	}
	whole := func(i int) bool { // a red run that is much smaller than the others may have stopped at its failure
		run := &e.stored[i]
		return len(run.Problems) == 0 && (run.Verdict == result.VerdictPass || 5*run.Tests >= 4*largest)
	}
	var chosen []int
	for _, suits := range []func(int) bool{func(i int) bool { return whole(i) && e.Runs[i].Default }, whole, func(int) bool { return true }} {
		if chosen = e.latest(baselineRuns, suits); len(chosen) > 0 {
			break
		}
	}
	previous := append(e.latest(1, func(i int) bool { return e.Runs[i].Branch == now.Branch }), chosen[0])[0]
	var runs []store.Run
	var keys []result.Hash
	for _, i := range chosen {
		runs, keys = append(runs, e.stored[i]), append(keys, e.stored[i].Key)
	}
	if !slices.Contains(chosen, previous) {
		runs = append(runs, e.stored[previous])
	}
	b := &baseline{data: d.Only(runs), previous: e.stored[previous].Key}
	query := fmt.Sprintf(baselineQuery, hashes(keys), int64(keys[0]), int64(b.previous))
	tests, err := Select(ctx, b.data, query, func(u *usual) []any {
		return []any{&u.key, &u.runs, &u.inLatest, &u.failedBefore, &u.mean, &u.longest}
	})
	b.tests = make(map[result.Hash]*usual, len(tests))
	for i := range tests {
		b.tests[tests[i].key] = &tests[i]
	}
	return b, err
}

// latest gives the positions of the newest runs that suit, newest first.
func (e *evidence) latest(most int, suits func(int) bool) (positions []int) {
	for i := len(e.Runs) - 1; i >= 0 && len(positions) < most; i-- {
		if suits(i) {
			positions = append(positions, i)
		}
	}
	return positions
}

// compare lists the run's added and slower tests, and returns those that pass after failing last time.
func (b *baseline) compare(run *result.Run) (recovered []*result.Test) {
	lost := map[result.Hash]float64{}
	for _, test := range run.Tests {
		if test.Occurrence > 0 || test.SuiteError {
			continue
		}
		before := b.tests[test.Key]
		if before == nil || before.runs == 0 {
			run.Changes.Added = append(run.Changes.Added, result.Change{Key: test.Key, Title: test.Title()})
		}
		if before == nil {
			continue
		}
		if before.present = true; test.Outcome != result.Passed || test.Shared {
			continue
		}
		if before.failedBefore {
			recovered = append(recovered, test)
		}
		seconds, mean := test.Decisive().Duration.Seconds(), before.mean/1e6
		if mean > 0 && seconds >= max(2*mean, 1.5*before.longest/1e6, mean+leastSlowdown) {
			lost[test.Key] = seconds - mean
			run.Changes.Slower = append(run.Changes.Slower, result.Change{Key: test.Key, Title: test.Title(),
				Detail: text.Seconds(seconds) + ", usually " + text.Seconds(mean)})
		}
	}
	slices.SortStableFunc(run.Changes.Slower, func(a, b result.Change) int { return cmp.Compare(lost[b.Key], lost[a.Key]) })
	return recovered
}

// findMissing lists the removed tests and sizes any shortfall. Call it after compare.
func (b *baseline) findMissing(ctx context.Context, run *result.Run, memory *Memory) error {
	var removed []result.Hash
	expected, missing := 0, -len(run.Changes.Added) // a renamed test is not a missing one
	for _, test := range b.tests {
		if test.inLatest || test.runs > 1 {
			if expected++; !test.present {
				missing++
			}
		}
		if test.inLatest && !test.present {
			removed = append(removed, test.key)
		}
	}
	// A tenth of a large suite, or over a fifth of a small one.
	if 10*missing >= expected && missing >= 20 || 5*missing > expected && missing >= 2 {
		memory.Missing, memory.Expected = missing, expected
	}
	if len(removed) == 0 || len(run.Problems) > 0 { // then absence says nothing of the code
		return nil
	}
	names, err := selectNames(ctx, b.data, among(removed))
	for _, name := range names {
		if test := b.tests[name.key]; test != nil && test.inLatest && !test.present {
			run.Changes.Removed = append(run.Changes.Removed, result.Change{Key: name.key, Title: name.Title()})
		}
	}
	slices.SortFunc(run.Changes.Removed, func(a, b result.Change) int { return cmp.Or(cmp.Compare(a.Title, b.Title), cmp.Compare(a.Key, b.Key)) })
	return err
}
