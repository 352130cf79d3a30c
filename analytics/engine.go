// Package analytics reduces stored attempts with SQL, and applies rules to the few rows that come
// back. It is the only package that knows an engine: embedded DuckDB, or a Trino cluster.
package analytics

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/duckdb/duckdb-go/v2"
)

// MemoryLimit is what DuckDB may use before it spills to temporary files.
const MemoryLimit = "1GB"

// Engine is an embedded DuckDB.
type Engine struct {
	database func() (*sql.DB, error)
	scratch  string // DuckDB creates this folder only if it spills
}

// Open returns at once, and starts DuckDB in the background.
func Open() *Engine {
	e := OnDemand()
	e.start()
	return e
}

func (e *Engine) start() {
	go e.database() //nolint:errcheck // every later call returns the error again
}

// OnDemand returns an engine that starts only if it is used.
func OnDemand() *Engine {
	e := &Engine{scratch: filepath.Join(os.TempDir(), "repmerge-"+rand.Text())}
	e.database = sync.OnceValues(func() (*sql.DB, error) {
		settings := url.Values{
			"autoinstall_known_extensions": {"false"},
			"autoload_known_extensions":    {"false"},
			"custom_extension_repository":  {e.scratch}, // so that not even INSTALL reaches the network
			"memory_limit":                 {MemoryLimit},
			"temp_directory":               {e.scratch},
		}
		connector, err := duckdb.NewConnector("?"+settings.Encode(), nil)
		if err != nil {
			return nil, fmt.Errorf("cannot start DuckDB: %w", err)
		}
		db := sql.OpenDB(connector)
		_, err = db.Exec("SET GLOBAL parquet_metadata_cache = true") // several queries read each file of a history
		return db, err
	})
	return e
}

// Close stops DuckDB and removes what it spilled.
func (e *Engine) Close() error {
	db, err := e.database()
	if err != nil {
		return err
	}
	return errors.Join(db.Close(), os.RemoveAll(e.scratch))
}
