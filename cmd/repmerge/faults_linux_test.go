package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// bound makes a command obey file permissions. Root does once it is an ordinary user of a new namespace.
func bound(t *testing.T, cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() != 0 {
		return cmd
	}
	ordinary := []syscall.SysProcIDMap{{ContainerID: 1000, HostID: 0, Size: 1}}
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ordinary, GidMappings: ordinary}
	probe := exec.Command("true")
	if probe.SysProcAttr = cmd.SysProcAttr; probe.Run() != nil {
		t.Skip("root ignores permissions, and may not make a user namespace here")
	}
	return cmd
}

// freeze makes a folder and those in it read-only.
func freeze(t *testing.T, folder string) {
	err := filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		t.Cleanup(func() { _ = os.Chmod(name, 0o777) })
		return os.Chmod(name, 0o555)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReadOnlyReportFolderLeavesNoGreenVerdict(t *testing.T) {
	dir := greenThenRed(t)
	repmerge(t, dir, 0, "merge", "in/green")
	freeze(t, filepath.Join(dir, "report"))
	if _, stderr := finish(t, bound(t, command(t, dir, "merge", "in/red", "--exit-zero")), 2); !strings.Contains(stderr, "permission denied") {
		t.Errorf("it said %q", stderr)
	}
	if left := readFile(t, filepath.Join(dir, "report/summary.json")); left != "" {
		t.Errorf("the old verdict is still there: %.60s", left)
	}
	if err := os.Chmod(filepath.Join(dir, "report"), 0o777); err != nil {
		t.Fatal(err)
	}
	repmerge(t, dir, 2, "comment", "report", "--dry-run")
	repmerge(t, dir, 2, "rerun", "report")
	if err := os.Chmod(filepath.Join(dir, "report/page"), 0o777); err != nil {
		t.Fatal(err)
	}
	finish(t, bound(t, command(t, dir, "merge", "in/red")), 1)
}

func TestAReadOnlyHistoryIsReadAndStaysWhole(t *testing.T) {
	dir := greenThenRed(t)
	for _, id := range []string{"1", "2"} {
		repmerge(t, dir, 0, "history", "add", "in/green", "--history", "history", "--run-id", id)
	}
	list := []string{"history", "list", "--history", "history"}
	before := repmerge(t, dir, 0, list...)
	freeze(t, filepath.Join(dir, "history"))
	freeze(t, filepath.Join(dir, "in"))
	for line, code := range map[string]int{
		"merge in/green --run-id 3": 2, "merge in/red --run-id 3": 1, "history add in/red --run-id 3": 2, "history compact": 2,
		"history prune --keep 1 --yes": 2, "merge in/green --no-record": 0, "flakes": 0, "durations": 0,
	} {
		_, stderr := finish(t, bound(t, command(t, dir, append(strings.Fields(line), "--history", "history")...)), code)
		if strings.Contains(stderr, "permission denied") != (code != 0) {
			t.Errorf("%s said %q", line, stderr)
		}
	}
	if after := repmerge(t, dir, 0, list...); after != before {
		t.Errorf("the history was\n%s\nand is\n%s", before, after)
	}
}

func TestAnUnreadableShardNeverPasses(t *testing.T) {
	for _, locked := range []string{"in/b", "in/b/j.xml", "in/b/exit-code"} {
		dir := files{"a/j.xml": "a", "b/j.xml": "b"}.write(t)
		writeFile(t, filepath.Join(dir, "in/b/exit-code"), "0")
		if err := os.Chmod(filepath.Join(dir, locked), 0); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.Chmod(filepath.Join(dir, locked), 0o777) })
		for _, path := range []string{"in", "in/**/*.xml"} {
			if stdout, _ := finish(t, bound(t, command(t, dir, "merge", path)), 3); !strings.Contains(stdout, "permission denied") {
				t.Errorf("with %s locked, %s gives %q", locked, path, stdout)
			}
		}
	}
}
