package analytics

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// tried is the suspects' first attempts at their present flake rates.
const triedTable = `
WITH suspects AS (%s),
tried AS (
  SELECT a.* FROM attempts a JOIN suspects s ON a.test_id = s.test_id
  WHERE run_time >= since AND attempt = 1 AND status IN ('passed', 'failed'))`

// Only circumstances with several failures come back, each with the number of its rivals.
const circumstancesQuery = triedTable + `
SELECT test_id, machine, previous_test, tries, rivals FROM (
  SELECT test_id, machine, previous_test, count(*) AS tries, count(*) FILTER (WHERE status = 'failed') AS failures,
    count(*) OVER (PARTITION BY test_id, machine IS NULL) AS rivals
  FROM tried GROUP BY GROUPING SETS ((test_id, machine), (test_id, previous_test))) x
WHERE failures > 2 AND rivals > 1 AND (machine IS NOT NULL OR previous_test IS NOT NULL)`

// Pairing every attempt with its neighbours would take time in the square of a machine's tests. So a
// few failures of each suspect nominate neighbours, and only those are counted over all its runs.
const neighboursQuery = triedTable + `,
own AS (
  SELECT test_id, run_key, occurrence, machine, worker, status, started_at, ` + endedAt + ` AS ended_at
  FROM tried WHERE worker <> '' AND NOT estimated),
others AS (
  SELECT test_id, run_key, machine, worker, started_at, ` + endedAt + ` AS ended_at
  FROM attempts WHERE worker <> '' AND NOT estimated AND NOT nested),
samples AS (
  SELECT * FROM (
    SELECT own.*, row_number() OVER (PARTITION BY test_id ORDER BY started_at DESC) AS age FROM own WHERE status = 'failed') x
  WHERE age <= 6),
nominees AS (
  SELECT a.test_id, b.test_id AS neighbour FROM samples a JOIN others b ON ` + overlap + `
  GROUP BY a.test_id, b.test_id HAVING count(DISTINCT age) >= 4)
SELECT a.test_id, n.neighbour, a.run_key, count(DISTINCT a.occurrence), count(DISTINCT CASE WHEN status = 'failed' THEN a.occurrence END)
FROM own a JOIN nominees n ON a.test_id = n.test_id JOIN others b ON b.test_id = n.neighbour AND ` + overlap + `
GROUP BY a.test_id, n.neighbour, a.run_key`

const (
	endedAt = `started_at + INTERVAL '1' SECOND * (duration_us / 1e6)`
	overlap = `a.run_key = b.run_key AND a.machine = b.machine AND a.worker <> b.worker AND a.test_id <> b.test_id
    AND a.started_at < b.ended_at AND b.started_at < a.ended_at`
)

// findCauses fills in the causes of the records that Assess returned.
func (e *evidence) findCauses(ctx context.Context, d *Data, records []result.Flakiness) error {
	suspects := e.Suspects(records)
	if len(suspects) == 0 {
		return nil
	}
	found := map[result.Hash][]flaky.Circumstance{}
	if err := e.countCircumstances(ctx, d, suspects, found); err != nil {
		return err
	}
	if err := e.countNeighbours(ctx, d, suspects, found); err != nil {
		return err
	}
	flaky.ConsiderVariants(suspects, records)
	for _, suspect := range suspects {
		circumstances := found[suspect.Key]
		slices.SortFunc(circumstances, func(a, b flaky.Circumstance) int {
			return cmp.Or(b.Flakes-a.Flakes, a.Runs-b.Runs, cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Name, b.Name))
		})
		for _, circumstance := range circumstances {
			suspect.Consider(circumstance, len(suspects))
		}
		suspect.ConsiderMessages()
	}
	return nil
}

func (e *evidence) countCircumstances(ctx context.Context, d *Data, suspects []flaky.Suspect, found map[result.Hash][]flaky.Circumstance) error {
	type row struct {
		flaky.Circumstance
		test     result.Hash
		machine  *string
		previous *result.Hash
	}
	values, byKey := e.listSuspects(suspects)
	rows, err := Select(ctx, d, fmt.Sprintf(circumstancesQuery, values), func(r *row) []any {
		return []any{&r.test, &r.machine, &r.previous, &r.Runs, &r.Rivals}
	})
	for _, r := range rows {
		if r.machine != nil {
			r.Kind, r.Name = flaky.OnMachine, *r.machine
		} else {
			r.Kind, r.Name = flaky.After, e.title(*r.previous)
		}
		for _, flake := range byKey[r.test].Flakes {
			if r.machine != nil && flake.Machine == *r.machine || r.previous != nil && flake.Previous == *r.previous {
				r.Flakes++
			}
		}
		found[r.test] = append(found[r.test], r.Circumstance)
	}
	return err
}

func (e *evidence) countNeighbours(ctx context.Context, d *Data, suspects []flaky.Suspect, found map[result.Hash][]flaky.Circumstance) error {
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(s flaky.Suspect) bool {
		return !slices.ContainsFunc(s.Flakes, func(f *flaky.Failure) bool { return f.Parallel })
	})
	if len(suspects) == 0 {
		return nil
	}
	type pair struct{ test, neighbour result.Hash }
	type row struct {
		pair
		run                  result.Hash
		executions, failures int
	}
	values, byKey := e.listSuspects(suspects)
	rows, err := Select(ctx, d, fmt.Sprintf(neighboursQuery, values), func(r *row) []any {
		return []any{&r.test, &r.neighbour, &r.run, &r.executions, &r.failures}
	})
	pairs := map[pair]flaky.Circumstance{}
	for _, r := range rows {
		counts := pairs[r.pair]
		counts.Runs += r.executions - r.failures
		if r.failures > 0 && slices.ContainsFunc(byKey[r.test].Flakes, func(f *flaky.Failure) bool { return f.Run == e.positions[r.run] }) {
			counts.Runs, counts.Flakes = counts.Runs+r.failures, counts.Flakes+r.failures
		}
		pairs[r.pair] = counts
	}
	for pair, counts := range pairs {
		counts.Kind, counts.Name, counts.Rivals = flaky.Beside, e.title(pair.neighbour), len(e.Tests)
		found[pair.test] = append(found[pair.test], counts)
	}
	return err
}

// listSuspects gives the rows of the suspects table, and an index.
func (e *evidence) listSuspects(suspects []flaky.Suspect) (string, map[result.Hash]*flaky.Suspect) {
	values, byKey := make([][]any, len(suspects)), map[result.Hash]*flaky.Suspect{}
	for i := range suspects {
		s := &suspects[i]
		values[i] = []any{int64(s.Key), sqlTime(e.Runs[s.Since].Time)}
		byKey[s.Key] = s
	}
	return packedRows([]store.Column{{Name: "test_id", Type: "BIGINT"}, {Name: "since", Type: "TIMESTAMP(6)"}}, values), byKey
}

func (e *evidence) title(key result.Hash) string {
	if test := e.tests[key]; test != nil {
		return test.Title()
	}
	return key.String()
}
