package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/result"
)

// loadRun merges in this process, since properties need thousands of merges.
func loadRun(t testing.TB, in inputFlags, paths ...string) *result.Run {
	t.Helper()
	cmd := &cobra.Command{}
	cmd.SetContext(t.Context())
	in.quiet = true
	run, release, err := in.load(cmd, paths)
	if err != nil {
		t.Fatal(err)
	}
	release()
	return run
}

// drawTests draws distinct tests in suiteOf's notation, and their counts.
func drawTests(t *rapid.T, marks ...string) (tests []string, counts result.Counts) {
	outcomes := map[string]result.Status{"": result.Passed, "!": result.Failed, "?": result.Skipped, "~": result.Flaky}
	for i, mark := range rapid.SliceOfN(rapid.SampledFrom(marks), 1, 30).Draw(t, "tests") {
		tests = append(tests, fmt.Sprintf("t%d%s", i, mark))
		counts.Add(outcomes[mark])
	}
	return tests, counts
}

func dealShards(t *rapid.T, tests []string, name string) files {
	total := rapid.IntRange(1, len(tests)).Draw(t, "shards")
	shards := files{}
	for i, test := range rapid.Permutation(tests).Draw(t, "order") {
		shards[strings.NewReplacer("I", fmt.Sprint(i%total+1), "N", fmt.Sprint(total)).Replace(name)] += test + " "
	}
	return shards
}

func pathsIn(dir string, shards files) (paths []string) {
	for name := range shards {
		paths = append(paths, filepath.Join(dir, "in", name))
	}
	slices.Sort(paths)
	return paths
}

func TestShufflingSplittingAndDuplicatingChangeNoCount(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		tests, want := drawTests(r, "", "", "!", "?", "~")
		layout := rapid.SampledFrom([]string{"shard-I.xml", "shard-I-of-N/junit.xml", "job-I/TEST-C.xml", "I.xml"}).Draw(r, "layout")
		shards := dealShards(r, tests, layout)
		for _, name := range pathsIn("", shards) {
			if name = filepath.ToSlash(name[len("in/"):]); rapid.Bool().Draw(r, "duplicate") {
				shards["again/"+name] = shards[name]
			}
		}
		dir := shards.write(t)
		paths := rapid.Permutation(pathsIn(dir, shards)).Draw(r, "arguments")
		for _, arguments := range [][]string{paths, {dir}, append(paths, dir, paths[0])} {
			if run := loadRun(t, inputFlags{}, arguments...); run.Counts != want || len(run.Problems) > 0 {
				r.Fatalf("%v: got %+v and %+v, want %+v", arguments, run.Counts, run.Problems, want)
			}
		}
	})
}

func TestAMissingShardNeverPasses(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		tests, _ := drawTests(r, "", "?", "~")
		layout := rapid.SampledFrom([]string{"shard-I.xml", "shard-I-of-N/junit.xml", "job-I/TEST-C.xml", "I.xml"}).Draw(r, "layout")
		shards := dealShards(r, tests, layout)
		var in inputFlags
		if !strings.Contains(layout, "N") {
			in.shards = []string{fmt.Sprint(len(shards))}
		}
		dir := shards.write(t)
		if run := loadRun(t, in, dir); run.Verdict != result.VerdictPass {
			r.Fatalf("the whole run gives %+v", run.Problems)
		}
		if err := os.Remove(rapid.SampledFrom(pathsIn(dir, shards)).Draw(r, "lost")); err != nil {
			r.Fatal(err)
		}
		if loadRun(t, in, dir).Verdict == result.VerdictPass {
			r.Fatal("it passed")
		}
	})
}

