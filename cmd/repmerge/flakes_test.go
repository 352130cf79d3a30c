package main

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repmerge/repmerge/result"
)

func requireRecords(t *testing.T, tests map[string]result.Flakiness, want map[string]string) {
	t.Helper()
	for name, record := range want {
		if test := tests[name]; fmt.Sprintf("%s %d/%d", test.Status, test.Failures, test.Runs) != record {
			t.Errorf("%s: want %s, got %+v", name, record, test)
		}
	}
}

func TestFlakesTellsFlakesFromBreakageAndOutages(t *testing.T) {
	team := newFlakyTeam(t)
	const awkward = "=cmd|<b>`x`"
	for run := range 70 { // more runs than one word of bits holds
		cases := []teamCase{
			{name: "Cart." + awkward, attempts: attemptsIf(run%7 == 3, "F.")},
			{name: "Cart.breaks", attempts: attemptsIf(run >= 66, "FFF")},
			{name: "Cart.wasBroken", attempts: attemptsIf(run >= 20 && run < 25, "FFF")},
			{name: "Cart.healed", attempts: attemptsIf(run < 12 && run%2 == 0, "FF.")},
		}
		if run >= 60 {
			cases = append(cases, teamCase{name: "Cart.young"})
		}
		for i := range 8 {
			cases = append(cases, teamCase{name: fmt.Sprintf("Area%d.quiet%[1]d", i), attempts: attemptsIf(run == 40 || run == 50, "F.")})
		}
		team.pushMain(cases...)
	}
	team.record()

	health, tests := team.flakes("--history", "history")
	requireRecords(t, tests, map[string]string{awkward: "flaky 10/70", "breaks": "broken 4/4", "wasBroken": "stable 0/65",
		"healed": "stable 0/59", "young": "stable 0/10", "quiet3": "stable 0/68"})
	if tests["breaks"].FirstFailingCommit != "c66" || tests["healed"].Trend != result.Falling ||
		!tests["young"].FirstSeen.Equal(health.Runs[60].Time) || !health.Runs[40].Outage || health.Runs[40].Flaky != 8 || health.Runs[69].Tests != 13 {
		t.Errorf("%+v", health)
	}

	before := team.run("flakes", "--history", "history", "--format", "json")
	team.run("history", "compact", "--history", "history")
	if team.run("flakes", "--history", "history", "--format", "json") != before {
		t.Error("compaction changed the answer")
	}
	requireText(t, team.run("flakes", "--history", "history"), "13 tests in 70 runs: 1 broken, 1 flaky, 11 stable.", "10 of 70", "since commit c66")
	requireText(t, team.run("flakes", "--history", "history", "--format", "markdown", "--all"), "=cmd\\|&lt;b&gt;\\`x\\`", "2 failures during an outage")
	if page := team.run("flakes", "--history", "history", "--format", "html"); strings.Contains(page, "<b>`x`") || !strings.Contains(page, "breaks") {
		t.Error("the dashboard lacks a test, or takes its name for markup")
	}
	rows, err := csv.NewReader(strings.NewReader(team.run("flakes", "--history", "history", "--format", "csv"))).ReadAll()
	if err != nil || len(rows) != 14 || rows[2][5] != "'"+awkward {
		t.Errorf("%v: %q", err, rows)
	}
}

func TestFlakesReadsRunsRecordedInParts(t *testing.T) {
	team := newFlakyTeam(t)
	add := func(env []string, path, report string) {
		writeFile(t, filepath.Join(team.dir, path), report)
		cmd := command(t, team.dir, "history", "add", path, "--history", "history", "--run-id", "7", "--commit", "c", "--branch", "main")
		cmd.Env = append(cmd.Env, env...)
		finish(t, cmd, 0)
	}
	add(nil, "linux/attempt-1/a.xml", team.surefire("a", teamCase{name: "A.rerun", attempts: "F"}, teamCase{name: "A.matrix"}, teamCase{name: "A.fine"}))
	add(nil, "windows/attempt-1/a.xml", team.surefire("b", teamCase{name: "A.matrix", attempts: "F"}))
	add([]string{"GITHUB_ACTIONS=true", "GITHUB_RUN_ATTEMPT=2"}, "linux/attempt-2/a.xml", team.surefire("c", teamCase{name: "A.rerun"}, teamCase{name: "A.fine"}))
	_, tests := team.flakes("--history", "history")
	requireRecords(t, tests, map[string]string{"rerun": "flaky 1/1", "fine": "stable 0/1", "matrix": "stable 0/0"})
}

