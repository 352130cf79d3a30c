package analytics

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trinodb/trino-go-client/trino"
	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/internal/redact"
	"github.com/repmerge/repmerge/store"
)

// Trino is a cluster that reads a history's files in place, through a Hive catalog.
type Trino struct {
	db                               *sql.DB
	catalog, schema, table, location string

	mutex sync.Mutex
	paths map[string]string // Trino's own spelling of the path of each file that it has been seen to read
}

// Credentials authenticate with Trino. Either may be empty.
type Credentials struct{ Password, Token string }

// OpenTrino prepares a connection. The address is trino://USER@HOST:PORT/CATALOG/SCHEMA, with
// trinos:// for TLS, and location is where the history's attempts are.
func OpenTrino(address, location string, credentials Credentials) (*Trino, error) {
	server, err := url.Parse(address)
	if err != nil || server.Host == "" || server.Scheme != "trino" && server.Scheme != "trinos" {
		return nil, errors.New("the engine is duckdb, or a URL like trino://user@host:8080/hive/repmerge (trinos:// for TLS)")
	}
	query := server.Query()
	if own := query.Get("location"); own != "" {
		location = own
	}
	given, _ := server.User.Password()
	user, password := cmp.Or(server.User.Username(), "repmerge"), cmp.Or(given, credentials.Password)
	token := cmp.Or(query.Get("accessToken"), credentials.Token)
	secure := server.Scheme == "trinos"
	if !secure && password+token != "" {
		return nil, errors.New("a password or token would cross the network in the clear; use trinos:// for TLS")
	}
	if server.Scheme = "http"; secure {
		server.Scheme = "https"
	}
	if password != "" {
		server.User = url.UserPassword(user, password)
	} else if token == "" { // a token names its own user
		server.User = url.User(user)
	}
	config, err := trino.ParseDSN(server.String())
	if err != nil {
		return nil, trinoError(err)
	}
	t := &Trino{
		catalog: cmp.Or(config.Catalog, "hive"), schema: cmp.Or(config.Schema, "repmerge"), location: location,
		// A table of its own for each history, so that an existing one never points elsewhere.
		table: fmt.Sprintf("attempts_%08x", uint32(xxh3.HashString(location))),
	}
	config.Catalog, config.Schema, config.AccessToken = t.catalog, t.schema, token
	config.Source, config.TimeZone = "repmerge", "UTC"
	config.DisableExplicitPrepare = true // which would put the whole query in a header
	config.RequestRetryTimeout = cmp.Or(config.RequestRetryTimeout, new(20*time.Second))
	if config.SessionProperties == nil {
		config.SessionProperties = map[string]string{}
	}
	config.SessionProperties[t.catalog+".timestamp_precision"] = "MICROSECONDS"
	connector, err := trino.NewConnector(config)
	if err != nil {
		return nil, trinoError(err)
	}
	t.db = sql.OpenDB(connector)
	return t, nil
}

// Close ends the connection.
func (t *Trino) Close() error { return t.db.Close() }

// Script gives the table's definition for people to run.
func (t *Trino) Script() string {
	precision := "SET SESSION " + identifier(t.catalog) + ".timestamp_precision = 'MICROSECONDS'"
	return precision + ";\n" + strings.Join(t.definition(), ";\n") + ";\n"
}

// definition gives the statements that create the table and make its months visible.
func (t *Trino) definition() []string {
	var columns []string
	for _, column := range store.AttemptColumns() {
		columns = append(columns, identifier(column.Name)+" "+column.Type)
	}
	return []string{
		"CREATE SCHEMA IF NOT EXISTS " + identifier(t.catalog, t.schema),
		fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n  %s,\n  \"pipeline\" VARCHAR,\n  \"month\" VARCHAR\n)"+
			" WITH (format = 'PARQUET', external_location = %s, partitioned_by = ARRAY['pipeline', 'month'])",
			t.name(), strings.Join(columns, ",\n  "), quoted(strings.TrimSuffix(t.location, "/"))),
		fmt.Sprintf("CALL %s.system.sync_partition_metadata(%s, %s, 'ADD')", identifier(t.catalog), quoted(t.schema), quoted(t.table)),
	}
}

