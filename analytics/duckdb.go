package analytics

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"path/filepath"
	"strings"

	"github.com/repmerge/repmerge/store"
)

// Data defines the views over files on this machine.
func (e *Engine) Data(selection *store.Selection) *Data {
	return newData(func() session { return &duckSession{engine: e} }, selection)
}

// duckSession keeps its views in a connection of its own, and defines each on its first mention.
type duckSession struct {
	engine  *Engine
	conn    *sql.Conn
	defined map[string]bool
}

func (s *duckSession) query(ctx context.Context, selection *store.Selection, query string, args []any) (*sql.Rows, error) {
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
	definitions := map[string]func() (string, error){
		"attempts": func() (string, error) {
			files, err := selection.Fetch(ctx)
			return "CREATE TEMP VIEW attempts AS " + attemptsView(files, readParquet), err
		},
		"runs": func() (string, error) { return "CREATE TEMP TABLE runs AS " + runsView(selection.Runs), nil },
		// The engines name this aggregate differently, so queries use Trino's name.
		"bitwise_or_agg": func() (string, error) { return "CREATE TEMP MACRO bitwise_or_agg(x) AS bit_or(x)", nil },
	}
	for name, define := range definitions {
		if s.defined[name] || !mentions(query, name) {
			continue
		}
		statement, err := define()
		if err != nil {
			return nil, err
		}
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return nil, err
		}
		s.defined[name] = true
	}
	return s.conn.QueryContext(ctx, query, args...)
}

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

func mentions(query, name string) bool { return strings.Contains(strings.ToLower(query), name) }

func readParquet(files []store.File) string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = quoted(globEscaper.Replace(localPath(file.Path)))
	}
	return "read_parquet([" + strings.Join(paths, ", ") + "], hive_partitioning = false)"
}

// DuckDB reads every path as a pattern.
var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// localPath keeps DuckDB from reading a relative path as a URL or a home folder.
func localPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
