//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/repmerge/repmerge/render/summary"
	"github.com/repmerge/repmerge/result"
)

// greenThenRed holds a small run that passes and a larger one that fails.
func greenThenRed(t *testing.T) string {
	var tests strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&tests, "t%d ", i)
	}
	return files{"green/j.xml": "a", "red/j.xml": tests.String() + "z!"}.write(t)
}

// limited runs repmerge with a limit on the size of files, which fails a write as a full disk does.
func limited(t *testing.T, dir string, blocks int, args ...string) *exec.Cmd {
	cmd := command(t, dir, args...)
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Args = shell, append([]string{"sh", "-c", fmt.Sprintf(`trap '' XFSZ; ulimit -f %d; exec "$@"`, blocks), "sh"}, cmd.Args...)
	return cmd
}

func TestAFullDiskLeavesNoVerdict(t *testing.T) {
	dir := greenThenRed(t)
	for _, blocks := range []int{0, 8, 200} {
		repmerge(t, dir, 0, "merge", "in/green")
		if _, stderr := finish(t, limited(t, dir, blocks, "merge", "in/red", "--exit-zero"), 2); !strings.Contains(stderr, "cannot write the report to report") {
			t.Errorf("it said %q", stderr)
		}
		if _, err := os.Stat(filepath.Join(dir, "report/summary.json")); err == nil {
			t.Error("the old verdict is still there")
		}
	}
}

func TestAFullDiskLeavesStoredFilesWhole(t *testing.T) {
	dir := greenThenRed(t)
	for _, id := range []string{"1", "2"} {
		repmerge(t, dir, 0, "history", "add", "in/red", "--history", "history", "--run-id", id)
	}
	writeFile(t, filepath.Join(dir, "durations.json"), "the old ones")
	count := []string{"query", "SELECT run_id, count(*) FROM attempts GROUP BY 1 ORDER BY 1", "--history", "history"}
	before := repmerge(t, dir, 0, count...)
	for _, line := range []string{"history add in/red --run-id 3", "history compact", "durations --by test -o durations.json"} {
		for _, blocks := range []int{0, 8} {
			_, stderr := finish(t, limited(t, dir, blocks, append(strings.Fields(line), "--history", "history")...), 2)
			if !strings.Contains(strings.ToLower(stderr), "file too large") {
				t.Errorf("%s said %q", line, stderr)
			}
		}
	}
	if after := repmerge(t, dir, 0, count...); after != before || readFile(t, filepath.Join(dir, "durations.json")) != "the old ones" {
		t.Errorf("the durations changed, or the history, from\n%s\nto\n%s", before, after)
	}
}

func TestASignalLeavesAWholeReportOrNone(t *testing.T) {
	dir := greenThenRed(t)
	started := time.Now()
	repmerge(t, dir, 1, "merge", "in/red", "--history", "history")
	span := time.Since(started)
	const moments = 12
	for moment := range moments {
		repmerge(t, dir, 0, "merge", "in/green") // whatever the last kill left must be replaceable
		cmd := command(t, dir, "merge", "in/red", "--history", "history", "--run-id", fmt.Sprint(moment))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(span * time.Duration(moment+1) / moments)
		_ = cmd.Process.Signal([]os.Signal{syscall.SIGKILL, os.Interrupt}[moment%2]) // it may have finished
		if cmd.Wait() == nil {
			t.Fatal("a run that fails exited 0")
		}
		if left, err := summary.Read(filepath.Join(dir, "report")); err == nil {
			if junit := readFile(t, filepath.Join(dir, "report/junit.xml")); strings.Count(junit, "<testcase") != left.Counts.Tests {
				t.Fatalf("summary.json says %s, beside another run's files", left.Verdict)
			}
		}
	}
	history := decodeJSON[struct{ Runs []struct{ Tests int } }](t, repmerge(t, dir, 0, "history", "list", "--history", "history", "--format", "json"))
	for _, run := range history.Runs {
		if run.Tests != 5001 {
			t.Errorf("the history holds a run of %d tests", run.Tests)
		}
	}
}

func TestAClosedPipeKeepsTheVerdict(t *testing.T) {
	dir := greenThenRed(t)
	for input, verdict := range map[string]result.Verdict{"in/green": result.VerdictPass, "in/red": result.VerdictFail} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		reader.Close()
		cmd := command(t, dir, "merge", input)
		cmd.Stdout, cmd.Stderr = writer, writer
		if code := exitStatus(cmd.Run()); code != verdictCodes[verdict] {
			t.Errorf("%s exits %d", input, code)
		}
		writer.Close()
	}
}