func causesOf(tests map[string]result.Flakiness) map[string]string {
	causes := map[string]string{}
	for name, test := range tests {
		for _, cause := range test.Causes {
			causes[name] += cause.Kind + ": " + cause.Text
		}
	}
	return causes
}

func TestFlakesFindsPlantedCausesAndNoOthers(t *testing.T) {
	team, random := newFlakyTeam(t), rand.New(rand.NewPCG(5, 5))
	messages := []string{"items", "timed out", "connection refused", "duplicate key"}
	for range 60 {
		host := fmt.Sprint("ci-", random.IntN(4))
		sometimes := func() string { return attemptsIf(random.IntN(4) == 0, "F.") }
		cases := []teamCase{
			{name: "A.onHost", attempts: attemptsIf(host == "ci-2", "F.")},
			{name: "A.polluter"}, {name: "A.victim"},
			{name: "A.slow", attempts: sometimes(), message: "Timeout of 5000ms exceeded"},
			{name: "A.remote", attempts: sometimes(), message: "connect ETIMEDOUT"},
			{name: "A.greedy", attempts: sometimes(), message: "UNIQUE constraint failed"},
		}
		for i := range 4 {
			cases = append(cases, teamCase{name: fmt.Sprint("A.noise", i), attempts: sometimes(), message: messages[random.IntN(4)]})
		}
		random.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		for i := 1; i < len(cases); i++ {
			if cases[i].name == "A.victim" && cases[i-1].name == "A.polluter" {
				cases[i].attempts = "F."
			}
		}
		team.push("main", "junit.xml", team.surefire(host, cases...))
	}
	team.record()
	_, tests := team.flakes("--history", "history")
	causes := causesOf(tests)
	onHost, victim := tests["onHost"].Failures, tests["victim"].Failures
	requireText(t, causes["onHost"], fmt.Sprintf("machine: Failed %d of %[1]d runs on machine ci-2, against 0 of %d runs otherwise.", onHost, 60-onHost))
	requireText(t, causes["victim"], fmt.Sprintf("after: Failed %d of %[1]d runs right after A › polluter", victim))
	requireText(t, causes["slow"], "timeout: ")
	requireText(t, causes["remote"], "network: ")
	requireText(t, causes["greedy"], "shared-data: ")
	if len(causes) != 5 || strings.Count(fmt.Sprint(causes), "Failed") != 2 {
		t.Errorf("noise has a cause: %q", causes)
	}
}

// playwrightTest gives a test of a JSON report. Its attempts take ten seconds, of which a failing step takes one.
func playwrightTest(project, attempts, step string, slot int, start time.Time) string {
	var results []string
	for retry, letter := range attempts {
		outcome := `"status":"passed"`
		if letter == 'F' {
			outcome = fmt.Sprintf(`"status":"failed","errors":[{"message":"no"}],"steps":[{"title":%q,"duration":1000,"error":{"message":"no"}}]`, step)
		}
		results = append(results, fmt.Sprintf(`{"retry":%d,"parallelIndex":%d,"workerIndex":%[2]d,"startTime":%q,"duration":10000,%s}`,
			retry, slot, start.Add(time.Duration(retry)*10*time.Second).Format(time.RFC3339), outcome))
	}
	status := map[string]string{".": "expected", "F.": "flaky", "F": "unexpected"}[attempts]
	return fmt.Sprintf(`{"projectName":%q,"expectedStatus":"passed","status":%q,"results":[%s]}`, project, status, strings.Join(results, ","))
}

