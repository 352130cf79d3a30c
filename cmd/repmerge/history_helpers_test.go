package main

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// testHistory is a history, and a folder of results from which to fill it.
type testHistory struct {
	t        *testing.T
	dir      string
	location string
	env      []string
}

func folderHistory(t *testing.T) *testHistory {
	return &testHistory{t: t, dir: t.TempDir(), location: "history"}
}

func (h *testHistory) command(args ...string) *exec.Cmd {
	cmd := command(h.t, h.dir, append(args, "--history", h.location)...)
	cmd.Env = append(append(cmd.Env, "TMPDIR="+h.dir), h.env...)
	return cmd
}

func (h *testHistory) run(args ...string) string {
	h.t.Helper()
	stdout, _ := finish(h.t, h.command(args...), 0)
	return stdout
}

// sql gives a query's rows as CSV, without the header.
func (h *testHistory) sql(query string, flags ...string) string {
	h.t.Helper()
	_, rows, _ := strings.Cut(h.run(append([]string{"query", query, "--format", "csv"}, flags...)...), "\n")
	return strings.TrimSpace(rows)
}

// A sample run has so many tests, of which one flakes in every third run and one breaks in run 20.
const sampleTests = 12

func sampleAttempts(run int) int {
	if run%3 == 0 {
		return sampleTests + 1
	}
	return sampleTests
}

// sample writes the results of a run, and gives the arguments that record it. Runs span several months.
func (h *testHistory) sample(run int) []string {
	began := time.Date(2026, 1, 20, 9, 0, 0, 0, time.UTC).Add(time.Duration(run) * 41 * time.Hour)
	var xml strings.Builder
	fmt.Fprintf(&xml, `<testsuite name="shop" hostname="ci-%d" timestamp=%q>`, run%2, began.Format(time.RFC3339))
	for test := range sampleTests {
		body := ""
		if test == 1 && run%3 == 0 {
			body = `<flakyFailure type="Timeout" message="no reply within 5 s"/>`
		} else if test == 2 && run >= 20 {
			body = `<failure type="AssertionError" message="it's 3, not 4"/>`
		}
		fmt.Fprintf(&xml, `<testcase classname="shop.Case%d" file="case%[1]d.py" name="pays ü'%d" time="%d.%03d">%s</testcase>`,
			test/4, test, test, run*7%1000, body)
	}
	id := strconv.Itoa(run)
	writeFile(h.t, filepath.Join(h.dir, "runs", id, "junit.xml"), xml.String()+"</testsuite>")
	return []string{"history", "add", "runs/" + id, "--run-id", id, "--commit", "c" + id, "--branch", "main", "--default-branch", "main"}
}

// fill imports the sample runs first to last.
func (h *testHistory) fill(first, last int) {
	h.t.Helper()
	table := "dir\trun_id\tcommit\tbranch\ttime\n"
	for run := first; run <= last; run++ {
		h.sample(run)
		table += fmt.Sprintf("runs/%d\t%[1]d\tc%[1]d\tmain\t\n", run)
	}
	writeFile(h.t, filepath.Join(h.dir, "runs.tsv"), table)
	h.run("history", "import", "runs.tsv")
}

// answers gives what the commands that run SQL make of the history.
func (h *testHistory) answers(flags ...string) (all string) {
	h.t.Helper()
	for _, args := range [][]string{
		{"flakes", "--format", "json"},
		{"flakes", "--format", "json", "--window", "7"},
		{"quarantine", "--format", "json"},
		{"durations", "--by", "test"},
		{"query", "SELECT * FROM attempts ORDER BY run_time, test_id, attempt", "--format", "json"},
		{"query", "SELECT * FROM tests ORDER BY run_time, id;", "--format", "csv"},
		{"query", "/* by run */ with tests AS (SELECT run_key, count(*) n FROM attempts GROUP BY run_key) " +
			"SELECT r.*, n FROM runs r JOIN tests n ON r.run_key = n.run_key ORDER BY r.position", "--format", "csv"},
	} {
		all += h.run(append(args, flags...)...)
	}
	return all
}

func requireSame(t *testing.T, what, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n<end>", "\n"), strings.Split(want+"\n<end>", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s, line %d:\n got %s\nwant %s", what, i+1, gotLines[i], wantLines[i])
		}
	}
}

func filesUnder(t *testing.T, dir string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}