// TestACutReportNeverPasses cuts every report in fixtures/ at many offsets, beside a shard that passes.
func TestACutReportNeverPasses(t *testing.T) {
	root := fixture(t, ".")
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !slices.Contains([]string{".xml", ".json", ".jsonl", ".zip"}, filepath.Ext(path)) ||
			!strings.Contains(filepath.ToSlash(path), "/in/") || strings.Contains(path, "concatenated") { // whose first document is whole
			return err
		}
		t.Run(path[len(root):], func(t *testing.T) {
			t.Parallel()
			dir := files{"good.xml": "a"}.write(t)
			cut, content := filepath.Join(dir, "in", entry.Name()), bytes.TrimRight([]byte(readFile(t, path)), " \r\n\x00")
			writeFile(t, cut, readFile(t, path))
			if loadRun(t, inputFlags{}, dir).Counts.Tests < 2 {
				return // no report, or one with no tests
			}
			for size := 0; size < len(content); size += 1 + min(size, len(content)-size, len(content)/12)/2 {
				writeFile(t, cut, string(content[:size]))
				if loadRun(t, inputFlags{}, dir).Verdict == result.VerdictPass {
					t.Fatalf("it passes when cut to %d of %d bytes", size, len(content))
				}
			}
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOutputDoesNotDependOnArgumentOrderOrThreads(t *testing.T) {
	dir := fixture(t, "runs")
	paths := []string{"pw-shop-junit-retries", "surefire-rerun", "nextest-retries", "node-test", "gotestsum-rerun"}
	var reports []string
	for _, threads := range []string{"1", "8"} {
		out := t.TempDir()
		cmd := command(t, dir, append([]string{"merge", "-o", out}, paths...)...)
		cmd.Env = append(cmd.Env, "GOMAXPROCS="+threads)
		finish(t, cmd, 1)
		reports = append(reports, readFile(t, filepath.Join(out, "repmerge-files.txt"))) // it lists every file's digest
		slices.Reverse(paths)
	}
	if reports[0] != reports[1] {
		t.Errorf("the reports differ:\n%s\n%s", reports[0], reports[1])
	}
}

func TestKeysSurviveAnotherMachine(t *testing.T) {
	report := func(root, host, worker string) files {
		return files{"shard-" + worker + "/j.xml": "=" + strings.NewReplacer("ROOT", root, "HOST", host, "WORKER", worker).Replace(`<testsuites>
			<testsuite name="rspecWORKER" hostname="HOST"><testcase classname="spec.a" name="x" file="./spec/a_spec.rb"/></testsuite>
			<testsuite name="unit shard WORKER" file="ROOTtest/a.spec.js"><testcase classname="a" name="/api/users answers"/></testsuite>
			<testsuite name="ROOTphpunit.xml"><testsuite name="B"><testcase class="A\B" name="y" file="ROOTtests/B.php"/></testsuite></testsuite>
			<testcase classname="test" name="ROOTtest/c.test.js"/></testsuites>`)}
	}
	var keys [2][]string
	for i, input := range []files{report("/home/ci/shop/", "linux-7", "1"), report(`D:\a\work\`, "win-2", "12")} {
		for _, test := range loadRun(t, inputFlags{}, input.write(t)).Tests {
			keys[i] = append(keys[i], test.Key.String())
		}
		slices.Sort(keys[i])
	}
	// Histories and quarantine files store keys, so these may change only with a migration.
	stored := []string{"017bceae55eba926", "383bfc352b3e888d", "70bb63e6bd2bb5b8", "780ff72dec003028"}
	if !slices.Equal(keys[0], stored) || !slices.Equal(keys[1], stored) {
		t.Errorf("keys are %q and %q, want %q", keys[0], keys[1], stored)
	}
}

func TestFlakesSumsDoNotShowTheOrderOfRows(t *testing.T) {
	dir, table := t.TempDir(), "dir\trun_id\tcommit\tbranch\ttime\n"
	for run := range 40 {
		var cases strings.Builder
		for test := range 12 {
			fmt.Fprintf(&cases, `<testcase name="t%d" time="0.%03d"><flakyFailure time="0.1"/></testcase>`, test, 1+(run*37+test*101)%999)
		}
		writeFile(t, filepath.Join(dir, fmt.Sprint(run), "j.xml"), "<testsuite>"+cases.String()+"</testsuite>")
		table += fmt.Sprintf("%d\t%[1]d\tc%[1]d\tmain\t2026-01-01T00:%02[1]d:00Z\n", run)
	}
	writeFile(t, filepath.Join(dir, "runs.tsv"), table)
	repmerge(t, dir, 0, "history", "import", "runs.tsv", "--history", "history")
	output := repmerge(t, dir, 0, "flakes", "--history", "history", "--format", "json")
	if ragged := regexp.MustCompile(`_seconds": \d+\.\d{7,}`).FindString(output); ragged != "" || !strings.Contains(output, "retry_seconds") {
		t.Errorf("a sum shows the order of its terms: %s", ragged)
	}
}
