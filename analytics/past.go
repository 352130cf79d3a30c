package analytics

import (
	"context"
	"maps"
	"slices"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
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
	stored := d.Runs()
	placed := placeRuns(append(slices.Clone(stored), store.Run{Info: run.Info}), run.Info.DefaultBranch)
	e, now := newEvidence(stored, placed[:len(stored)]), placed[len(stored)]
	run.Changes = &result.Changes{Runs: len(stored),
		Fixed: []result.Change{}, Added: []result.Change{}, Removed: []result.Change{}, Slower: []result.Change{}}
	memory := &Memory{Broken: map[result.Hash]bool{}}
	if len(stored) == 0 {
		return memory, nil
	}

	base, err := e.readBaseline(ctx, d, now)
	if err != nil {
		return nil, err
	}
	recovered := base.compare(run)
	if !partial {
		if err := base.findMissing(ctx, run, memory); err != nil {
			return nil, err
		}
	}

	troubled := slices.DeleteFunc(slices.Clone(run.Tests), func(t *result.Test) bool {
		return t.Outcome != result.Failed && t.Outcome != result.Flaky && t.Outcome != result.Quarantined
	})
	records, err := e.assessOnly(ctx, d, run, append(recovered, troubled...))
	if err != nil {
		return nil, err
	}
	for _, test := range troubled {
		var broken bool
		if test.Past, broken = e.tests[test.Key].Standing(records[test.Key], test, now.Default); broken {
			memory.Broken[test.Key] = true
		}
	}
	for _, test := range recovered {
		if e.tests[test.Key].WasFault(base.previous) {
			run.Changes.Fixed = append(run.Changes.Fixed, result.Change{Key: test.Key, Title: test.Title()})
		}
	}
	return memory, nil
}

// mostListed is the most tests that a query names. Past it, reading every test is as quick.
const mostListed = 2000

// assessOnly judges some tests. Of the others it reads just enough to recognise outages.
func (e *evidence) assessOnly(ctx context.Context, d *Data, run *result.Run, tests []*result.Test) (map[result.Hash]*result.Flakiness, error) {
	if len(tests) == 0 {
		return nil, nil
	}
	for _, test := range tests {
		e.test(test.Key).Identity = test.Identity
	}
	keys := slices.Collect(maps.Keys(e.tests))
	if len(keys) > mostListed {
		keys = nil
	}
	var failures []bareFailure
	err := e.gather(ctx, d, keys, func(ctx context.Context, d *Data) (err error) { failures, err = selectBareFailures(ctx, d); return err })
	if err != nil {
		return nil, err
	}
	e.addBystanders(failures)

	sizes := map[string]int{} // this run's shards stand in for the earlier ones
	for _, test := range run.Tests {
		sizes[test.Attempts[0].Source.Shard]++
	}
	for i := range e.Runs {
		e.Runs[i].ShardSizes = sizes
	}
	assessed, records := e.Assess(), map[result.Hash]*result.Flakiness{}
	for i := range assessed {
		records[assessed[i].Key] = &assessed[i]
	}
	return records, nil
}

const bareFailuresQuery = `SELECT test_id, run_key, shard, test_group FROM attempts WHERE status = 'failed' AND attempt = 1`

type bareFailure struct {
	test, run    result.Hash
	shard, group string
}

func selectBareFailures(ctx context.Context, d *Data) ([]bareFailure, error) {
	return Select(ctx, d, bareFailuresQuery, func(f *bareFailure) []any { return []any{&f.test, &f.run, &f.shard, &f.group} })
}

// addBystanders adds the failures of tests that are not to be judged, taking each to be in every run.
func (e *evidence) addBystanders(failures []bareFailure) {
	var everyRun flaky.RunSet
	for run := range e.Runs {
		everyRun.Add(run)
	}
	bystanders := map[result.Hash]*flaky.Test{}
	for _, failure := range failures {
		if test := e.tests[failure.test]; test != nil {
			if test.Identity == (result.Identity{}) {
				test.File = failure.group
			}
			continue
		}
		test := bystanders[failure.test]
		if test == nil {
			test = &flaky.Test{Identity: result.Identity{File: failure.group}, Ran: everyRun}
			bystanders[failure.test], e.Bystanders = test, append(e.Bystanders, test)
		}
		test.Failures = append(test.Failures, flaky.Failure{Run: e.positions[failure.run], Shard: failure.shard})
	}
}
