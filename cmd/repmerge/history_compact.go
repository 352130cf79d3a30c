package main

import (
	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/store"
)

func newHistoryCompactCommand() *cobra.Command {
	var place historyPlace
	cmd := &cobra.Command{
		Use:   "compact",
		Short: "Join each month's files into few, small ones",
		Long: `Join each month's files into few, small ones. It changes no answer, and is safe to run, and to
interrupt, while other jobs read, write or compact.`,
		Example: "  repmerge history compact --history history/",
		Args:    cobra.NoArgs,
		RunE: place.with(func(cmd *cobra.Command, history *store.History, pipelines []string, engine *analytics.Engine) error {
			done, err := history.Compact(cmd.Context(), engine, pipelines)
			if done.Written > 0 {
				say(cmd, "compacted %s of attempts into %s", text.Count(done.Read, "file"), text.Number(done.Written))
			} else if err == nil {
				say(cmd, "%s is already compact", history)
			}
			return err
		}),
	}
	place.register(cmd)
	return cmd
}
