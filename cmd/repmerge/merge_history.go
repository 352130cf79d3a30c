package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

const forkNotRecorded = "the run was not recorded, because its code comes from a fork"

// mergeHistory is what --history adds to a merge: the runs before this one, and its recording.
type mergeHistory struct {
	historyPlace
	readOnly bool
	open     func() (*store.History, error)
	// unread is why the merge had to do without the past.
	unread error
}

// register comes after that of runFlags.
func (m *mergeHistory) register(cmd *cobra.Command) {
	m.historyPlace.register(cmd)
	cmd.Flags().BoolVar(&m.readOnly, "no-record", false, "compare with the history, but do not add this run to it")
	fromEnvironment(cmd.Flags(), "no-record")
}

// engine starts DuckDB while the results are read, if it is sure to be needed.
func (m *mergeHistory) engine() *analytics.Engine {
	if m.location == "" {
		return analytics.OnDemand()
	}
	return analytics.Open()
}

// start begins to read the history while the results are still being parsed. Call what it returns
// once the history is no longer needed.
func (m *mergeHistory) start(ctx context.Context) (release func()) {
	if m.location == "" {
		return func() {}
	}
	m.open = parallel.Start(func() (*store.History, error) {
		history, err := m.create(ctx)
		if err == nil {
			history.Prefetch(ctx, m.window(0))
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

// recall gives apply the newest runs other than this one, or nil without --history. A history that
// cannot be read costs the comparison, but not the report.
func (m *mergeHistory) recall(ctx context.Context, engine *analytics.Engine, run *result.Run,
	apply func(past *analytics.Data) (excused map[*result.Test]bool, err error),
) (map[*result.Test]bool, error) {
	if m.open == nil {
		return apply(nil)
	}
	history, err := m.open()
	var selection *store.Selection
	if err == nil {
		selection, err = history.Select(ctx, m.window(store.KeyOf(run)))
	}
	if err == nil {
		past := engine.Data(selection)
		defer past.Close()
		var excused map[*result.Test]bool
		if excused, err = apply(past); err == nil {
			return excused, nil
		}
	}
	m.unread, run.Changes = err, nil
	excused, err := apply(nil)
	const note = "the history could not be read, so this run is not compared with it"
	if len(excused) == 0 {
		run.Notes = append(run.Notes, note)
	} else {
		run.Problems = append(run.Problems, result.Problem{Kind: "unread-history",
			Message: note + ", and its quarantined failures may be those of broken tests", Remedy: "Merge again once the history can be read."})
	}
	return excused, err
}

// conclude says what became of the run in the history. Trouble there turns exit code 0 into 2, and
// leaves any other as the verdict set it.
func (m *mergeHistory) conclude(cmd *cobra.Command, recorded func() (string, error), verdict error) error {
	line, err := recorded()
	if line != "" {
		say(cmd, "%s", line)
	}
	if m.unread != nil {
		say(cmd, "the run was not compared with the history: %v", m.unread)
	}
	if err != nil {
		say(cmd, "%v", err)
	}
	if verdict == nil && (err != nil || m.unread != nil) {
		return exitError
	}
	return verdict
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
		return "", fmt.Errorf("the run and its %s were not stored in the history: %w; add them later with 'repmerge history add' and the same paths",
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
