package main

import "github.com/spf13/cobra"

func init() { commands = append(commands, newHistoryCommand) }

func newHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Record runs, and look after their history",
		Long: `A history is a folder or a bucket of Parquet files that never change. Any number of jobs may
write to it at once, and copying two histories into one folder merges them.`,
		Example: `  repmerge history add shards/ --history history/
  repmerge history list --history history/`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newHistoryAddCommand(), newHistoryImportCommand(), newHistoryPullCommand(), newHistoryPushCommand(), newHistoryListCommand(),
		newHistoryCompactCommand(), newHistoryPruneCommand(), newHistorySchemaCommand())
	return cmd
}
