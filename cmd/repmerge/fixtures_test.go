package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gojunit "github.com/joshdk/go-junit"

	"github.com/repmerge/repmerge/render/summary"
	"github.com/repmerge/repmerge/result"
)

var verdictCodes = map[result.Verdict]int{result.VerdictPass: 0, result.VerdictFail: 1, result.VerdictIncomplete: 3}

// mergeIn runs merge in dir, requires the verdict's exit code, and returns the summary and the report's folder.
func mergeIn(t testing.TB, dir string, verdict result.Verdict, args ...string) (*summary.Summary, string) {
	t.Helper()
	report := t.TempDir()
	repmerge(t, dir, verdictCodes[verdict], append([]string{"merge", "-o", report}, args...)...)
	got := decodeJSON[*summary.Summary](t, readFile(t, filepath.Join(report, "summary.json")))
	if got.Verdict != verdict {
		t.Fatalf("verdict %s, want %s", got.Verdict, verdict)
	}
	return got, report
}

func TestFixturesGiveTheirExpectedResult(t *testing.T) {
	root := fixture(t, ".")
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "expected.json" {
			return err
		}
		t.Run(filepath.Dir(name), func(t *testing.T) {
			t.Parallel()
			want := decodeJSON[struct {
				result.Counts
				Verdict result.Verdict
				Args    []string
			}](t, readFile(t, filepath.Join(root, name)))
			got, report := mergeIn(t, filepath.Join(root, filepath.Dir(name)), want.Verdict, append(want.Args, "in")...)
			if got.Counts != want.Counts {
				t.Errorf("counts %+v, want %+v", got.Counts, want.Counts)
			}
			checkMergedJUnit(t, report, got)
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// checkMergedJUnit reads junit.xml with an independent reader.
func checkMergedJUnit(t *testing.T, report string, merged *summary.Summary) {
	t.Helper()
	suites, err := gojunit.IngestFile(filepath.Join(report, "junit.xml"))
	if err != nil {
		t.Fatal(err)
	}
	all := gojunit.Suite{Suites: suites}
	all.Aggregate()
	counts := merged.Counts
	want := gojunit.Totals{
		Tests: counts.Tests, Passed: counts.Passed + counts.Flaky, Skipped: counts.Skipped + counts.Quarantined,
		Failed: counts.Failed, Error: counts.Incomplete, Duration: all.Totals.Duration,
	}
	if merged.Verdict == result.VerdictIncomplete && counts.Incomplete == 0 {
		want.Tests, want.Error = want.Tests+1, 1
	}
	if all.Totals != want {
		t.Errorf("go-junit reads %+v, want %+v", all.Totals, want)
	}
}

// From 20,000 tests, DuckDB groups the attempts, and it reads every path as a pattern.
func TestALargeRunIsTimed(t *testing.T) {
	t.Parallel()
	var tests strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&tests, "t%d ", i)
	}
	dir := files{"shard-1.xml": tests.String(), "shard-2.xml": "a b~"}.write(t)
	repmerge(t, dir, 0, "merge", "in", "-o", "it's [1]")
	got := decodeJSON[summary.Summary](t, readFile(t, filepath.Join(dir, "it's [1]/summary.json"))).Timing
	if got.TestTime != 2000.2 || len(got.Shards) != 2 || got.Shards[1].Attempts != 3 || got.Shards[1].Failures != 1 || len(got.SlowestTests) != 20 {
		t.Errorf("got %+v", got)
	}
}