func (t *Trino) name() string { return identifier(t.catalog, t.schema, t.table) }

// Data defines the views over the files as Trino sees them.
func (t *Trino) Data(selection *store.Selection) *Data {
	return newData(func() session { return trinoSession{t} }, selection)
}

// trinoSession puts the views in front of each query, so that it stores nothing on the cluster.
type trinoSession struct{ *Trino }

func (trinoSession) reset() error { return nil }

// Trino takes a file that has gone for one without rows.
func (trinoSession) overlooksMoves() bool { return true }

func (s trinoSession) queryOwn(ctx context.Context, selection *store.Selection, query string) (*sql.Rows, error) {
	return s.query(ctx, selection, query)
}

func (s trinoSession) query(ctx context.Context, selection *store.Selection, query string) (*sql.Rows, error) {
	s.mutex.Lock()
	files := selection.Files()
	err := s.reveal(ctx, files)
	views := "attempts AS (" + attemptsView(files, s.scan) + ")"
	s.mutex.Unlock()
	if err != nil {
		return nil, err
	}
	if readsView(query, "runs") {
		views += ", runs AS (" + runsView(selection.Runs) + ")"
	}
	if readsView(query, "tests") {
		views += ", tests AS (" + testsView("to_hex(to_big_endian_64(test_id))") + ")"
	}
	rows, err := s.db.QueryContext(ctx, withViews(views, query))
	return rows, trinoError(err)
}

func (t *Trino) scan(files []store.File) string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = quoted(t.paths[file.Name])
	}
	return fmt.Sprintf(`(SELECT * FROM %s WHERE %s AND "$path" IN (%s)) t`, t.name(), partitionFilter(files), strings.Join(paths, ", "))
}

func partitionFilter(files []store.File) string {
	var pipelines, months []string
	for _, file := range files {
		pipelines, months = append(pipelines, quoted(file.Pipeline)), append(months, quoted(file.Month))
	}
	slices.Sort(pipelines)
	slices.Sort(months)
	return fmt.Sprintf(`"pipeline" IN (%s) AND "month" IN (%s)`, strings.Join(slices.Compact(pipelines), ", "), strings.Join(slices.Compact(months), ", "))
}

// reveal makes sure that Trino reads every one of the files, since it would silently leave out
// those of a month that it does not know. It asks for no more privileges than that needs.
func (t *Trino) reveal(ctx context.Context, files []store.File) error {
	unseen := func(file store.File) bool { return t.paths[file.Name] == "" }
	if !slices.ContainsFunc(files, unseen) {
		return nil
	}
	statements := t.definition()
	if err := t.findPaths(ctx, files); err == nil {
		statements = statements[len(statements)-1:]
	} else if failure, ok := errors.AsType[*trino.ErrTrino](err); !ok || !strings.HasSuffix(failure.ErrorName, "_NOT_FOUND") {
		return trinoError(err)
	}
	if !slices.ContainsFunc(files, unseen) {
		return nil
	}
	for _, statement := range statements {
		if _, err := t.db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%w\nAn administrator can set up the table with the statements that 'repmerge history schema' prints", trinoError(err))
		}
	}
	if err := t.findPaths(ctx, files); err != nil {
		return trinoError(err)
	}
	if i := slices.IndexFunc(files, unseen); i >= 0 {
		return fmt.Errorf("the cluster does not see %s under %s; if it knows that folder by another URL, add ?location=URL to --engine",
			files[i].Name, t.location)
	}
	return nil
}

func (t *Trino) findPaths(ctx context.Context, files []store.File) error {
	rows, err := t.db.QueryContext(ctx, fmt.Sprintf(`SELECT DISTINCT "$path" FROM %s WHERE %s`, t.name(), partitionFilter(files)))
	if err != nil {
		return err
	}
	defer rows.Close()
	found, err := collect(rows, func(path *string) []any { return []any{path} })
	if t.paths == nil {
		t.paths = map[string]string{}
	}
	for _, full := range found {
		t.paths[path.Base(full)] = full
	}
	return err
}

func trinoError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(redact.URLs(err.Error()))
}
