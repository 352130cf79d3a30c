package main

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/repmerge/repmerge/result"
)

// flakyTeam writes the runs of a made-up project, an hour apart.
type flakyTeam struct {
	t    *testing.T
	dir  string
	runs []string // rows of runs.tsv
}

// teamCase is one test in one run. Its attempts are letters: "." passes and "F" fails.
type teamCase struct {
	name, attempts, message string
	seconds                 float64
}

func newFlakyTeam(t *testing.T) *flakyTeam {
	t.Parallel()
	return &flakyTeam{t: t, dir: t.TempDir()}
}

func (m *flakyTeam) now() time.Time {
	return time.Date(2026, 1, 5, len(m.runs), 0, 0, 0, time.UTC)
}

// surefire gives a report as Maven writes it.
func (m *flakyTeam) surefire(host string, cases ...teamCase) string {
	var body strings.Builder
	for _, c := range cases {
		class, name, _ := strings.Cut(c.name, ".")
		fmt.Fprintf(&body, `<testcase classname="%s" name="%s" time="%g">`, class, html.EscapeString(name), c.seconds+0.1)
		for i := range strings.Count(c.attempts, "F") {
			tag := "flakyFailure"
			if !strings.HasSuffix(c.attempts, ".") {
				tag = []string{"failure", "rerunFailure"}[min(i, 1)]
			}
			fmt.Fprintf(&body, `<%s type="Error" message="got %d %s"/>`, tag, len(m.runs), html.EscapeString(c.message))
		}
		body.WriteString("</testcase>\n")
	}
	return fmt.Sprintf(`<testsuite name="shop" hostname="%s" timestamp="%s">%s</testsuite>`, host, m.now().Format("2006-01-02T15:04:05"), &body)
}

// push adds a run of a new commit, with one report.
func (m *flakyTeam) push(branch, file, report string) {
	n := len(m.runs)
	writeFile(m.t, filepath.Join(m.dir, fmt.Sprint("runs/", n), file), report)
	m.runs = append(m.runs, fmt.Sprintf("runs/%d\trun-%[1]d\tc%[1]d\t%s\t%s\n", n, branch, m.now().Format(time.RFC3339)))
}

func (m *flakyTeam) pushMain(cases ...teamCase) {
	m.push("main", "junit.xml", m.surefire("ci", cases...))
}

// record imports every run so far into the history.
func (m *flakyTeam) record() {
	writeFile(m.t, filepath.Join(m.dir, "runs.tsv"), "dir\trun_id\tcommit\tbranch\ttime\n"+strings.Join(m.runs, ""))
	m.run("history", "import", "runs.tsv", "--history", "history")
}

func (m *flakyTeam) run(args ...string) string {
	m.t.Helper()
	return repmerge(m.t, m.dir, 0, args...)
}

// flakes gives the report, and its tests by name.
func (m *flakyTeam) flakes(args ...string) (result.Health, map[string]result.Flakiness) {
	m.t.Helper()
	health := decodeJSON[result.Health](m.t, m.run(append([]string{"flakes", "--format", "json"}, args...)...))
	byName := map[string]result.Flakiness{}
	for _, test := range health.Tests {
		byName[strings.TrimSpace(test.Name+" "+test.Variant)] = test
	}
	return health, byName
}

func attemptsIf(condition bool, attempts string) string {
	if condition {
		return attempts
	}
	return "."
}
