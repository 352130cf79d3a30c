package analytics

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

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

// gather reads the failures and the runs of some tests, or of all if none is given. Other queries
// may run beside its own, each on a connection of its own.
func (e *evidence) gather(ctx context.Context, d *Data, tests []result.Hash, others ...func(context.Context, *Data) error) error {
	var failures []failedExecution
	var presences []presence
	group, groupCtx := errgroup.WithContext(ctx)
	for _, query := range append(others,
		func(ctx context.Context, d *Data) (err error) {
			failures, err = selectFailures(ctx, d, tests)
			return err
		},
		func(ctx context.Context, d *Data) (err error) {
			presences, err = e.selectPresence(ctx, d, tests)
			return err
		},
	) {
		own := d.Only(e.stored)
		group.Go(func() error { return query(groupCtx, own) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	e.addFailures(failures)
	return e.addPresence(ctx, d, presences)
}

// An execution is one test's attempts in one run, over CI's re-runs too. Two first attempts in one
// re-run are two tests with one name, recorded by different jobs. Only executions that hold a failure
// come back, each with its first.
const failuresQuery = `
WITH failed AS (SELECT DISTINCT test_id, run_key FROM attempts WHERE status = 'failed' %[1]s),
troubled AS (
  SELECT a.*, status = 'failed' AS bad, CAST(run_attempt AS BIGINT) * 1000000 + attempt AS turn
  FROM (SELECT * FROM attempts WHERE status IN ('passed', 'failed') %[1]s) a
  JOIN failed f ON a.test_id = f.test_id AND a.run_key = f.run_key)
SELECT a.test_id, a.run_key, count(*), count(*) FILTER (WHERE bad),
  count(*) FILTER (WHERE attempt = 1) > count(DISTINCT run_attempt), bool_or(shared OR suite_error),
  min(turn) = min(turn) FILTER (WHERE bad),
  CAST(sum(coalesce(duration_us, 0)) - min_by(coalesce(duration_us, 0), turn) AS BIGINT),
  %[2]s
FROM troubled a GROUP BY a.test_id, a.run_key, occurrence HAVING bool_or(bad)`

// firstFailureColumns are read from an execution's first failed attempt.
var firstFailureColumns = []string{
	"shard", "machine", "coalesce(previous_test, 0)", "worker <> '' AND NOT estimated", "coalesce(signature, 0)",
	"coalesce(failure_type, '')", "coalesce(message, '')", "timed_out", "coalesce(step, '')", "coalesce(step_us, 0)",
	"coalesce(duration_us, 0)",
}

type failedExecution struct {
	flaky.Failure
	test, run             result.Hash
	attempts, failures    int
	doubled, failedAtOnce bool
	first, step, retrying int64
}

// among is the condition that keeps a query to some tests, or nothing for all.
func among(tests []result.Hash) string {
	if len(tests) == 0 {
		return ""
	}
	return "AND test_id IN (" + hashes(tests) + ")"
}

func selectFailures(ctx context.Context, d *Data, tests []result.Hash) ([]failedExecution, error) {
	columns := make([]string, len(firstFailureColumns))
	for i, column := range firstFailureColumns {
		columns[i] = "min_by(" + column + ", turn) FILTER (WHERE bad)"
	}
	return Select(ctx, d, fmt.Sprintf(failuresQuery, among(tests), strings.Join(columns, ", ")), func(x *failedExecution) []any {
		return []any{&x.test, &x.run, &x.attempts, &x.failures, &x.doubled, &x.Ambiguous, &x.failedAtOnce, &x.retrying,
			&x.Shard, &x.Machine, &x.Previous, &x.Parallel, &x.Signature, &x.Type, &x.Message, &x.TimedOut, &x.Step, &x.step, &x.first}
	})
}

func (e *evidence) addFailures(executions []failedExecution) {
	for i := range executions {
		x, test := &executions[i], e.test(executions[i].test)
		x.Run, x.Recovered = e.positions[x.run], x.failures < x.attempts && !x.doubled
		x.Ambiguous = x.Ambiguous || x.doubled
		x.Seconds, x.StepSeconds = inSeconds(x.first), inSeconds(x.step)
		if x.failedAtOnce && !x.doubled { // else CI ran a test again that had passed
			x.Retries, x.FailedRetries, x.RetrySeconds = x.attempts-1, x.failures-1, inSeconds(x.retrying)
		}
		test.Failures = append(test.Failures, x.Failure)
	}
	for _, test := range e.Tests { // engines return rows in any order
		slices.SortFunc(test.Failures, func(a, b flaky.Failure) int {
			return cmp.Or(a.Run-b.Run, cmp.Compare(a.Signature, b.Signature), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Seconds, b.Seconds))
		})
	}
}

// The runs of each test come back as bits, a row for every 63 runs.
const presenceQuery = `
WITH places (run_key, word, mask) AS (VALUES %s)
SELECT test_id, word, bitwise_or_agg(CAST(mask AS BIGINT)), bool_or(shared), bool_or(suite_error), max(occurrence) > 0
FROM attempts a JOIN places p ON a.run_key = p.run_key
WHERE status IN ('passed', 'failed') %s GROUP BY test_id, word`

const repeatsQuery = `
SELECT test_id, run_key, count(DISTINCT occurrence) FROM attempts
WHERE status IN ('passed', 'failed') AND test_id IN (%s) GROUP BY test_id, run_key HAVING count(DISTINCT occurrence) > 1`

type presence struct {
	test                         result.Hash
	word                         int
	runs                         int64
	shared, suiteError, repeated bool
}

func (e *evidence) selectPresence(ctx context.Context, d *Data, tests []result.Hash) ([]presence, error) {
	places := make([]string, len(e.stored))
	for i, run := range e.stored {
		places[i] = fmt.Sprintf("(%d, %d, %d)", int64(run.Key), i/flaky.RunsPerWord, int64(1)<<(i%flaky.RunsPerWord))
	}
	return Select(ctx, d, fmt.Sprintf(presenceQuery, strings.Join(places, ", "), among(tests)), func(p *presence) []any {
		return []any{&p.test, &p.word, &p.runs, &p.shared, &p.suiteError, &p.repeated}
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
		test.Shared, test.SuiteError = test.Shared || row.shared, test.SuiteError || row.suiteError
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
	repeats, err := Select(ctx, d, fmt.Sprintf(repeatsQuery, hashes(slices.Collect(maps.Keys(repeated)))),
		func(r *repeat) []any { return []any{&r.test, &r.run, &r.count} })
	for _, r := range repeats {
		test := e.tests[r.test]
		if test.Repeats == nil {
			test.Repeats = map[int]int{}
		}
		test.Repeats[e.positions[r.run]] = r.count
	}
	return err
}

const namesQuery = `
SELECT test_id, min(variant), min(suite), min(file), min(classname), min(name), max(runner)
FROM attempts WHERE true %s GROUP BY test_id`

type named struct {
	key result.Hash
	result.Identity
	runner result.Runner
}

func selectNames(ctx context.Context, d *Data, tests []result.Hash) ([]named, error) {
	return Select(ctx, d, fmt.Sprintf(namesQuery, among(tests)), func(n *named) []any {
		return []any{&n.key, &n.Variant, &n.Suite, &n.File, &n.Class, &n.Name, &n.runner}
	})
}

// addNames reads only the runs in which some test was last seen, which are few.
func (e *evidence) addNames(ctx context.Context, d *Data) error {
	last := map[int]store.Run{}
	for _, test := range e.Tests {
		run := len(e.Runs) - 1
		for run > 0 && !test.Ran.Has(run) {
			run--
		}
		last[run] = e.stored[run]
	}
	var runs []store.Run
	for _, run := range slices.Sorted(maps.Keys(last)) {
		runs = append(runs, last[run])
	}
	names, err := selectNames(ctx, d.Only(runs), nil)
	for _, name := range names {
		if test := e.tests[name.key]; test != nil {
			test.Identity, test.Runner = name.Identity, name.runner
		}
	}
	return err
}
