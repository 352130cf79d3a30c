package analytics

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
)

// FlakeOptions say how to read the runs.
type FlakeOptions struct {
	// DefaultBranch, if set, overrides the one on record.
	DefaultBranch string
	// Standalone says that the data is one run's results, not a history.
	Standalone bool
	// Causes asks for the cause of each flaky test too, which takes more queries.
	Causes bool
}

// Flakes judges every test in the data.
func Flakes(ctx context.Context, d *Data, options FlakeOptions) (*result.Health, error) {
	health := &result.Health{Runs: []result.RunHealth{}, Tests: []result.Flakiness{}, Steps: []result.FlakyStep{}}
	if len(d.Runs()) == 0 {
		return health, nil
	}
	e := newEvidence(d.Runs(), placeRuns(d.Runs(), options.DefaultBranch))
	if e.Standalone = options.Standalone; e.Standalone {
		e.Runs[0].Default = true
	}
	shards, err := e.gather(ctx, d)
	if err != nil {
		return nil, err
	}

	health.Tests = e.Assess()
	health.Runs, health.Steps = e.RunHealth(), e.Steps()
	for _, shard := range shards {
		health.Runs[e.positions[shard.run]].Seconds += inSeconds(shard.busy)
	}
	if options.Causes {
		if err := e.findCauses(ctx, d, health.Tests); err != nil {
			return nil, err
		}
	}
	health.Tests = slices.DeleteFunc(health.Tests, func(record result.Flakiness) bool {
		return e.tests[record.Key].SuiteError && record.Status != result.ConditionBroken
	})
	flaky.Sort(health.Tests)
	settleSums(health)
	return health, nil
}

// settleSums removes the last digits, which depend on the order in which an engine returned its rows.
func settleSums(health *result.Health) {
	for i := range health.Tests {
		toMicroseconds(&health.Tests[i].RetrySeconds)
	}
	for i := range health.Runs {
		toMicroseconds(&health.Runs[i].Seconds)
		toMicroseconds(&health.Runs[i].RetrySeconds)
	}
	for i := range health.Steps {
		toMicroseconds(&health.Steps[i].SavedSeconds)
	}
}

// gather reads every test. Its queries have a connection each, so that one scans while the rows of
// another are read.
func (e *evidence) gather(ctx context.Context, d *Data) (shards []shardTotal, err error) {
	var failures []execution
	var presences []presence
	second, third := d.Only(e.stored), d.Only(e.stored)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { failures, err = selectFailures(groupCtx, d, inFull); return err })
	group.Go(func() (err error) { presences, err = e.selectPresence(groupCtx, second, "true"); return err })
	group.Go(func() (err error) { shards, err = selectShards(groupCtx, third); return err })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	e.addFailures(failures)
	for _, shard := range shards {
		run := &e.Runs[e.positions[shard.run]]
		if run.ShardSizes == nil {
			run.ShardSizes = map[string]int{}
		}
		run.ShardSizes[shard.name] = shard.tests
	}
	if err := e.addPresence(ctx, d, presences); err != nil {
		return nil, err
	}
	return shards, e.addNames(ctx, d)
}

const shardsQuery = `
SELECT run_key, shard, count(*) FILTER (WHERE attempt = 1 AND occurrence = 0 AND status IN ('passed', 'failed')),
  CAST(coalesce(sum(duration_us) FILTER (WHERE NOT nested), 0) AS BIGINT)
FROM attempts GROUP BY run_key, shard`

type shardTotal struct {
	run   result.Hash
	name  string
	tests int
	busy  int64
}

func selectShards(ctx context.Context, d *Data) ([]shardTotal, error) {
	return Select(ctx, d, shardsQuery, func(s *shardTotal) []any { return []any{&s.run, &s.name, &s.tests, &s.busy} })
}
