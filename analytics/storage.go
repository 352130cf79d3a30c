package analytics

import (
	"context"
	"fmt"
	"slices"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// Repeats implements store.Engine. Length and status must match as well as the start, since many
// producers give that only to the second.
func (e *Engine) Repeats(ctx context.Context, path string, stored *store.Selection) (map[store.Execution]result.Hash, error) {
	data := e.Data(stored)
	defer data.Close()
	type repeat struct {
		store.Execution
		run result.Hash
	}
	found, err := Select(ctx, data, `
		SELECT a.test_id, epoch_ms(a.started_at), coalesce(a.duration_us, 0), a.status, min(a.run_key)
		FROM attempts a JOIN `+readParquet([]store.File{{Path: path}})+` b
		  ON a.test_id = b.test_id AND a.started_at = b.started_at AND a.status = b.status
		 AND a.duration_us IS NOT DISTINCT FROM b.duration_us
		WHERE NOT a.unanchored AND NOT b.unanchored GROUP BY ALL`,
		func(r *repeat) []any { return []any{&r.Test, &r.StartMillis, &r.Microseconds, &r.Status, &r.run} })
	runs := make(map[store.Execution]result.Hash, len(found))
	for _, r := range found {
		runs[r.Execution] = r.run
	}
	return runs, err
}

// Rewrite implements store.Engine. With each test's rows together, its names take almost no room.
// The newest runs are kept apart from the rest, so that a merge, which reads only those, can skip the others.
func (e *Engine) Rewrite(ctx context.Context, selection *store.Selection, path string) error {
	db, err := e.database()
	if err != nil {
		return err
	}
	files, err := selection.Fetch(ctx)
	if err != nil {
		return err
	}
	recent, _ := recalled(selection.Runs, make([]flaky.Run, len(selection.Runs)))
	_, err = db.ExecContext(ctx, fmt.Sprintf(`
		COPY (SELECT * REPLACE (started_at::TIMESTAMP_MS AS started_at) FROM (%s)
		      ORDER BY run_time >= TIMESTAMP '%s', test_id, run_time, recording, occurrence, attempt) TO %s
		(FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 9, KV_METADATA {%s: '%d'})`,
		attemptsView(files, readParquet), sqlTime(recent[0].Info.Time), quoted(localPath(path)), quoted(store.VersionKey), store.Version))
	return err
}

// CountedRuns lists the runs, with the tests and attempts of those recorded in parts counted afresh.
func (d *Data) CountedRuns(ctx context.Context) ([]store.Run, error) {
	runs, pieced := slices.Clone(d.Runs()), d.selection.Pieced()
	if len(pieced) == 0 {
		return runs, nil
	}
	counts, err := Select(ctx, d.Only(pieced), `
		SELECT run_key, count(*), CAST(sum(tries) AS BIGINT)
		FROM (SELECT run_key, count(*) AS tries FROM attempts GROUP BY run_key, test_id, occurrence) t
		GROUP BY run_key`,
		func(run *store.Run) []any { return []any{&run.Key, &run.Tests, &run.Attempts} })
	counted := map[result.Hash]store.Run{}
	for _, run := range pieced {
		counted[run.Key] = store.Run{}
	}
	for _, count := range counts {
		counted[count.Key] = count
	}
	for i := range runs {
		if count, found := counted[runs[i].Key]; found {
			runs[i].Tests, runs[i].Attempts = max(runs[i].Tests, count.Tests), count.Attempts
		}
	}
	return runs, err
}
