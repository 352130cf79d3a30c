package main

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/render/listing"
)

func init() { commands = append(commands, newQueryCommand) }

func newQueryCommand() *cobra.Command {
	source := historyFlags{whole: true}
	var out outputFlags
	cmd := &cobra.Command{
		Use:   "query SQL [PATH...]",
		Short: "Run SQL over a history, a report or a run's results",
		Long: `Run SQL over a history, a report or a run's results. Give - to read the SQL from standard input.

The views are:
  attempts  one row for each attempt of each test
  tests     one row for each test in each run, with its outcome and seconds
  runs      one row for each run, with its verdict; join it by run_key

'DESCRIBE attempts' lists the columns of a view.`,
		Example: `  repmerge query "SELECT name, seconds FROM tests ORDER BY seconds DESC LIMIT 10" report/
  repmerge query "SELECT machine, count(*) FROM attempts WHERE status = 'failed' GROUP BY machine" --history history/
  repmerge query - --history history/ --format csv < slowest.sql`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			query := args[0]
			if query == "-" {
				content, err := textfile.Decode(cmd.InOrStdin())
				if err != nil {
					return err
				}
				query = string(content)
			}
			if strings.TrimSpace(query) == "" {
				return errors.New("the query is empty; try 'DESCRIBE attempts'")
			}
			data, err := source.open(cmd, args[1:])
			if err != nil {
				return err
			}
			defer data.Close()
			answer, err := data.Query(cmd.Context(), query)
			if err != nil {
				return err
			}
			return out.write(cmd, func(w io.Writer) error { return listing.Answer(w, answer, out.format) })
		},
	}
	source.register(cmd)
	out.register(cmd, "table", "csv", "json", "markdown")
	return cmd
}
