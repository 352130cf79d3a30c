package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store/runlist"
)

type importFlags struct {
	history       historyPlace
	inputs        inputFlags
	defaultBranch string
}

func newHistoryImportCommand() *cobra.Command {
	f := importFlags{inputs: inputFlags{quiet: true}}
	cmd := &cobra.Command{
		Use:   "import RUNS.tsv",
		Short: "Record many past runs from a table",
		Long: `Record many past runs from a table, which may be tab-separated or CSV. Its header names the
columns dir, run_id, commit, branch and time.

dir is the folder, file or archive of the run's results, relative to the table. A time without a
zone is UTC, and an empty one is the results' start. An import that stopped can simply be repeated.`,
		Example: "  repmerge history import runs.tsv --history history/",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.execute(cmd, args[0]) },
	}
	f.inputs.register(cmd)
	f.history.register(cmd)
	cmd.Flags().StringVar(&f.defaultBranch, "default-branch", "", "the default branch's `name`, to record with each run")
	fromEnvironment(cmd.Flags(), "default-branch")
	return cmd
}

func (f *importFlags) execute(cmd *cobra.Command, table string) error {
	entries, err := readRunList(table)
	if err != nil {
		return err
	}
	history, err := f.history.create(cmd.Context())
	if err != nil {
		return err
	}
	defer history.Close()
	engine := analytics.Open()
	defer engine.Close()

	// Runs are stored in order, so that an execution counts for the first that has it. The next is
	// parsed meanwhile.
	load := func(entry runlist.Entry) func() (*result.Run, error) {
		return parallel.Start(func() (*result.Run, error) {
			return loadForHistory(cmd, &f.inputs, []string{entry.Dir}, result.RunInfo{ID: entry.ID, Commit: entry.Commit,
				Branch: entry.Branch, Time: entry.Time, DefaultBranch: f.defaultBranch, Suite: f.history.suite.Value.String()})
		})
	}
	var fresh, known int
	next := load(entries[0])
	for i, entry := range entries {
		run, err := next()
		if i+1 < len(entries) {
			next = load(entries[i+1])
		}
		if err == nil {
			for _, problem := range run.Problems {
				say(cmd, "warning: %s:%d: %s", table, entry.Line, problem.Message)
			}
			added, failure := history.Add(cmd.Context(), engine, run)
			fresh, known, err = fresh+added.New, known+added.Known, failure
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w\n%d of %d runs are stored; the same command adds the rest", table, entry.Line, err, i, len(entries))
		}
	}
	say(cmd, "imported %s into %s: %s, and %s that it already held",
		text.Count(len(entries), "run"), history, text.Count(fresh, "new attempt"), text.Number(known))
	return nil
}

// readRunList checks the whole table before anything is stored, and gives its runs oldest first.
func readRunList(table string) ([]runlist.Entry, error) {
	content, err := textfile.Read(table)
	if err != nil {
		return nil, err
	}
	entries, err := runlist.Parse(table, content)
	if err != nil {
		return nil, err
	}
	for i := range entries {
		entry := &entries[i]
		if !filepath.IsAbs(entry.Dir) {
			entry.Dir = filepath.Join(filepath.Dir(table), entry.Dir)
		}
		if _, err := os.Stat(entry.Dir); errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("%s:%d: %s does not exist; dir is relative to the table's folder", table, entry.Line, entry.Dir)
		}
	}
	slices.SortStableFunc(entries, func(a, b runlist.Entry) int { return a.Time.Compare(b.Time) })
	return entries, nil
}
