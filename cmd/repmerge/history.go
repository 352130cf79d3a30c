package main

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/render/text"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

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
		RunE: func(cmd *cobra.Command, _ []string) error {
			engine := analytics.Open()
			defer engine.Close()
			history, pipelines, err := place.existing(cmd.Context())
			if err != nil {
				return err
			}
			defer history.Close()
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
			return out.write(cmd, func(w io.Writer) error { return writeRuns(w, runs, out.format) })
		},
	}
	place.register(cmd)
	cmd.Flags().Uint32Var(&window, "window", 0, "list only so many of each suite's newest `runs`")
	out.register(cmd, "table", "json", "csv", "markdown")
	return cmd
}

func writeRuns(w io.Writer, runs []store.Run, format string) error {
	type listed struct {
		ID       string           `json:"run_id"`
		Suite    string           `json:"suite"`
		Commit   string           `json:"commit"`
		Branch   string           `json:"branch"`
		Time     time.Time        `json:"time"`
		Verdict  result.Verdict   `json:"verdict"`
		Tests    int              `json:"tests"`
		Attempts int              `json:"attempts"`
		Problems []result.Problem `json:"problems,omitempty"`
	}
	list := make([]listed, len(runs))
	table := text.Table{Header: []string{"run_id", "suite", "commit", "branch", "time", "verdict", "tests", "attempts"}}
	for i, run := range runs {
		info := run.Info
		list[i] = listed{info.ID, store.PipelineOf(info.Suite), info.Commit, info.Branch, info.Time, run.Verdict, run.Tests, run.Attempts, run.Problems}
		if info.Suite != "" {
			list[i].Suite = info.Suite
		}
		if format != "csv" {
			info.Commit = fmt.Sprintf("%.12s", info.Commit)
		}
		table.Add(info.ID, list[i].Suite, info.Commit, info.Branch, info.Time.Format(time.RFC3339),
			string(run.Verdict), strconv.Itoa(run.Tests), strconv.Itoa(run.Attempts))
	}
	if format == "json" {
		return text.WriteJSON(w, map[string]any{"runs": list})
	}
	return writeTable(w, &table, format)
}

func newHistoryCompactCommand() *cobra.Command {
	var place historyPlace
	cmd := &cobra.Command{
		Use:   "compact",
		Short: "Join each month's files into few, small ones",
		Long: `Join each month's files into few, small ones. It changes no answer, and is safe to run, and to
interrupt, while other jobs read, write or compact.`,
		Example: "  repmerge history compact --history history/",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			engine := analytics.Open()
			defer engine.Close()
			history, pipelines, err := place.existing(cmd.Context())
			if err != nil {
				return err
			}
			defer history.Close()
			done, err := history.Compact(cmd.Context(), engine, pipelines)
			if done.Written > 0 {
				say(cmd, "compacted %s of attempts into %s", text.Count(done.Read, "file"), text.Number(done.Written))
			} else if err == nil {
				say(cmd, "%s is already compact", history)
			}
			return err
		},
	}
	place.register(cmd)
	return cmd
}

func newHistorySchemaCommand() *cobra.Command {
	var place historyPlace
	var address string
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Print the SQL that sets up a history's table in Trino",
		Long: `Print the SQL that sets up a history's table in Trino, without contacting the cluster.
--engine runs these statements itself where it is allowed to.`,
		Example: "  repmerge history schema --history history/ --engine trino://trino.example.com:8080/hive/repmerge",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			history, err := place.create(cmd.Context())
			if err != nil {
				return err
			}
			defer history.Close()
			if !onTrino(address) {
				address = "trinos://localhost" // for the default catalog and schema
			}
			cluster, err := openTrino(address, history)
			if err != nil {
				return err
			}
			defer cluster.Close()
			_, err = io.WriteString(cmd.OutOrStdout(), cluster.Script())
			return err
		},
	}
	place.register(cmd)
	registerEngine(cmd, &address)
	return cmd
}
