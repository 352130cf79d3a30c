package analytics

import (
	"context"
	"database/sql"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// spending is the time that a run's attempts took, in microseconds. A small run's is taken from
// memory, and a large one's from DuckDB.
type spending struct {
	lanes []lane
	files map[string]int64 // without subtests, whose time is in their parents'
	tests map[result.Hash]int64
}

// lane is some like attempts that one worker made in one shard.
type lane struct {
	laneKind
	attempts         int
	start, end, busy int64
}

type laneKind struct {
	shard, machine, worker, status string
	nested, retry, lasted          bool
}

func listSpending(run *result.Run) spending {
	s := spending{nil, map[string]int64{}, make(map[result.Hash]int64, len(run.Tests))}
	for _, test := range run.Tests {
		for i := range test.Attempts {
			a := &test.Attempts[i]
			start, busy := int64(a.Start)/1000*1000, a.Duration.Microseconds() // starts are stored to the millisecond
			kind := laneKind{store.Text(a.Source.Shard), store.Text(a.Machine()), store.Text(a.Worker), a.Status.String(), a.Nested, i > 0, busy > 0}
			if len(s.lanes) == 0 || s.lanes[len(s.lanes)-1].laneKind != kind {
				s.lanes = append(s.lanes, lane{laneKind: kind, start: start, end: start})
			}
			l := &s.lanes[len(s.lanes)-1]
			l.attempts, l.start, l.end, l.busy = l.attempts+1, min(l.start, start), max(l.end, start+busy), l.busy+busy
			if s.tests[test.Key] += busy; !a.Nested {
				s.files[store.Text(test.Group())] += busy
			}
		}
	}
	return s
}

const (
	fromRun   = ` FROM read_parquet($1, hive_partitioning = false) ` // as a parameter, it is planned once, not twice
	laneQuery = `SELECT shard, machine, worker, status, nested, attempt > 1, busy > 0, count(*), min(start), max(start + busy), sum(busy)::BIGINT
FROM (SELECT *, epoch_us(started_at) AS start, coalesce(duration_us, 0) AS busy` + fromRun + `) GROUP BY ALL`
	fileQuery = `SELECT test_group, sum(duration_us)::BIGINT` + fromRun + `WHERE duration_us > 0 AND NOT nested GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d`
	testQuery = `SELECT test_id, sum(duration_us)::BIGINT` + fromRun + `WHERE duration_us > 0 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %d`
)

// groupSpending reads a report's Parquet file. Of its files and tests it keeps the slowest.
func groupSpending(ctx context.Context, db *sql.DB, path string) (s spending, err error) {
	var queries errgroup.Group
	queries.Go(func() (err error) {
		s.lanes, err = selectFrom(ctx, db, laneQuery, path, func(l *lane) []any {
			return []any{&l.shard, &l.machine, &l.worker, &l.status, &l.nested, &l.retry, &l.lasted, &l.attempts, &l.start, &l.end, &l.busy}
		})
		return err
	})
	queries.Go(func() (err error) {
		s.files, err = selectSums[string](ctx, db, fileQuery, path)
		return err
	})
	queries.Go(func() (err error) {
		s.tests, err = selectSums[result.Hash](ctx, db, testQuery, path)
		return err
	})
	if err := queries.Wait(); err != nil {
		return s, fmt.Errorf("cannot read back %s: %w", path, err)
	}
	return s, nil
}

func selectSums[K comparable](ctx context.Context, db *sql.DB, query, path string) (map[K]int64, error) {
	type sum struct {
		key  K
		busy int64
	}
	rows, err := selectFrom(ctx, db, fmt.Sprintf(query, slowestCount), path, func(s *sum) []any { return []any{&s.key, &s.busy} })
	sums := map[K]int64{}
	for _, row := range rows {
		sums[row.key] = row.busy
	}
	return sums, err
}

func selectFrom[T any](ctx context.Context, db *sql.DB, query, path string, fields func(*T) []any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, literalPath(path))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	return collect(rows, fields)
}
