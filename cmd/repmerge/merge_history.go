package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/render/text"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

const forkNotRecorded = "the run was not recorded, because its code comes from a fork"

// mergeHistory is what --history adds to a merge: the runs before this one, and its recording.
type mergeHistory struct {
	historyPlace
	readOnly bool
	open     func() (*store.History, error)
}

// register comes after that of runFlags.
func (m *mergeHistory) register(cmd *cobra.Command) {
	m.historyPlace.register(cmd)
	cmd.Flags().BoolVar(&m.readOnly, "no-record", false, "compare with the history, but do not add this run to it")
	fromEnvironment(cmd.Flags(), "no-record")
}

// start begins to read the history while the results are still being parsed. Call what it returns
// once the history is no longer needed.
func (m *mergeHistory) start(ctx context.Context) (release func()) {
	if m.location == "" {
		return func() {}
	}
	m.open = inBackground(func() (*store.History, error) {
		history, err := m.create(ctx)
		if err == nil {
			// The history remembers the records that this reads, and past meets any error again.
			_, _ = history.Select(ctx, m.window(0))
		}
		return history, err
	})
	return func() {
		if history, err := m.open(); err == nil {
			_ = history.Close() // an untrimmed cache must not change a verdict
		}
	}
}

func (m *mergeHistory) window(except result.Hash) store.Window {
	return store.Window{Pipelines: []string{store.PipelineOf(m.suite.Value.String())}, Runs: store.DefaultWindow, Except: except}
}

// past gives the newest runs other than this one, or nil without --history.
func (m *mergeHistory) past(ctx context.Context, engine *analytics.Engine, run *result.Run) (*analytics.Data, error) {
	if m.open == nil {
		return nil, nil
	}
	history, err := m.open()
	if err != nil {
		return nil, err
	}
	selection, err := history.Select(ctx, m.window(store.KeyOf(run)))
	if err != nil {
		return nil, err
	}
	return engine.Data(selection), nil
}

// record stores a judged run, and gives a line for people, which is empty without --history.
func (m *mergeHistory) record(ctx context.Context, engine *analytics.Engine, run *result.Run) (string, error) {
	switch {
	case m.open == nil || m.readOnly:
		return "", nil
	case run.Info.Fork:
		return forkNotRecorded, nil
	}
	history, err := m.open()
	var added store.Added
	if err == nil {
		added, err = history.Add(ctx, engine, run)
	}
	if err != nil {
		return "", fmt.Errorf("the run and its %s were not stored in the history: %w\nAdd them later with 'repmerge history add' and the same paths",
			text.Count(len(run.Tests), "test"), err)
	}
	return describeAdded(added, history), nil
}

func describeAdded(added store.Added, history *store.History) string {
	id := added.Run.Info.ID
	switch {
	case added.Known == 0:
		return fmt.Sprintf("recorded run %s in %s: %s", id, history, text.Count(added.New, "attempt"))
	case added.New == 0:
		return fmt.Sprintf("run %s adds nothing new: %s already holds its %s", id, history, text.Count(added.Known, "attempt"))
	}
	return fmt.Sprintf("recorded run %s in %s: %s, and %s that it already held", id, history, text.Count(added.New, "new attempt"), text.Number(added.Known))
}
