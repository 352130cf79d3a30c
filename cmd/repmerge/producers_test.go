package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/repmerge/repmerge/result"
)

func unpackProducer(t *testing.T, name string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata/producers", name))
	dir := t.TempDir()
	if err == nil {
		err = txtar.Write(archive, dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// playwrightProject returns its folder and a function that runs the real Playwright there.
func playwrightProject(t *testing.T) (string, func(env []string, args ...string)) {
	modules := os.Getenv("PRODUCER_TOOLS")
	if modules == "" {
		t.Skip("run by 'make test-producers'")
	}
	dir := unpackProducer(t, "shop.txtar")
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	return dir, func(env []string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), filepath.Join(modules, ".bin/playwright"), args...)
		cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "ALLURE_NO_ANALYTICS=1"}, env...)
		if output, err := cmd.CombinedOutput(); exitStatus(err) != 0 && exitStatus(err) != 1 {
			t.Fatalf("playwright %v: %v\n%s", args, err, output)
		}
	}
}

// runShards runs three shards, and adds up the runner's own counts.
func runShards(t *testing.T, scenario string, args ...string) (dir string, counts result.Counts, playwright func([]string, ...string)) {
	dir, playwright = playwrightProject(t)
	for shard := 1; shard <= 3; shard++ {
		out := fmt.Sprintf("in/shard-%d", shard)
		playwright([]string{"OUT=" + out, "SCENARIO=" + scenario}, append([]string{"test", fmt.Sprintf("--shard=%d/3", shard)}, args...)...)
		stats := decodeJSON[struct {
			Stats struct{ Expected, Unexpected, Flaky, Skipped int }
		}](t, readFile(t, filepath.Join(dir, out, "results.json"))).Stats
		counts.Passed, counts.Failed = counts.Passed+stats.Expected, counts.Failed+stats.Unexpected
		counts.Flaky, counts.Skipped = counts.Flaky+stats.Flaky, counts.Skipped+stats.Skipped
	}
	counts.Tests = counts.Passed + counts.Failed + counts.Flaky + counts.Skipped
	return dir, counts, playwright
}

func requireCounts(t *testing.T, dir string, verdict result.Verdict, want result.Counts, paths ...string) (report string) {
	t.Helper()
	got, report := mergeIn(t, dir, verdict, paths...)
	if got.Counts != want || verdict != result.VerdictIncomplete && len(got.Problems) > 0 && got.Problems[0].Kind != result.RunStopped {
		t.Errorf("%v gives %+v and %v, want %+v", paths, got.Counts, got.Problems, want)
	}
	return report
}

func queryCSV(t *testing.T, dir, sql string, paths ...string) string {
	t.Helper()
	_, rows, _ := strings.Cut(repmerge(t, dir, 0, append([]string{"query", "--format", "csv", sql}, paths...)...), "\n")
	return strings.ReplaceAll(rows, "\r\n", "\n")
}

