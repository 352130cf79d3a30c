package analytics

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/repmerge/repmerge/store"
)

// Data is some runs as two views for SQL, attempts and runs. It is safe for concurrent use.
type Data struct {
	connect func() session
	release []func() error

	mutex     sync.Mutex
	selection *store.Selection
	session   session
}

// A session runs queries on one engine, with the views defined over a selection.
type session interface {
	query(ctx context.Context, selection *store.Selection, query string) (*sql.Rows, error)
	// queryOwn is query for a SELECT that both engines run, and that needs no view but attempts and runs.
	queryOwn(ctx context.Context, selection *store.Selection, query string) (*sql.Rows, error)
	// reset forgets the views, and frees what the session holds until its next query.
	reset() error
	// overlooksMoves says that a query may succeed although one of its files has gone.
	overlooksMoves() bool
}

func newData(connect func() session, selection *store.Selection) *Data {
	d := &Data{connect: connect, selection: selection, session: connect()}
	d.OnClose(d.session.reset)
	return d
}

// Runs lists the runs, oldest first.
func (d *Data) Runs() []store.Run { return d.selection.Runs }

// Only gives the same views over some of the runs, and reads only their files. Closing d closes it.
func (d *Data) Only(runs []store.Run) *Data {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	narrow := newData(d.connect, d.selection.Only(runs))
	d.OnClose(narrow.Close)
	return narrow
}

// OnClose hands over something that the data depends on, for Close to release.
func (d *Data) OnClose(release func() error) { d.release = append(d.release, release) }

// Close releases the views.
func (d *Data) Close() (err error) {
	for _, release := range d.release {
		err = errors.Join(err, release())
	}
	d.release = nil
	return err
}

// Select runs a query and returns its rows. fields says where each column of a row goes.
func Select[T any](ctx context.Context, d *Data, query string, fields func(*T) []any) (found []T, err error) {
	err = d.read(ctx, d.session.queryOwn, query, func(rows *sql.Rows) (err error) {
		found, err = collect(rows, fields)
		return err
	})
	return found, err
}

type runner func(context.Context, *store.Selection, string) (*sql.Rows, error)

// read runs a query, and runs it again if a compaction moved its files meanwhile.
func (d *Data) read(ctx context.Context, run runner, query string, consume func(*sql.Rows) error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for range store.MostTries {
		rows, err := run(ctx, d.selection, query)
		if err == nil {
			err = cmp.Or(consume(rows), rows.Err(), rows.Close())
		}
		if err == nil && !d.session.overlooksMoves() {
			return nil
		}
		if moved, failure := d.selection.Renew(ctx); !moved {
			return cmp.Or(failure, err)
		}
		if err := d.session.reset(); err != nil {
			return err
		}
	}
	return store.ErrMoved
}
