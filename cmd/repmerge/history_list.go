package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/render/listing"
	"github.com/repmerge/repmerge/store"
)

func newHistoryListCommand() *cobra.Command {
	var place historyPlace
	var window uint32
	var out outputFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the recorded runs, oldest first",
		Example: `  repmerge history list --history history/
  repmerge history list --history history/ --suite e2e --window 20 --format json`,
		Args: cobra.NoArgs,
		RunE: place.with(func(cmd *cobra.Command, history *store.History, pipelines []string, engine *analytics.Engine) error {
			selection, err := history.Select(cmd.Context(), store.Window{Pipelines: pipelines, Runs: int(window)})
			if err != nil {
				return err
			}
			data := engine.Data(selection)
			defer data.Close()
			runs, err := data.CountedRuns(cmd.Context())
			if err != nil {
				return err
			}
			return out.write(cmd, func(w io.Writer) error { return listing.Runs(w, runs, out.format) })
		}),
	}
	place.register(cmd)
	cmd.Flags().Uint32Var(&window, "window", 0, "list only so many of each suite's newest `runs`")
	out.register(cmd, "table", "json", "csv", "markdown")
	return cmd
}
