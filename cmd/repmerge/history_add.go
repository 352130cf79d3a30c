package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/merge"
	"github.com/repmerge/repmerge/result"
)

type addFlags struct {
	history historyPlace
	inputs  inputFlags
	verdict verdictFlags
	run     runFlags
}

func newHistoryAddCommand() *cobra.Command {
	var a addFlags
	cmd := &cobra.Command{
		Use:   "add PATH...",
		Short: "Record a run's results, without writing a report",
		Long: `Record a run's results, without writing a report. It exits 0 whatever the run's verdict.

Only attempts that the history lacks are added, so it is safe to repeat, to call for each shard
with the same run id and commit, and to call again after a re-run.`,
		Example: `  repmerge history add shards/ --history history/
  repmerge history add shard-2/ --history 's3://ci-history/shop?region=eu-west-1' --run-id 4711 --suite e2e`,
		RunE: a.execute,
	}
	a.inputs.register(cmd)
	a.verdict.register(cmd)
	a.run.register(cmd)
	a.history.register(cmd)
	return cmd
}

func (a *addFlags) execute(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	policy, err := a.verdict.policy()
	if err != nil {
		return err
	}
	info, err := a.run.resolve(ctx)
	if err != nil {
		return err
	}
	history, err := a.history.create(ctx)
	if err != nil {
		return err
	}
	defer history.Close()
	if info.Fork {
		say(cmd, forkNotRecorded)
		return nil
	}
	engine := analytics.Open()
	defer engine.Close()
	run, err := loadForHistory(cmd, &a.inputs, paths, info)
	if err != nil {
		return err
	}
	merge.Judge(run, policy)
	warnOfProblems(cmd, run)
	added, err := history.Add(ctx, engine, run)
	if err != nil {
		return fmt.Errorf("run %s was not stored: %w", added.Run.Info.ID, err)
	}
	say(cmd, "%s", describeAdded(added, history))
	return nil
}

// loadForHistory merges results without their logs, which a history never keeps. Paths that hold
// no results at all are a slip, not a run.
func loadForHistory(cmd *cobra.Command, inputs *inputFlags, paths []string, info result.RunInfo) (*result.Run, error) {
	run, release, err := inputs.load(cmd, paths)
	if err != nil {
		return nil, err
	}
	release()
	absent := func(p result.Problem) bool { return p.Kind == result.MissingPath || p.Kind == result.UnknownFormat }
	if i := slices.IndexFunc(run.Problems, absent); i >= 0 && len(run.Tests) == 0 {
		return nil, fmt.Errorf("%s. %s", run.Problems[i].Message, run.Problems[i].Remedy)
	}
	place(run, namedByTime(info))
	return run, nil
}

func warnOfProblems(cmd *cobra.Command, run *result.Run) {
	for _, problem := range run.Problems {
		say(cmd, "warning: %s", problem.Message)
	}
}
