package analytics

import (
	"context"
	"slices"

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
	var shards []shardTotal
	err := e.gather(ctx, d, nil, func(ctx context.Context, d *Data) (err error) { shards, err = selectShards(ctx, d); return err })
	if err != nil {
		return nil, err
	}
	if err := e.addNames(ctx, d); err != nil {
		return nil, err
	}
	for _, shard := range shards {
		run := &e.Runs[e.positions[shard.run]]
		if run.ShardSizes == nil {
			run.ShardSizes = map[string]int{}
		}
		run.ShardSizes[shard.name] = shard.tests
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
	return health, nil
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
