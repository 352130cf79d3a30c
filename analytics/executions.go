package analytics

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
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

// The query takes the further columns, and the attempts to fold.
const executionsQuery = `
SELECT test_id, run_key, count(*), count(*) FILTER (WHERE bad), count(*) FILTER (WHERE attempt = 1) > count(DISTINCT run_attempt),
  bool_or(shared), bool_or(suite_error), coalesce(min(turn) = min(turn) FILTER (WHERE bad), false), %s
FROM (
  SELECT a.*, status = 'failed' AS bad, CAST(run_attempt AS BIGINT) * 1000000 + attempt AS turn
  FROM %s AND status IN ('passed', 'failed')) x
GROUP BY test_id, run_key, occurrence`

func (x *execution) fields(further ...any) []any {
	return append([]any{&x.test, &x.run, &x.attempts, &x.failures, &x.doubled, &x.shared, &x.suiteError, &x.failedAtOnce}, further...)
}

// ofFirstFailure reads columns from an execution's first failed attempt. Each comes with its value for NULL.
func ofFirstFailure(columns ...[2]string) string {
	terms := make([]string, len(columns))
	for i, column := range columns {
		terms[i] = fmt.Sprintf("coalesce(min_by(coalesce(%s, %s), turn) FILTER (WHERE bad), %[2]s)", column[0], column[1])
	}
	return strings.Join(terms, ", ")
}

// selectFailures gives, in full, the executions of each test and run that hold a failure.
func selectFailures(ctx context.Context, d *Data) ([]execution, error) {
	const failed = `attempts a, (SELECT DISTINCT test_id, run_key FROM attempts WHERE status = 'failed') f
  WHERE a.test_id = f.test_id AND a.run_key = f.run_key`
	columns := "CAST(sum(coalesce(duration_us, 0)) - min_by(coalesce(duration_us, 0), turn) AS BIGINT), " + ofFirstFailure([][2]string{
		{"shard", "''"}, {"signature", "0"}, {"machine", "''"}, {"previous_test", "0"}, {"worker <> '' AND NOT estimated", "false"},
		{"failure_type", "''"}, {"message", "''"}, {"timed_out", "false"}, {"step", "''"}, {"step_us", "0"}, {"duration_us", "0"}}...)
	return Select(ctx, d, fmt.Sprintf(executionsQuery, columns, failed), func(x *execution) []any {
		return x.fields(&x.retrying, &x.Shard, &x.Signature, &x.Machine, &x.Previous, &x.Parallel, &x.Type, &x.Message, &x.TimedOut, &x.Step, &x.step, &x.first)
	})
}

// selectInBrief gives, in one scan of few columns, every execution of some tests and the failed ones of the rest.
func selectInBrief(ctx context.Context, d *Data, tests []result.Hash) ([]execution, error) {
	columns := ofFirstFailure([][2]string{{"shard", "''"}, {"signature", "0"}, {"test_group", "''"}}...)
	chosen := "attempts a WHERE (outcome <> 'passed' OR " + among(tests) + ")"
	return Select(ctx, d, fmt.Sprintf(executionsQuery, columns, chosen), func(x *execution) []any {
		return x.fields(&x.Shard, &x.Signature, &x.group)
	})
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
		test.Failures = append(test.Failures, x.Failure)
	}
	for _, test := range e.Tests { // engines return rows in any order
		slices.SortFunc(test.Failures, func(a, b flaky.Failure) int {
			return cmp.Or(a.Run-b.Run, cmp.Compare(a.Signature, b.Signature), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Seconds, b.Seconds))
		})
	}
}
