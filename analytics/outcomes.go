package analytics

import (
	"context"
	"fmt"

	"github.com/repmerge/repmerge/result"
)

// TestsWhere gives the tests of a run that have one of the outcomes or one of the keys. Each has
// a single attempt, which holds only the first line of a failure.
func TestsWhere(ctx context.Context, d *Data, outcomes []result.Status, keys []result.Hash) ([]*result.Test, error) {
	condition := "false"
	for _, outcome := range outcomes {
		condition += " OR outcome = " + quoted(outcome.String())
	}
	if len(keys) > 0 {
		condition += " OR test_id IN (" + hashes(keys) + ")"
	}
	type row struct {
		result.Test
		message string
	}
	rows, err := Select(ctx, d, fmt.Sprintf(`
SELECT test_id, variant, suite, file, classname, name, runner, suite_error, coalesce(max(message), '')
FROM attempts WHERE %s
GROUP BY test_id, variant, suite, file, classname, name, runner, suite_error
ORDER BY variant, file, suite, classname, name`, condition), func(t *row) []any {
		return []any{&t.Key, &t.Variant, &t.Suite, &t.File, &t.Class, &t.Name, (*string)(&t.Runner), &t.SuiteError, &t.message}
	})
	tests := make([]*result.Test, len(rows))
	for i := range rows {
		tests[i] = &rows[i].Test
		tests[i].Attempts = []result.Attempt{{Failure: &result.Failure{Message: rows[i].message}}}
	}
	return tests, err
}

// Runners lists the runners behind the tests, with "" for any that is unknown.
func Runners(ctx context.Context, d *Data) ([]string, error) {
	return Select(ctx, d, "SELECT DISTINCT runner FROM attempts", func(runner *string) []any { return []any{runner} })
}
