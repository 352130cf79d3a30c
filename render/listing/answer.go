// Package listing writes rows of a history: its runs, or the answer to a query.
package listing

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/text"
)

// Answer writes the result of a query as json, csv, markdown or an aligned table. It uses up the rows.
func Answer(w io.Writer, answer analytics.Answer, format string) error {
	if format == "json" {
		return writeAnswerJSON(w, answer)
	}
	table := text.Table{Header: answer.Columns}
	for n, row := range answer.Rows {
		cells := make([]string, len(row))
		for i, value := range row {
			switch value := value.(type) {
			case nil:
			case string:
				cells[i] = value
			case int64:
				cells[i] = strconv.FormatInt(value, 10)
			case int32:
				cells[i] = strconv.Itoa(int(value))
			case bool:
				cells[i] = strconv.FormatBool(value)
			default:
				encoded, err := json.Marshal(value)
				if err != nil {
					return err
				}
				cells[i] = string(encoded)
			}
		}
		table.Add(cells...)
		answer.Rows[n] = nil
	}
	return table.Write(w, format)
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
