package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/render/reportdir"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// historyFlags choose the runs that a command analyses: a window of a history, a report, or results.
type historyFlags struct {
	historyPlace
	// window, if set before register, is the default of --window.
	window uint
	// whole makes the default every run of every pipeline.
	whole  bool
	engine string
	inputs inputFlags
}

func (h *historyFlags) register(cmd *cobra.Command) {
	h.historyPlace.register(cmd)
	if !h.whole {
		h.window = cmp.Or(h.window, store.DefaultWindow)
	}
	cmd.Flags().UintVar(&h.window, "window", h.window, "read so many of the history's newest `runs`, or all if 0")
	registerEngine(cmd, &h.engine)
	h.inputs.register(cmd)
}

func registerEngine(cmd *cobra.Command, engine *string) {
	cmd.Flags().StringVar(engine, "engine", "duckdb", "what runs the SQL over a history: duckdb, or a `URL` like trino://user@host:8080/hive/repmerge")
	fromEnvironment(cmd.Flags(), "engine")
}

// open gives the runs as SQL views. Paths take the place of a history that only the environment names.
func (h *historyFlags) open(cmd *cobra.Command, paths []string) (*analytics.Data, error) {
	switch {
	case len(paths) == 0 && h.location == "":
		return nil, errors.New("name a history with --history, or give the path of a report or of a run's results")
	case len(paths) == 0:
		return h.openHistory(cmd)
	case h.location != os.Getenv("REPMERGE_HISTORY") && h.location != "":
		return nil, errors.New("give either --history or paths; 'repmerge history add' puts results into a history")
	case onTrino(h.engine) && h.engine != os.Getenv("REPMERGE_ENGINE"):
		return nil, errors.New("--engine needs a --history, since the cluster cannot read this machine's files")
	}
	return h.openPaths(cmd, paths)
}

func onTrino(engine string) bool { return !strings.EqualFold(engine, "duckdb") }

func (h *historyFlags) openHistory(cmd *cobra.Command) (data *analytics.Data, err error) {
	var engine interface {
		io.Closer
		Data(*store.Selection) *analytics.Data
	}
	if !onTrino(h.engine) {
		engine = analytics.Open()
	}
	history, pipelines, err := h.existing(cmd.Context())
	if err != nil {
		return nil, err
	}
	if !h.whole && len(pipelines) > 1 { // statistics never mix pipelines
		if !slices.Contains(pipelines, store.DefaultPipeline) {
			err = fmt.Errorf("%s holds the suites %s; choose one with --suite", history, strings.Join(pipelines, ", "))
		}
		pipelines = []string{store.DefaultPipeline}
	}
	var selection *store.Selection
	if err == nil {
		selection, err = history.Select(cmd.Context(), store.Window{Pipelines: pipelines, Runs: int(min(h.window, 1<<30))})
	}
	if err == nil && onTrino(h.engine) {
		engine, err = openTrino(h.engine, history)
	}
	if err != nil {
		return nil, errors.Join(err, history.Close())
	}
	data = engine.Data(selection)
	data.OnClose(engine.Close)
	data.OnClose(history.Close)
	return data, nil
}

func openTrino(address string, history *store.History) (*analytics.Trino, error) {
	location, err := history.AttemptsLocation()
	if err != nil {
		return nil, err
	}
	return analytics.OpenTrino(address, location, analytics.Credentials{
		Password: os.Getenv("REPMERGE_TRINO_PASSWORD"), Token: os.Getenv("REPMERGE_TRINO_TOKEN"),
	})
}

func (h *historyFlags) openPaths(cmd *cobra.Command, paths []string) (*analytics.Data, error) {
	if len(paths) == 1 && reportdir.Unfinished(paths[0]) {
		return nil, fmt.Errorf("the last merge into %s did not finish, so its files may be an earlier run's; merge again", paths[0])
	}
	engine := analytics.Open()
	release := func() error { return nil }
	path, found := storedRun(paths)
	if !found {
		scratch, err := os.MkdirTemp("", "repmerge-")
		if err != nil {
			return nil, err
		}
		path, release = filepath.Join(scratch, reportdir.Parquet), func() error { return os.RemoveAll(scratch) }
		if err := h.storeRun(cmd, paths, path); err != nil {
			return nil, errors.Join(err, release())
		}
	}
	selection, err := store.OpenRun(path)
	if err != nil {
		return nil, errors.Join(err, release())
	}
	data := engine.Data(selection)
	data.OnClose(engine.Close)
	data.OnClose(release)
	return data, nil
}

// storedRun finds the Parquet file of a report.
func storedRun(paths []string) (path string, found bool) {
	if path = paths[0]; !strings.HasSuffix(path, ".parquet") {
		path = filepath.Join(path, reportdir.Parquet)
	}
	_, err := os.Stat(path)
	return path, err == nil && len(paths) == 1
}

func (h *historyFlags) storeRun(cmd *cobra.Command, paths []string, path string) error {
	run, err := loadForHistory(cmd, &h.inputs, paths, result.RunInfo{})
	if err != nil {
		return err
	}
	warnOfProblems(cmd, run)
	return textfile.Replace(path, func(w io.Writer) error { return store.WriteRun(w, run) })
}
