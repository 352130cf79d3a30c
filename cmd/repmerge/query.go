package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/render/text"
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
			return out.write(cmd, func(w io.Writer) error { return writeAnswer(w, answer, out.format) })
		},
	}
	source.register(cmd)
	out.register(cmd, "table", "csv", "json", "markdown")
	return cmd
}

func writeAnswer(w io.Writer, answer analytics.Answer, format string) error {
	if format == "json" {
		return writeAnswerJSON(w, answer)
	}
	table := text.Table{Header: answer.Columns}
	for _, row := range answer.Rows {
		cells := make([]string, len(row))
		for i, value := range row {
			switch value := value.(type) {
			case nil:
			case string:
				cells[i] = value
			default:
				encoded, err := json.Marshal(value)
				if err != nil {
					return err
				}
				cells[i] = string(encoded)
			}
		}
		table.Add(cells...)
	}
	return writeTable(w, &table, format)
}

func writeTable(w io.Writer, table *text.Table, format string) error {
	switch format {
	case "csv":
		return table.WriteCSV(w)
	case "markdown":
		return table.WriteMarkdown(w)
	}
	return table.WriteAligned(w)
}

// writeAnswerJSON writes each row as an object whose keys keep the order of the columns.
func writeAnswerJSON(w io.Writer, answer analytics.Answer) error {
	keys, uses := make([][]byte, len(answer.Columns)), map[string]int{}
	for i, name := range answer.Columns {
		if uses[name]++; uses[name] > 1 { // a repeated key would hide a column
			name += "_" + strconv.Itoa(uses[name])
		}
		keys[i], _ = json.Marshal(name)
	}
	out := bufio.NewWriter(w)
	fmt.Fprint(out, `{"rows": [`)
	for i, row := range answer.Rows {
		members := make([]string, len(row))
		for j, value := range row {
			encoded, err := json.Marshal(value)
			if err != nil {
				return err
			}
			members[j] = string(keys[j]) + ": " + string(encoded)
		}
		fmt.Fprintf(out, "%s\n  {%s}", strings.Repeat(",", min(i, 1)), strings.Join(members, ", "))
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}
