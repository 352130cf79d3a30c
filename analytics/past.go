package analytics

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// A merge must stay quick, so of a large suite it reads fewer runs: the newest that hold so many
// attempts, but never under so many runs, nor without the latest few of the default branch.
const (
	recalledAttempts    = 300_000
	leastRecalledRuns   = 30
	recalledDefaultRuns = 10
)

// Memory is what a history knows that bears on a new run's verdict.
type Memory struct {
	// Broken holds the run's failed tests that are broken on the default branch.
	Broken map[result.Hash]bool
	// Missing is how many tests the run is short of the Expected number, if that is a large share.
	Missing, Expected int
}

// Recall compares a run with the runs before it. It fills in the run's Changes, and the Past of each
// test that failed or flaked. A partial run is one in which only some tests were meant to run.
func Recall(ctx context.Context, d *Data, run *result.Run, partial bool) (*Memory, error) {
	placed := placeRuns(append(slices.Clone(d.Runs()), store.Run{Info: run.Info}), run.Info.DefaultBranch)
	e, now := newEvidence(recalled(d.Runs(), placed)), placed[len(placed)-1]
	run.Changes = &result.Changes{Runs: len(e.Runs),
		Fixed: []result.Change{}, Added: []result.Change{}, Removed: []result.Change{}, Slower: []result.Change{}}
	memory := &Memory{Broken: map[result.Hash]bool{}}
	if len(e.Runs) == 0 {
		return memory, nil
	}
	var troubled []*result.Test
	watched := map[result.Hash]bool{}
	for _, test := range run.Tests {
		if test.Outcome == result.Failed || test.Outcome == result.Flaky || test.Outcome == result.Quarantined {
			troubled, watched[test.Key] = append(troubled, test), true
		}
	}

	var failures []execution
	var presences []presence
	var reading errgroup.Group
	window, second := d.Only(e.stored), d.Only(e.stored) // each runs one query at a time
	readFailures := func() (err error) { failures, err = selectFailures(ctx, window, inBrief); return err }
	if len(troubled) > 0 {
		reading.Go(readFailures)
		reading.Go(func() (err error) {
			presences, err = e.selectPresence(ctx, second, among(slices.Collect(maps.Keys(watched))))
			return err
		})
	}
	base, err := e.readBaseline(ctx, d, now)
	var recovered []*result.Test
	if err == nil {
		if recovered = base.compare(run); len(recovered) > 0 && len(troubled) == 0 {
			reading.Go(readFailures)
		}
		if !partial {
			err = base.findMissing(ctx, run, memory)
		}
	}
	if err = cmp.Or(reading.Wait(), err); err != nil {
		return nil, err
	}

	e.addBrief(failures, watched)
	if err := e.addPresence(ctx, window, slices.DeleteFunc(presences, func(p presence) bool { return !watched[p.test] })); err != nil {
		return nil, err
	}
	records := e.assessOnly(slices.Concat(troubled, recovered), run)
	for _, test := range troubled {
		var broken bool
		if test.Past, broken = e.tests[test.Key].Standing(records[test.Key], test, now.Default); broken {
			memory.Broken[test.Key] = true
		}
	}
	for _, test := range recovered {
		if e.tests[test.Key].WasFault(e.positions[base.previous]) {
			run.Changes.Fixed = append(run.Changes.Fixed, result.Change{Key: test.Key, Title: test.Title()})
		}
	}
	return memory, nil
}

// recalled picks the runs that a merge reads.
func recalled(stored []store.Run, placed []flaky.Run) (runs []store.Run, places []flaky.Run) {
	attempts, onDefault := 0, 0
	for i, run := range slices.Backward(stored) {
		if attempts < recalledAttempts || len(runs) < leastRecalledRuns || placed[i].Default && onDefault < recalledDefaultRuns {
			runs, places, attempts = append(runs, run), append(places, placed[i]), attempts+run.Attempts
			if placed[i].Default {
				onDefault++
			}
		}
	}
	slices.Reverse(runs)
	slices.Reverse(places)
	return runs, places
}

// addBrief adds failures that were read in brief. A test that was not watched is taken to be in every run.
func (e *evidence) addBrief(executions []execution, watched map[result.Hash]bool) {
	var everyRun flaky.RunSet
	for run := range e.Runs {
		everyRun.Add(run)
	}
	e.addFailures(executions)
	for i := range executions {
		if x := &executions[i]; x.failures > 0 {
			test := e.test(x.test)
			if test.File = x.group; !watched[x.test] { // only its group matters here
				test.Ran = everyRun
			}
		}
	}
}

// assessOnly judges some tests of a run. The failures of the others serve to recognise outages.
func (e *evidence) assessOnly(tests []*result.Test, run *result.Run) map[result.Hash]*result.Flakiness {
	records := map[result.Hash]*result.Flakiness{}
	for _, test := range tests {
		records[e.test(test.Key).Key] = nil
	}
	everyone := e.Tests
	e.Tests = nil
	for _, test := range everyone {
		if _, judged := records[test.Key]; judged {
			e.Tests = append(e.Tests, test)
		} else {
			e.Bystanders = append(e.Bystanders, test)
		}
	}
	sizes := map[string]int{} // this run's shards stand in for the earlier ones
	for _, test := range run.Tests {
		sizes[test.Attempts[0].Source.Shard]++
	}
	for i := range e.Runs {
		e.Runs[i].ShardSizes = sizes
	}
	assessed := e.Assess()
	for i := range assessed {
		records[assessed[i].Key] = &assessed[i]
	}
	return records
}
