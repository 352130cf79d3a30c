package main

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// historyOf records a JUnit report for each list of test cases, oldest first.
func historyOf(t *testing.T, runs ...string) (dir string) {
	dir = t.TempDir()
	table := "dir\trun_id\tcommit\tbranch\ttime\n"
	for i, cases := range runs {
		writeFile(t, filepath.Join(dir, fmt.Sprint(i), "junit.xml"), `<testsuite name="suite">`+cases+"</testsuite>")
		table += fmt.Sprintf("%d\t%[1]d\tc%[1]d\tmain\t2026-01-01T00:%02[1]d:00Z\n", i)
	}
	writeFile(t, filepath.Join(dir, "runs.tsv"), table)
	repmerge(t, dir, 0, "history", "import", "runs.tsv", "--history", "history")
	return dir
}

func timedCase(file, name string, seconds float64, children string) string {
	return fmt.Sprintf(`<testcase classname=%q name=%q file=%[1]q time="%[3]g">%s</testcase>`, file, name, seconds, children)
}

func TestDurationsResistWhatSaysNothingOfTheNextRun(t *testing.T) {
	t.Parallel()
	const count = 14
	runs := make([]string, count)
	add := func(from, to int, file, name string, seconds float64, children string) {
		for i := from; i < to; i++ {
			runs[i] += timedCase(file, name, seconds, children)
		}
	}
	for file, last := range map[string]struct {
		seconds  float64
		children string
	}{
		"skipped.js":   {0, "<skipped/>"},
		"failed.js":    {0.1, `<failure message="no"/>`},
		"timed-out.js": {600, `<failure message="Test timeout of 600000ms exceeded."/>`},
		"retried.js":   {10, `<flakyFailure message="no" time="50"/>`},
	} {
		add(0, count, file, "steady", 10, "")
		add(0, count-2, file, "other", 10, "")
		add(count-2, count, file, "other", last.seconds, last.children)
	}
	add(0, count, "stopped.js", "first", 10, "")
	add(0, count-1, "stopped.js", "second", 10, "")
	add(0, 8, "renamed-test.js", "old", 20, "")
	add(8, count, "renamed-test.js", "new", 20, "")
	add(0, count, "deleted-test.js", "kept", 20, "")
	add(0, 5, "deleted-test.js", "gone", 20, "")
	add(0, 3, "deleted.js", "gone", 20, "")
	add(0, count, "never-ran.js", "skip", 0, "<skipped/>")
	add(count-1, count, "never-passed.js", "fails", 20, "<failure/>")
	add(0, 6, "slower.js", "grew", 2, "")
	add(6, count, "slower.js", "grew", 20, "")

	got := decodeJSON[map[string]float64](t, repmerge(t, historyOf(t, runs...), 0, "durations", "--history", "history", "--format", "knapsack"))
	for file, seconds := range got {
		if math.Abs(seconds-20) > 0.5 {
			t.Errorf("%s takes %g s, want 20", file, seconds)
		}
	}
	if len(got) != 9 || got["deleted.js"]+got["never-ran.js"] != 0 {
		t.Errorf("the files are %v", got)
	}
}

func TestOneStallBarelyMovesAnEstimate(t *testing.T) {
	t.Parallel()
	runs := append(slices.Repeat([]string{timedCase("a.js", "a", 10, "")}, 5), timedCase("a.js", "a", 900, ""))
	got := decodeJSON[map[string]float64](t, repmerge(t, historyOf(t, runs...), 0, "durations", "--history", "history", "--format", "knapsack"))
	if got["a.js"] < 10 || got["a.js"] > 16 {
		t.Errorf("got %v", got)
	}
}

func TestPlanSizesThePool(t *testing.T) {
	t.Parallel()
	var files []string
	for i := range 240 {
		files = append(files, fmt.Sprint(i, ".spec.ts"))
	}
	type plan struct {
		Machines  int
		Seconds   float64
		TargetMet bool `json:"target_met"`
	}
	for options, want := range map[string]plan{
		"--target 15m":                       {8, 900, true},
		"--target 15m --max-machines 4":      {4, 1800, false},
		"--target 15m --machine-overhead 5m": {12, 900, true},
		"--target 15m --item-overhead 30s":   {16, 900, true},
		"--target 10s":                       {240, 30, false},
	} {
		args := slices.Concat([]string{"plan", "--assume", "30s", "--format", "json"}, strings.Fields(options), files)
		if got := decodeJSON[plan](t, repmerge(t, t.TempDir(), 0, args...)); got != want {
			t.Errorf("%s: got %+v, want %+v", options, got, want)
		}
	}
}

func TestPlanAdvisesRetriesFromAHistory(t *testing.T) {
	t.Parallel()
	runs := make([]string, 20)
	for i := range runs {
		flake := ""
		if i%5 == 4 {
			flake = `<flakyFailure message="no"/>`
		}
		runs[i] = timedCase("a.js", "flakes", 60, flake) + timedCase("b.js", "steady", 60, "")
	}
	dir := historyOf(t, runs...)
	for format, wanted := range map[string][]string{
		"text":     {"Machines      2 ", "4 of 20 first attempts failed"},
		"json":     {`"attempts": 3`, `"name": "flakes"`},
		"marathon": {"durationMillis: 60000\n", "maxCount: 2\n", "# 3 attempts for a.js › flakes: "},
		"flank":    {"num-flaky-test-attempts: 2\n", "max-test-shards: 2\n"},
	} {
		got := repmerge(t, dir, 0, "plan", "--history", "history", "--target", "1m", "--format", format)
		for _, want := range wanted {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", format, want, got)
			}
		}
	}
}
