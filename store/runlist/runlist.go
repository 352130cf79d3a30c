// Package runlist reads the table of past runs that 'history import' takes, as people save it.
package runlist

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Entry is one row of the table.
type Entry struct {
	Line                    int
	Dir, ID, Commit, Branch string
	Time                    time.Time // zero if the cell is empty
}

var columnNames = []string{"dir", "run_id", "commit", "branch", "time"}

// Parse reads decoded text. name is for messages.
func Parse(name string, content []byte) ([]Entry, error) {
	content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	if bytes.HasPrefix(content, []byte("PK\x03\x04")) {
		return nil, fmt.Errorf("%s is a workbook; save its sheet as tab-separated text or CSV", name)
	}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it with that encoding", name)
	}
	table, err := findHeader(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rounded := regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d+$`)
	var entries []Entry
	var times []string
	for {
		cells, line, err := table.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
		for i, cell := range cells[:3] {
			if rounded.MatchString(cell) {
				return nil, fmt.Errorf("%s:%d: %s is %s, a number that a spreadsheet has rounded; format that column as text and fill it in again",
					name, line, columnNames[i], cell)
			}
		}
		entries = append(entries, Entry{Line: line, Dir: strings.ReplaceAll(cells[0], `\`, "/"), ID: cells[1], Commit: cells[2], Branch: cells[3]})
		times = append(times, cells[4])
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s lists no runs below its header", name)
	}
	order := dayOrderOf(times)
	for i := range entries {
		if entries[i].Time, err = parseTime(times[i], order); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, entries[i].Line, err)
		}
	}
	return entries, nil
}

// table reads the rows below a header.
type table struct {
	reader     *csv.Reader
	headerLine int
	width      int
	positions  []int // of columnNames
}

// findHeader passes over any title, and takes the separator from the header.
func findHeader(content []byte) (*table, error) {
	lacking, line := columnNames, 0
	for rest := content; len(rest) > 0; {
		var header []byte
		header, rest, _ = bytes.Cut(rest, []byte("\n"))
		line++
		for _, separator := range "\t,;|" {
			cells, _ := newReader(header, separator).Read()
			for i, cell := range cells {
				cells[i] = squeezed(cell)
			}
			t := &table{headerLine: line, width: len(cells)}
			var absent []string
			for _, name := range columnNames {
				position := slices.Index(cells, squeezed(name))
				if t.positions = append(t.positions, position); position < 0 {
					absent = append(absent, name)
				} else if slices.Contains(cells[position+1:], squeezed(name)) {
					return nil, fmt.Errorf("line %d has two columns named %s; remove one", line, name)
				}
			}
			if len(absent) == 0 {
				t.reader = newReader(rest, separator)
				return t, nil
			} else if len(absent) < len(lacking) {
				lacking = absent
			}
		}
	}
	return nil, fmt.Errorf("the header lacks %s; it must name the columns %s, separated by tabs, commas or semicolons",
		strings.Join(lacking, ", "), strings.Join(columnNames, ", "))
}

// squeezed makes "Run ID" equal to "run_id".
func squeezed(name string) string {
	return strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(strings.Join(strings.Fields(name), "")))
}

func newReader(content []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(content))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// next gives the cells of the next row that is not blank, in the order of columnNames.
func (t *table) next() (cells []string, line int, err error) {
	var row []string
	for strings.TrimSpace(strings.Join(row, "")) == "" {
		if row, err = t.reader.Read(); err != nil {
			return nil, t.headerLine, err
		}
	}
	line, _ = t.reader.FieldPos(0)
	line += t.headerLine
	// A note may span lines, but a cell that also holds separators has swallowed other rows.
	if slices.ContainsFunc(row, func(cell string) bool {
		return strings.Contains(cell, "\n") && strings.Count(cell, string(t.reader.Comma)) >= t.width-1
	}) {
		return nil, line, errors.New("a quotation mark is not closed on this line")
	}
	if len(row) > t.width && strings.TrimSpace(strings.Join(row[t.width:], "")) != "" || len(row) <= slices.Max(t.positions[:4]) {
		return nil, line, fmt.Errorf("the row has %d cells, and the header has %d", len(row), t.width)
	}
	row = append(row, make([]string, t.width)...) // editors trim an empty last cell
	for _, position := range t.positions {
		cells = append(cells, strings.TrimSpace(row[position]))
	}
	if cells[0] == "" {
		return nil, line, errors.New("dir is empty; it names the folder with the run's results")
	}
	return cells, line, nil
}