func playwrightReport(specs map[string][]string) string {
	var list []string
	for title, tests := range specs {
		list = append(list, fmt.Sprintf(`{"id":%q,"title":%[1]q,"file":"a.spec.ts","tests":[%s]}`, title, strings.Join(tests, ",")))
	}
	return `{"config":{"version":"1.50.1","projects":[{"name":"repeated","repeatEach":20}]},"suites":[{"title":"a.spec.ts","file":"a.spec.ts","specs":[` + strings.Join(list, ",") + `]}],"errors":[],"stats":{}}`
}

// pushBrowserRuns adds runs in which one test flakes beside another, and one flakes in WebKit.
func pushBrowserRuns(team *flakyTeam) {
	for run := range 48 {
		at := func(minute int) time.Time { return team.now().Add(time.Duration(minute) * time.Minute) }
		team.push("main", "report.json", playwrightReport(map[string][]string{
			"hog":     {playwrightTest("chromium", ".", "", 1, at(run%4).Add(time.Second))},
			"friend":  {playwrightTest("chromium", ".", "", 2, at(0))},
			"crowded": {playwrightTest("chromium", attemptsIf(run%4 == 0, "F."), "pay", 0, at(0))},
			"picky":   {playwrightTest("chromium", ".", "", 0, at(5)), playwrightTest("webkit", attemptsIf(run%2 == 0, "F."), "log in", 0, at(6))},
		}))
	}
}

// requireSameCauses compares an engine with DuckDB on the queries that only such runs, and a run
// recorded in parts, bring about.
func requireSameCauses(t *testing.T, history *testHistory, engine []string) {
	team := &flakyTeam{t: t, dir: t.TempDir()}
	pushBrowserRuns(team)
	team.record()
	history.run("history", "import", filepath.Join(team.dir, "runs.tsv"), "--suite", "browsers")
	history.run("history", "add", filepath.Join(team.dir, "runs/4"), "--variant", "other="+filepath.Join(team.dir, "runs/4"),
		"--run-id", "run-47", "--commit", "c47", "--branch", "main", "--suite", "browsers")
	flakes := []string{"flakes", "--suite", "browsers", "--format", "json"}
	want := history.run(flakes...)
	requireText(t, want, `"kind": "beside"`, `"variant": "other`)
	requireSame(t, "flakes with causes", history.run(append(flakes, engine...)...), want)
}

func TestFlakesFindsNeighboursVariantsAndSteps(t *testing.T) {
	team := newFlakyTeam(t)
	pushBrowserRuns(team)
	team.record()
	health, tests := team.flakes("--history", "history")
	want := map[string]string{
		"crowded chromium": "beside: Failed 12 of 12 runs beside [chromium] a.spec.ts › hog, against 0 of 36 runs otherwise.",
		"picky webkit":     "variant: Failed 24 of 48 runs in variant webkit, against 0 of 48 runs otherwise.",
	}
	if got := causesOf(tests); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("causes: %q", got)
	}
	steps := []result.FlakyStep{{Title: "log in", Flakes: 24, Tests: 1, Covered: 24.0 / 36, SavedSeconds: 24 * 9},
		{Title: "pay", Flakes: 12, Tests: 1, Covered: 1, SavedSeconds: 36 * 9}}
	if !slices.Equal(health.Steps, steps) || tests["picky webkit"].RetrySeconds != 240 {
		t.Errorf("%+v, %+v", health.Steps, tests["picky webkit"])
	}
}

func TestFlakesJudgesOneRepeatedRun(t *testing.T) {
	team, specs := newFlakyTeam(t), map[string][]string{}
	for i := range 20 {
		for title, attempts := range map[string]string{"steady": ".", "shaky": attemptsIf(i%4 == 1, "F"), "hopeless": "F"} {
			specs[title] = append(specs[title], playwrightTest("repeated", attempts, "", 0, team.now().Add(time.Duration(i)*time.Minute)))
		}
	}
	writeFile(t, filepath.Join(team.dir, "report.json"), playwrightReport(specs))
	_, tests := team.flakes("report.json")
	requireRecords(t, tests, map[string]string{"steady repeated": "stable 0/20", "shaky repeated": "flaky 5/20", "hopeless repeated": "broken 20/20"})
}
