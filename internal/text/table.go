package text

import (
	"bufio"
	"encoding/csv"
	"io"
	"iter"
	"strconv"
	"strings"
	"text/tabwriter"
)

// Table is rows of raw text. Each writer escapes them for its own format.
type Table struct {
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Write writes csv, markdown, or else columns for a terminal.
func (t *Table) Write(w io.Writer, format string) error {
	switch format {
	case "csv":
		return t.WriteCSV(w)
	case "markdown":
		return t.WriteMarkdown(w)
	}
	return t.WriteAligned(w)
}

// WriteAligned writes columns for a terminal.
func (t *Table) WriteAligned(w io.Writer) error {
	buffered := bufio.NewWriter(w)
	columns := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for _, row := range t.escaped(Line) {
		line := strings.Join(row, "\t")
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", ": :", 1) // GitHub Actions would run it as a command
		}
		if _, err := io.WriteString(columns, line+"\n"); err != nil {
			return err
		}
	}
	if err := columns.Flush(); err != nil {
		return err
	}
	return buffered.Flush()
}

// WriteMarkdown writes a GitHub-flavoured table.
func (t *Table) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	for i, row := range t.escaped(Markdown) {
		out.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			out.WriteString("|" + strings.Repeat(" --- |", len(row)) + "\n")
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteCSV writes the table so that no cell can start a spreadsheet formula.
func (t *Table) WriteCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	for _, row := range t.escaped(defuse) {
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func defuse(cell string) string {
	cell = Plain(cell)
	if start := strings.TrimSpace(cell); start == "" || !strings.ContainsRune("=+-@", rune(start[0])) {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err == nil && strings.Trim(cell, "0123456789.eE+-") == "" { // not -Inf
		return cell
	}
	return "'" + cell
}

// escaped yields the header and then each row, in a list that it reuses.
func (t *Table) escaped(escape func(string) string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var cells []string
		for i, row := range append([][]string{t.Header}, t.Rows...) {
			cells = cells[:0]
			for _, cell := range row {
				cells = append(cells, escape(cell))
			}
			if !yield(i, cells) {
				return
			}
		}
	}
}
