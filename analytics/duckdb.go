package analytics

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/store"
)

// Data defines the views over files on this machine.
func (e *Engine) Data(selection *store.Selection) *Data {
	return newData(func() session { return &duckSession{engine: e} }, selection)
}

// duckSession keeps the views for users' SQL in a connection of its own, and defines each on its first mention.
type duckSession struct {
	engine  *Engine
	conn    *sql.Conn
	defined map[string]bool
}

func (s *duckSession) query(ctx context.Context, selection *store.Selection, query string) (*sql.Rows, error) {
	if s.conn == nil {
		db, err := s.engine.database()
		if err != nil {
			return nil, err
		}
		if s.conn, err = db.Conn(ctx); err != nil {
			return nil, err
		}
		s.defined = map[string]bool{}
	}
	for _, name := range needs(query) {
		if s.defined[name] {
			continue
		}
		statement, err := definition(ctx, name, selection)
		if err != nil {
			return nil, err
		}
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return nil, err
		}
		s.defined[name] = true
	}
	return s.conn.QueryContext(ctx, query)
}

// queryOwn has a query planned once, where views and a prepared statement would make it three times.
func (s *duckSession) queryOwn(ctx context.Context, selection *store.Selection, query string) (*sql.Rows, error) {
	files, err := selection.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	db, err := s.engine.database()
	if err != nil {
		return nil, err
	}
	query = strings.ReplaceAll(query, "bitwise_or_agg(", "bit_or(") // queries use Trino's name for it
	views := "attempts AS NOT MATERIALIZED (" + attemptsView(files, readParquet) + ")"
	if readsView(query, "runs") {
		views += ", runs AS (" + runsView(selection.Runs) + ")"
	}
	return db.QueryContext(ctx, "FROM query($1)", withViews(views, query))
}

// needs lists what to define for a query. One that names no view, such as SHOW TABLES, gets them all.
func needs(query string) []string {
	all := []string{"attempts", "runs", "tests"}
	named := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return !mentions(query, name) && (name != "attempts" || !mentions(query, "tests"))
	})
	if len(named) == 0 {
		return all
	}
	return named
}

func definition(ctx context.Context, name string, selection *store.Selection) (string, error) {
	switch name {
	case "attempts":
		files, err := selection.Fetch(ctx)
		return "CREATE TEMP VIEW attempts AS " + attemptsView(files, readParquet), err
	case "runs":
		return "CREATE TEMP TABLE runs AS " + runsView(selection.Runs), nil
	}
	return "CREATE TEMP VIEW tests AS " + testsView("lpad(hex(test_id), 16, '0')"), nil
}

func (*duckSession) overlooksMoves() bool { return false }

func (s *duckSession) reset() error {
	if s.conn == nil {
		return nil
	}
	// Calling the connection bad keeps it, and its views, from going back to the pool.
	err := s.conn.Raw(func(any) error { return driver.ErrBadConn })
	if s.conn = nil; errors.Is(err, driver.ErrBadConn) {
		return nil
	}
	return err
}

func readParquet(files []store.File) string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = quoted(literalPath(file.Path))
	}
	return "read_parquet([" + strings.Join(paths, ", ") + "], hive_partitioning = false)"
}

// literalPath names just one file, although DuckDB reads every path as a pattern.
func literalPath(path string) string { return globEscaper.Replace(localPath(path)) }

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// localPath keeps DuckDB from reading a relative path as a URL or a home folder.
func localPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
