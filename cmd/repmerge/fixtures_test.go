package main

import (
	"io/fs"
	"os"
	"path/filepath"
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
