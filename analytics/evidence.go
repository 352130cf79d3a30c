package analytics

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// evidence gathers a flaky.History from queries that each reduce the attempts in one way.
type evidence struct {
	flaky.History
	stored    []store.Run
	positions map[result.Hash]int // of runs, by key
	tests     map[result.Hash]*flaky.Test
}

func newEvidence(stored []store.Run, placed []flaky.Run) *evidence {
	e := &evidence{History: flaky.History{Runs: placed}, stored: stored,
		positions: map[result.Hash]int{}, tests: map[result.Hash]*flaky.Test{}}
	for i, run := range stored {
		e.positions[run.Key] = i
	}
	return e
}

func (e *evidence) test(key result.Hash) *flaky.Test {
	if e.tests[key] == nil {
		e.tests[key] = &flaky.Test{Key: key}
		e.Tests = append(e.Tests, e.tests[key])
	}
	return e.tests[key]
}

// The runs of each test come back as bits, a row for every 63 runs.
const presenceQuery = `
WITH places AS (%s)
SELECT test_id, word, bitwise_or_agg(mask), max(occurrence) > 0
FROM attempts a JOIN places p ON a.run_key = p.run_key
WHERE status IN ('passed', 'failed') AND %s GROUP BY test_id, word`

const repeatsQuery = `
SELECT test_id, run_key, count(DISTINCT occurrence) FROM attempts
WHERE status IN ('passed', 'failed') AND %s GROUP BY test_id, run_key HAVING count(DISTINCT occurrence) > 1`

type presence struct {
	test     result.Hash
	word     int
	runs     int64
	repeated bool
}

func (e *evidence) selectPresence(ctx context.Context, d *Data, condition string) ([]presence, error) {
	places := make([][]any, len(e.stored))
	for i, run := range e.stored {
		places[i] = []any{int64(run.Key), i / flaky.RunsPerWord, int64(1) << (i % flaky.RunsPerWord)}
	}
	columns := []store.Column{{Name: "run_key", Type: "BIGINT"}, {Name: "word", Type: "BIGINT"}, {Name: "mask", Type: "BIGINT"}}
	return Select(ctx, d, fmt.Sprintf(presenceQuery, packedRows(columns, places), condition), func(p *presence) []any {
		return []any{&p.test, &p.word, &p.runs, &p.repeated}
	})
}

func (e *evidence) addPresence(ctx context.Context, d *Data, rows []presence) error {
	repeated := map[result.Hash]bool{}
	for _, row := range rows {
		test := e.test(row.test)
		if test.Ran == nil {
			test.Ran = make(flaky.RunSet, len(e.Runs)/flaky.RunsPerWord+1)
		}
		test.Ran[row.word] = row.runs
		if row.repeated {
			repeated[row.test] = true
		}
	}
	if len(repeated) == 0 {
		return nil
	}
	type repeat struct {
		test, run result.Hash
		count     int
	}
	repeats, err := Select(ctx, d, fmt.Sprintf(repeatsQuery, among(slices.Collect(maps.Keys(repeated)))),
		func(r *repeat) []any { return []any{&r.test, &r.run, &r.count} })
	for _, r := range repeats {
		e.tests[r.test].Repeat(e.positions[r.run], r.count)
	}
	return err
}

// mostListed is the most tests that a query names. Trino takes a million characters by default.
const mostListed = 20_000

// among is a condition that holds for these tests, and perhaps for others.
func among(tests []result.Hash) string {
	switch {
	case len(tests) == 0:
		return "false"
	case len(tests) > mostListed:
		return "true"
	}
	rows := make([][]any, len(tests))
	for i, test := range tests {
		rows[i] = []any{int64(test)}
	}
	return "test_id IN (" + packedRows([]store.Column{{Name: "id", Type: "BIGINT"}}, rows) + ")"
}

const namesQuery = `
SELECT test_id, min(variant), min(suite), min(file), min(classname), min(name), max(runner), bool_or(shared)
FROM attempts WHERE %s GROUP BY test_id`

type named struct {
	key result.Hash
	result.Identity
	runner result.Runner
	shared bool
}

func selectNames(ctx context.Context, d *Data, condition string) ([]named, error) {
	return Select(ctx, d, fmt.Sprintf(namesQuery, condition), func(n *named) []any {
		return []any{&n.key, &n.Variant, &n.Suite, &n.File, &n.Class, &n.Name, &n.runner, &n.shared}
	})
}

// addNames reads the newest run whole. Where tests come and go, nearly every older run is the last
// of some test, so of those it reads only the tests that have gone.
func (e *evidence) addNames(ctx context.Context, d *Data) error {
	newest := len(e.Runs) - 1
	var gone []result.Hash
	lastRuns := map[int]store.Run{}
	for _, test := range e.Tests {
		run := newest
		for run > 0 && !test.Ran.Has(run) {
			run--
		}
		if run != newest {
			gone, lastRuns[run] = append(gone, test.Key), e.stored[run]
		}
	}
	name := func(runs []store.Run, condition string) error {
		names, err := selectNames(ctx, d.Only(runs), condition)
		for _, name := range names {
			if test := e.tests[name.key]; test != nil {
				test.Identity, test.Runner, test.Shared = name.Identity, name.runner, name.shared
			}
		}
		return err
	}
	if len(gone) > 0 {
		if err := name(slices.Collect(maps.Values(lastRuns)), among(gone)); err != nil {
			return err
		}
	}
	return name(e.stored[newest:], "true")
}
