package durations

import (
	"context"
	"fmt"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/result"
)

// A unit is the tests whose times SQL adds up: one test, or those of one class in one file.
type unit struct {
	id               int64 // the least of its tests' keys
	test             result.Test
	tests            int
	passes, failures int
}

// members gives each test its unit. The placeholder holds the columns that a unit's tests share.
const members = `
WITH known AS (
  SELECT test_id, max(variant) AS variant, max(suite) AS suite, max_by(file, run_time) AS file,
    max(classname) AS classname, max(name) AS name, max(runner) AS runner, bool_or(nested) AS nested,
    count(*) FILTER (WHERE status = 'passed') AS passes, count(*) FILTER (WHERE status = 'failed') AS failures
  FROM attempts WHERE NOT suite_error GROUP BY test_id
), members AS (
  SELECT *, min(test_id) OVER (PARTITION BY %s) AS unit FROM known
)`

const unitsQuery = `
SELECT unit, max(variant), max(suite), max(file), max(classname), max(name), max(runner),
  count(*), CAST(sum(passes) AS BIGINT), CAST(sum(failures) AS BIGINT)
FROM members GROUP BY unit HAVING NOT bool_and(nested)`

// samplesQuery gives each unit's time in each run. A test that did not pass in a run counts with its
// latest pass, since a skip, a crash or a timeout says nothing of how long it takes. Only a test
// that never passed goes by its failures. Subtests are within their parent's time, except parallel
// ones, so the longest of them is a floor.
const samplesQuery = `, executions AS (
  SELECT test_id, run_key,
    avg(duration_us) FILTER (WHERE status = 'passed') AS passed,
    avg(duration_us) FILTER (WHERE status = 'failed' AND NOT timed_out) AS failed
  FROM attempts WHERE NOT suite_error
  GROUP BY test_id, run_key, CASE WHEN shared OR repetition > 0 THEN occurrence ELSE 0 END
), placed AS (
  SELECT test_id, "position", passed, failed FROM executions JOIN runs USING (run_key)
), usual AS (
  SELECT test_id, max_by(passed, "position") FILTER (WHERE passed IS NOT NULL) AS passed, avg(failed) AS failed
  FROM placed GROUP BY test_id
), timed AS (
  SELECT m.unit, m.nested, p."position", coalesce(p.passed, u.passed, p.failed, u.failed) AS micros,
    p.passed IS NOT NULL OR u.passed IS NULL AND p.failed IS NOT NULL AS measured
  FROM placed p JOIN usual u ON u.test_id = p.test_id JOIN members m ON m.test_id = p.test_id
)
SELECT unit, "position", count(*) FILTER (WHERE NOT nested), bool_or(measured),
  greatest(coalesce(sum(micros) FILTER (WHERE NOT nested), 0e0), coalesce(max(micros), 0e0)) / 1e6
FROM timed GROUP BY unit, "position"`

// sample is what one run says of a unit or an item.
type sample struct {
	unit     int64
	position int // of the run, from 1 for the oldest
	tests    int
	measured bool // false if the time is only carried over from other runs
	seconds  float64
}

func query(ctx context.Context, data *analytics.Data, perTest bool) ([]unit, []sample, error) {
	with := fmt.Sprintf(members, "variant, suite, file, classname")
	if perTest {
		with = fmt.Sprintf(members, "test_id")
	}
	units, err := analytics.Select(ctx, data, with+unitsQuery, func(u *unit) []any {
		t := &u.test
		return []any{&u.id, &t.Variant, &t.Suite, &t.File, &t.Class, &t.Name, (*string)(&t.Runner), &u.tests, &u.passes, &u.failures}
	})
	if err != nil {
		return nil, nil, err
	}
	samples, err := analytics.Select(ctx, data, with+samplesQuery, func(s *sample) []any {
		return []any{&s.unit, &s.position, &s.tests, &s.measured, &s.seconds}
	})
	return units, samples, err
}
