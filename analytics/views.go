package analytics

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/repmerge/repmerge/store"
)

// attemptsView selects each attempt once. Whole files, the usual case, are read with no filter.
// scan names files as a table in the engine's own way.
func attemptsView(files []store.File, scan func([]store.File) string) string {
	columns := store.AttemptColumns()
	if len(files) == 0 {
		return noRows(columns)
	}
	from := "SELECT " + strings.Join(names(columns), ", ") + " FROM "
	var whole []store.File
	var parts []string
	for _, file := range files {
		if filter := rowFilter(file); filter != "" {
			parts = append(parts, from+scan([]store.File{file})+" WHERE "+filter)
		} else {
			whole = append(whole, file)
		}
	}
	if len(whole) > 0 {
		parts = append(parts, from+scan(whole))
	}
	return strings.Join(parts, " UNION ALL ")
}

func rowFilter(file store.File) string {
	var conditions []string
	if file.Recordings != nil {
		conditions = append(conditions, "recording IN ("+numberList(file.Recordings)+")")
	}
	for _, recording := range slices.Sorted(maps.Keys(file.Copies)) {
		conditions = append(conditions, fmt.Sprintf("NOT (recording = %d AND source IN (%s))", int64(recording), numberList(file.Copies[recording])))
	}
	return strings.Join(conditions, " AND ")
}

var runColumns = []store.Column{
	{Name: "run_key", Type: "BIGINT"}, {Name: "position", Type: "INTEGER"}, {Name: "pipeline", Type: "VARCHAR"},
	{Name: "run_id", Type: "VARCHAR"}, {Name: "run_attempt", Type: "INTEGER"}, {Name: "run_time", Type: "TIMESTAMP(6)"},
	{Name: "commit_sha", Type: "VARCHAR"}, {Name: "branch", Type: "VARCHAR"}, {Name: "default_branch", Type: "VARCHAR"},
	{Name: "pull_request", Type: "INTEGER"}, {Name: "fork", Type: "BOOLEAN"}, {Name: "queue_base", Type: "VARCHAR"},
	{Name: "url", Type: "VARCHAR"}, {Name: "verdict", Type: "VARCHAR"}, {Name: "problems", Type: "VARCHAR"},
}

// runsView spells out the runs, since store has already folded their records.
func runsView(runs []store.Run) string {
	if len(runs) == 0 {
		return noRows(runColumns)
	}
	rows := make([]string, len(runs))
	for i, run := range runs {
		info := &run.Info
		rows[i] = fmt.Sprintf("(%d, %d, %s, %s, %d, '%s', %s, %s, %s, %d, %t, %s, %s, %s, %s)",
			int64(run.Key), i+1, quoted(store.PipelineOf(info.Suite)), quoted(info.ID), info.Attempt, info.Time.Format(time.DateTime+".000000"),
			quoted(info.Commit), quoted(info.Branch), quoted(info.DefaultBranch), info.PullRequest, info.Fork,
			quoted(info.QueueBase), quoted(info.URL), quoted(string(run.Verdict)), quoted(run.ProblemLines()))
	}
	return typedRows(runColumns, rows)
}

func noRows(columns []store.Column) string {
	return typedRows(columns, []string{"(NULL" + strings.Repeat(", NULL", len(columns)-1) + ")"}) + " WHERE false"
}

func typedRows(columns []store.Column, rows []string) string {
	casts := make([]string, len(columns))
	for i, column := range columns {
		casts[i] = fmt.Sprintf(`CAST("%s" AS %s) AS "%[1]s"`, column.Name, column.Type)
	}
	return fmt.Sprintf("SELECT %s FROM (VALUES %s) AS t(%s)", strings.Join(casts, ", "), strings.Join(rows, ", "), strings.Join(names(columns), ", "))
}

func names(columns []store.Column) []string {
	quotedNames := make([]string, len(columns))
	for i, column := range columns {
		quotedNames[i] = `"` + column.Name + `"`
	}
	return quotedNames
}

// quoted makes text an SQL string.
func quoted(s string) string {
	s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "")
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}

// numberList lists ids for IN.
func numberList[T ~int32 | ~int64](ids []T) string {
	numbers := make([]string, len(ids))
	for i, id := range ids {
		numbers[i] = strconv.FormatInt(int64(id), 10)
	}
	return strings.Join(numbers, ", ")
}
