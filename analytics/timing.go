package analytics

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

const slowestCount = 20

// One statement, since planning costs more than running it on a small run. A subtest's time is
// already in its parent's. A lane on which nothing really ran ends before it starts.
const timingQuery = `
SELECT 'lane', shard, machine, worker, 0, count(*), count(*) FILTER (WHERE status = 'failed'),
       coalesce(min(epoch_us(started_at)) FILTER (WHERE ran), 9223372036854775807),
       coalesce(max(epoch_us(started_at) + coalesce(duration_us, 0)) FILTER (WHERE ran), -9223372036854775807),
       coalesce(sum(duration_us) FILTER (WHERE NOT nested), 0)::BIGINT,
       coalesce(sum(duration_us) FILTER (WHERE NOT nested AND attempt > 1), 0)::BIGINT
FROM (SELECT *, NOT nested AND (duration_us > 0 OR status IN ('passed', 'failed')) AS ran FROM %[1]s)
GROUP BY shard, machine, worker
UNION ALL (
  SELECT 'file', test_group, '', '', 0, 0, 0, 0, 0, sum(duration_us)::BIGINT AS busy, 0
  FROM %[1]s WHERE duration_us > 0 AND NOT nested GROUP BY test_group ORDER BY busy DESC, test_group LIMIT %[2]d)
UNION ALL (
  SELECT 'test', '', '', '', test_id, 0, 0, 0, 0, sum(duration_us)::BIGINT AS busy, 0
  FROM %[1]s WHERE duration_us > 0 GROUP BY test_id ORDER BY busy DESC, test_id LIMIT %[2]d)`

// spent is the time, in microseconds, of one worker in one shard, or of a slow file or test.
type spent struct {
	kind, name, machine, worker string
	test                        result.Hash
	attempts, failures          int
	start, end, busy, retrying  int64
}

// Timing says where a run's time went. path is the run as store.WriteRun wrote it.
func (e *Engine) Timing(ctx context.Context, path string, run *result.Run) (*result.Timing, error) {
	db, err := e.database()
	if err != nil {
		return nil, err
	}
	rows, err := db.QueryContext(ctx, fmt.Sprintf(timingQuery, readParquet([]store.File{{Path: path}}), slowestCount))
	if err != nil {
		return nil, fmt.Errorf("cannot read back %s: %w", path, err)
	}
	defer rows.Close()
	found, err := collect(rows, func(s *spent) []any {
		return []any{&s.kind, &s.name, &s.machine, &s.worker, &s.test, &s.attempts, &s.failures, &s.start, &s.end, &s.busy, &s.retrying}
	})
	if err != nil {
		return nil, err
	}
	kinds := map[string][]spent{}
	for _, s := range found {
		kinds[s.kind] = append(kinds[s.kind], s)
	}
	nameTests(kinds["test"], run)

	timing := &result.Timing{Estimated: run.Estimated, SlowestTests: slowest(kinds["test"]), SlowestFiles: slowest(kinds["file"])}
	whole := total(kinds["lane"], 0)
	timing.Wall, timing.TestTime = inSeconds(whole.end-whole.start), inSeconds(whole.busy)
	timing.Shards = usages(kinds["lane"], whole, func(s spent) string { return s.name })
	timing.Machines = usages(kinds["lane"], whole, func(s spent) string { return s.machine })
	for _, machine := range timing.Machines {
		timing.MachineTime += machine.End - machine.Start
	}
	toMicroseconds(&timing.MachineTime)
	return timing, nil
}

func nameTests(tests []spent, run *result.Run) {
	wanted := map[result.Hash]*spent{}
	for i := range tests {
		wanted[tests[i].test] = &tests[i]
	}
	for _, test := range run.Tests {
		if s := wanted[test.Key]; s != nil {
			s.name = test.Title()
		}
	}
}

func slowest(items []spent) []result.Slow {
	slices.SortFunc(items, func(a, b spent) int { return cmp.Or(cmp.Compare(b.busy, a.busy), strings.Compare(a.name, b.name)) })
	slow := make([]result.Slow, len(items))
	for i, item := range items {
		slow[i] = result.Slow{Name: item.name, Seconds: inSeconds(item.busy)}
	}
	return slow
}

// total adds up lanes. If nothing ran on them, it starts and ends at the origin.
func total(lanes []spent, origin int64) (sum spent) {
	sum.start, sum.end = math.MaxInt64, math.MinInt64
	for _, lane := range lanes {
		sum.start, sum.end = min(sum.start, lane.start), max(sum.end, lane.end)
		sum.attempts += lane.attempts
		sum.failures += lane.failures
		sum.busy += lane.busy
		sum.retrying += lane.retrying
	}
	if sum.end < sum.start {
		sum.start, sum.end = origin, origin
	}
	return sum
}

// usages adds up the lanes of each shard or machine.
func usages(lanes []spent, whole spent, nameOf func(spent) string) []result.Usage {
	groups := map[string][]spent{}
	for _, lane := range lanes {
		groups[nameOf(lane)] = append(groups[nameOf(lane)], lane)
	}
	all := make([]result.Usage, 0, len(groups))
	for name, group := range groups {
		workers := map[[2]string]bool{}
		for _, lane := range group {
			if lane.start <= lane.end {
				workers[[2]string{lane.machine, lane.worker}] = true
			}
		}
		sum, count := total(group, whole.start), max(len(workers), 1)
		busy := sum.busy / int64(count)
		all = append(all, result.Usage{
			Name: name, Workers: count, Attempts: sum.attempts, Failures: sum.failures,
			Start: inSeconds(sum.start - whole.start), End: inSeconds(sum.end - whole.start),
			Busy: inSeconds(busy), Retrying: inSeconds(sum.retrying / int64(count)),
			Idle: inSeconds(max(whole.end-whole.start-busy, 0)),
		})
	}
	slices.SortFunc(all, func(a, b result.Usage) int { return result.CompareNames(a.Name, b.Name) })
	return all
}

func inSeconds(microseconds int64) float64 { return float64(microseconds) / 1e6 }

func toMicroseconds(seconds *float64) { *seconds = math.Round(*seconds*1e6) / 1e6 }
