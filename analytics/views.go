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
	if !file.Since.IsZero() {
		conditions = append(conditions, "run_time >= TIMESTAMP '"+sqlTime(file.Since)+"'")
	}
	if file.Recordings != nil {
		conditions = append(conditions, "recording IN ("+hashes(file.Recordings)+")")
	}
	for _, recording := range slices.Sorted(maps.Keys(file.Copies)) {
		conditions = append(conditions, fmt.Sprintf("NOT (recording = %d AND source IN (%s))", int64(recording), hashes(file.Copies[recording])))
	}
	return strings.Join(conditions, " AND ")
}

// testsView folds each test's attempts in a run. A failure that a CI re-run passed is flaky, even
// where the two were recorded apart. hexID is the engine's way to give test_id as 16 hex digits.
func testsView(hexID string) string {
	const last = "max_by(outcome, CAST(run_attempt AS BIGINT) * 1000000 + attempt)"
	return `SELECT run_key, run_id, min(run_time) AS run_time, commit_sha, min(branch) AS branch, lower(` + hexID + `) AS id, test_id,
		min(variant) AS variant, min(suite) AS suite, min(file) AS file, min(classname) AS classname, min(name) AS name, occurrence,
		CASE WHEN ` + last + ` = 'passed' AND bool_or(status = 'failed') AND min(run_attempt) < max(run_attempt) THEN 'flaky' ELSE ` + last + ` END AS outcome,
		count(*) AS attempts, CAST(sum(duration_us) AS DOUBLE) / 1e6 AS seconds
		FROM attempts GROUP BY run_key, run_id, commit_sha, test_id, occurrence`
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
			int64(run.Key), i+1, quoted(store.PipelineOf(info.Suite)), quoted(info.ID), info.Attempt, sqlTime(info.Time),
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
		quotedNames[i] = identifier(column.Name)
	}
	return quotedNames
}

// identifier makes the parts of a name safe in SQL.
func identifier(parts ...string) string {
	for i, part := range parts {
		parts[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return strings.Join(parts, ".")
}

// quoted makes text an SQL string.
func quoted(s string) string {
	s = strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "")
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}

func sqlTime(t time.Time) string { return t.UTC().Format(time.DateTime + ".000000") }

// packedRows is typedRows for many rows of numbers and times. As one string, they spare the engine
// parsing and planning each value.
func packedRows(columns []store.Column, rows [][]any) string {
	var packed strings.Builder
	for _, row := range rows {
		for _, value := range row {
			fmt.Fprint(&packed, value, "|")
		}
		packed.WriteByte(',')
	}
	casts := make([]string, len(columns))
	for i, column := range columns {
		casts[i] = fmt.Sprintf("CAST(split_part(packed, '|', %d) AS %s) AS %s", i+1, column.Type, column.Name)
	}
	return fmt.Sprintf("SELECT %s FROM UNNEST(split(%s, ',')) AS t(packed)", strings.Join(casts, ", "), quoted(strings.TrimSuffix(packed.String(), ",")))
}

// hashes lists ids, or indexes, for IN.
func hashes[T ~int32 | ~int64](ids []T) string {
	numbers := make([]string, len(ids))
	for i, id := range ids {
		numbers[i] = strconv.FormatInt(int64(id), 10)
	}
	return strings.Join(numbers, ", ")
}