// everythingIn joins the files of a report.
func everythingIn(t *testing.T, report string) string {
	t.Helper()
	var all strings.Builder
	err := filepath.WalkDir(report, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.WriteString(name + "\n" + readFile(t, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func TestRealPlaywrightCountsAgreeInEveryFormat(t *testing.T) {
	dir, want, playwright := runShards(t, "")
	if want != (result.Counts{Tests: 18, Passed: 10, Flaky: 3, Failed: 2, Skipped: 3}) {
		t.Fatalf("the runner counts %+v", want)
	}
	const keys = "SELECT test_id FROM tests WHERE name NOT LIKE 'opens the safe%' ORDER BY 1"
	wantKeys := queryCSV(t, dir, keys, "in/*/blob-report")
	for _, paths := range []string{"in/*/blob-report", "in/*/results.json", "in/*/allure-results", "in/*/junit.xml", "in/*/ctrf", "in"} {
		report := requireCounts(t, dir, result.VerdictFail, want, paths)
		if got := queryCSV(t, dir, keys, report); got != wantKeys {
			t.Errorf("%s gives other keys than the blobs", paths)
		}
		if paths == "in/*/junit.xml" || paths == "in/*/ctrf" { // which do not say what is masked
			continue
		}
		content := everythingIn(t, report)
		if strings.Contains(content+queryCSV(t, dir, "SELECT * FROM attempts", report), "hunter2x") {
			t.Errorf("%s publishes a masked parameter", paths)
		}
		for _, attached := range []string{".txt\n<script>alert(1)</script>", ".txt\n{\"items\":2}", ".txt\nPOST /safe?key=******"} {
			if count := strings.Count(content, attached); count != 1 {
				t.Errorf("%s stores %q %d times", paths, attached, count)
			}
		}
	}

	playwright([]string{"PLAYWRIGHT_HTML_OPEN=never", "PLAYWRIGHT_HTML_OUTPUT_DIR=in/html", "PLAYWRIGHT_JSON_OUTPUT_FILE=in/merged.json"},
		"merge-reports", "--reporter", "html,json", "in/shard-2/blob-report")
	requireCounts(t, dir, result.VerdictFail, want, "in")
}

func TestRealPlaywrightRepetitionsSpanShards(t *testing.T) {
	dir, want, _ := runShards(t, "setup", "--repeat-each=4", "--project=eu", "--grep=adds up")
	setup := queryCSV(t, dir, "SELECT count(*) FROM attempts WHERE variant = 'setup'", "in/*/results.json")
	if want.Passed != 4+3 || setup != "3\n" {
		t.Fatalf("the runner counts %+v, with %s runs of the setup", want, setup)
	}
	for _, paths := range []string{"in/*/blob-report", "in/*/results.json", "in/*/allure-results", "in"} {
		report := requireCounts(t, dir, result.VerdictPass, result.Counts{Tests: 5, Passed: 5}, paths)
		if got := queryCSV(t, dir, "SELECT repetition FROM attempts WHERE variant = 'eu' ORDER BY 1", report); got != "1\n2\n3\n4\n" {
			t.Errorf("%s gives the repetitions %q", paths, got)
		}
	}
}

func TestRealPlaywrightTimeOutNeverPasses(t *testing.T) {
	dir, playwright := playwrightProject(t)
	playwright([]string{"OUT=in"}, "test", "--config=slow.config.js")
	for _, paths := range []string{"in/blob-report", "in/results.json", "in/allure-results", "in"} {
		verdict := result.VerdictIncomplete
		if paths == "in/allure-results" { // which has an interrupted test as failed
			verdict = result.VerdictFail
		}
		if got, _ := mergeIn(t, dir, verdict, paths); got.Counts.Skipped > 0 || got.Counts.Incomplete == 0 {
			t.Errorf("%s gives %+v", paths, got.Counts)
		}
	}
}

func TestRealGoTestCountsAgree(t *testing.T) {
	t.Parallel()
	dir := unpackProducer(t, "module.txtar")
	goTest := func(file string, args ...string) {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"test", "-json", "-vet=off"}, args...)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=", "GOWORK=off")
		output, _ := cmd.CombinedOutput() // its exit code is in the events
		writeFile(t, filepath.Join(dir, file), string(output))
	}
	const sql = "SELECT classname, name, outcome, repetition, nested, suite_error, timed_out, message FROM attempts ORDER BY 1, 2, 4"
	check := func(verdict result.Verdict, file, want string) {
		t.Helper()
		_, report := mergeIn(t, dir, verdict, file)
		if got := queryCSV(t, dir, sql, report); got != want[1:] {
			t.Errorf("%s gives\n%s\nwant%s", file, got, want)
		}
	}

	goTest("in/shard-1.json", "./cart", "./empty")
	goTest("in/shard-2.json", "./broken", "./leaky")
	goTest("in/shard-3.json", "./panics")
	check(result.VerdictFail, "in", `
shop/broken,TestMain,failed,0,false,true,false,undefined: missing
shop/cart,TestAdds,passed,0,false,false,false,
shop/cart,TestLater,skipped,0,false,false,false,
shop/cart,TestTotals,failed,0,false,false,false,"The test failed without output, as it does when a subtest fails."
shop/cart,TestTotals/empty,passed,0,true,false,false,
shop/cart,TestTotals/with_tax,failed,0,true,false,false,"got 11, want 12"
shop/leaky,TestMain,failed,0,false,true,false,found a leak
shop/leaky,TestQuiet,passed,0,false,false,false,
shop/panics,TestPanics,failed,0,false,false,false,"panic: out of stock [recovered, repanicked]"
shop/panics,TestWaits,incomplete,0,false,false,false,
`)
	goTest("count.json", "./cart", "-count=2", "-run=Adds", "-bench=.", "-benchtime=1x")
	check(result.VerdictPass, "count.json", `
shop/cart,BenchmarkAdds,passed,1,false,false,false,
shop/cart,TestAdds,passed,1,false,false,false,
shop/cart,TestAdds,passed,2,false,false,false,
`)
	goTest("timeout.json", "./panics", "-run=Hangs", "-timeout=1s")
	check(result.VerdictFail, "timeout.json", `
shop/panics,TestHangs,failed,0,false,false,true,panic: test timed out after 1s
`)
}
