package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/render/health"
	"github.com/repmerge/repmerge/render/page"
	"github.com/repmerge/repmerge/result"
)

func init() { commands = append(commands, newFlakesCommand) }

func newFlakesCommand() *cobra.Command {
	var source flakeSource
	var output outputFlags
	var all bool
	cmd := &cobra.Command{
		Use:   "flakes [PATH...]",
		Short: "Find flaky and broken tests, with the evidence",
		Long: `Judge each test as stable, flaky or broken, from its first attempts in the latest runs of a history.
Outages and real breakage do not count as flakes. Where the data supports it, name where to look
for the cause, and the steps at which flakes fail.

Given paths instead of a history, judge one run, such as one that repeats each test.`,
		Example: `  repmerge flakes --history history/
  repmerge flakes --history history/ --format html -o flakes.html
  repmerge flakes repeat-each-results/`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			_, report, err := source.assess(cmd, paths, true)
			if err != nil {
				return err
			}
			return output.write(cmd, func(w io.Writer) error {
				switch output.format {
				case "json":
					return health.WriteJSON(w, report)
				case "csv":
					return health.Records(report.Tests).WriteCSV(w)
				case "markdown":
					return health.Flakes(report, all).WriteMarkdown(w)
				case "html":
					return page.WriteDashboard(w, report)
				}
				return health.Flakes(report, all).WriteAligned(w)
			})
		},
	}
	source.register(cmd)
	output.register(cmd, "table", "json", "csv", "markdown", "html")
	cmd.Flags().BoolVar(&all, "all", false, "list stable tests too, as JSON and CSV always do")
	return cmd
}

// flakeSource is the runs to judge.
type flakeSource struct {
	run     runFlags
	history historyFlags
}

func (s *flakeSource) register(cmd *cobra.Command) {
	s.run.register(cmd)
	s.history.register(cmd)
	for _, name := range []string{"run-id", "commit", "branch", "time"} { // they describe one run, and select none
		cmd.Flags().Lookup(name).Hidden = true
	}
	cmd.Flags().Lookup("default-branch").Usage = "the default branch's `name` (default: as recorded with the runs) [$REPMERGE_DEFAULT_BRANCH]"
}

func (s *flakeSource) assess(cmd *cobra.Command, paths []string, causes bool) (info result.RunInfo, report *result.Health, err error) {
	if info, err = s.run.resolve(cmd.Context()); err != nil {
		return info, nil, err
	}
	data, err := s.history.open(cmd, paths)
	if err != nil {
		return info, nil, err
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	// The checkout that this runs in may not be the history's, so only the flag overrides the record.
	options := analytics.FlakeOptions{DefaultBranch: s.run.given.DefaultBranch, Standalone: len(paths) > 0, Causes: causes}
	report, err = analytics.Flakes(cmd.Context(), data, options)
	return info, report, err
}
