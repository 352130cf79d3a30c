package analytics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// execution is one test's attempts in one run, over CI's re-runs too, with its first failure if it has one.
type execution struct {
	flaky.Failure
	test, run          result.Hash
	attempts, failures int
	// doubled says that different jobs recorded a test of this name, each with a first attempt.
	doubled            bool
	shared, suiteError bool
	// failedAtOnce is false if CI ran a test again that had passed, and it then failed.
	failedAtOnce          bool
	group                 string
	first, step, retrying int64 // microseconds
}

// executionsQuery folds some attempts, named a. Their order is turn, or blame with the failures first.
func executionsQuery(d *Data, attempts string, columns ...string) string {
	doubled := "false"
	if len(d.pieced()) > 0 {
		doubled = "count(CASE WHEN attempt = 1 THEN 1 END) > count(DISTINCT run_attempt)"
	}
	return fmt.Sprintf(`
SELECT test_id, run_key, count(*), count(CASE WHEN status = 'failed' THEN 1 END), %s,
  bool_or(shared), bool_or(suite_error), min(turn) = min(blame), %s
FROM (
  SELECT x.*, CASE WHEN status = 'failed' THEN turn ELSE turn + 4000000000000000000 END AS blame
  FROM (SELECT a.*, CAST(run_attempt AS BIGINT) * 1000000 + attempt AS turn FROM %s AND status IN ('passed', 'failed')) x) y
GROUP BY test_id, run_key, occurrence`, doubled, strings.Join(columns, ", "), attempts)
}

// pieced lists the runs that were recorded in parts, where a row's outcome may not be the test's.
func (d *Data) pieced() []store.Run {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.selection.Pieced()
}

func (x *execution) fields(further ...any) []any {
	return append([]any{&x.test, &x.run, &x.attempts, &x.failures, &x.doubled, &x.shared, &x.suiteError, &x.failedAtOnce}, further...)
}

// ofFirstFailure reads values, which must not be NULL, from an execution's first failed attempt.
func ofFirstFailure(values ...string) string {
	return "min_by(" + strings.Join(values, ", blame), min_by(") + ", blame)"
}

// A depth is how much to read of each execution, beyond its counts.
type depth struct {
	columns []string
	fields  func(*execution) []any
}

var (
	inFull = depth{
		[]string{"CAST(sum(coalesce(duration_us, 0)) - min_by(coalesce(duration_us, 0), turn) AS BIGINT)",
			ofFirstFailure("shard", "coalesce(signature, 0)", "machine", "coalesce(previous_test, 0)", "worker <> '' AND NOT estimated",
				"coalesce(failure_type, '')", "coalesce(message, '')", "timed_out", "coalesce(step, '')", "coalesce(step_us, 0)", "coalesce(duration_us, 0)")},
		func(x *execution) []any {
			return x.fields(&x.retrying, &x.Shard, &x.Signature, &x.Machine, &x.Previous, &x.Parallel,
				&x.Type, &x.Message, &x.TimedOut, &x.Step, &x.step, &x.first)
		},
	}
	inBrief = depth{
		[]string{ofFirstFailure("shard", "coalesce(signature, 0)", "test_group")},
		func(x *execution) []any { return x.fields(&x.Shard, &x.Signature, &x.group) },
	}
)

// selectFailures gives the executions that hold a failure, and perhaps some others.
func selectFailures(ctx context.Context, d *Data, depth depth) ([]execution, error) {
	read := func(runs []store.Run, attempts string) ([]execution, error) {
		if len(runs) == 0 {
			return nil, nil
		}
		part := d.Only(runs)
		return Select(ctx, part, executionsQuery(part, attempts, depth.columns...), depth.fields)
	}
	pieced, isPieced := d.pieced(), map[result.Hash]bool{}
	for _, run := range pieced {
		isPieced[run.Key] = true
	}
	whole, err := read(slices.DeleteFunc(slices.Clone(d.Runs()), func(run store.Run) bool { return isPieced[run.Key] }),
		"attempts a WHERE outcome <> 'passed'")
	if err != nil {
		return nil, err
	}
	joined, err := read(pieced, `attempts a, (SELECT DISTINCT test_id, run_key FROM attempts WHERE status = 'failed') f
  WHERE a.test_id = f.test_id AND a.run_key = f.run_key`)
	return append(whole, joined...), err
}

func (e *evidence) addFailures(executions []execution) {
	for i := range executions {
		x := &executions[i]
		if x.failures == 0 {
			continue
		}
		x.Run, x.Recovered = e.positions[x.run], x.failures < x.attempts && !x.doubled
		x.Ambiguous = x.doubled || x.shared || x.suiteError
		x.Seconds, x.StepSeconds = inSeconds(x.first), inSeconds(x.step)
		if x.failedAtOnce && !x.doubled {
			x.Retries, x.FailedRetries, x.RetrySeconds = x.attempts-1, x.failures-1, inSeconds(x.retrying)
		}
		test := e.test(x.test)
		test.Failures, test.SuiteError = append(test.Failures, x.Failure), test.SuiteError || x.suiteError
	}
	for _, test := range e.Tests { // engines return rows in any order
		slices.SortFunc(test.Failures, func(a, b flaky.Failure) int {
			if a.Run != b.Run {
				return a.Run - b.Run
			}
			return cmp.Or(cmp.Compare(a.Signature, b.Signature), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Seconds, b.Seconds))
		})
	}
}
