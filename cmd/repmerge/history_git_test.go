package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@localhost"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}
	stdout, _ := finish(t, cmd, 0)
	return strings.TrimSpace(stdout)
}

// gitRemote makes a bare repository with one commit on trunk, and gives a way to clone it as CI does.
func gitRemote(t *testing.T) (remote string, clone func() string) {
	work, remote := t.TempDir(), t.TempDir()
	git(t, work, "init", "-q", "-b", "trunk")
	writeFile(t, filepath.Join(work, "README.md"), "shop\n")
	git(t, work, "add", ".")
	git(t, work, "commit", "-qm", "Start")
	git(t, work, "clone", "-q", "--bare", ".", remote)
	return remote, func() string {
		dir := t.TempDir()
		git(t, dir, "clone", "-q", "--depth=1", "file://"+remote, ".")
		return dir
	}
}

func TestHistoryInAGitRefSurvivesConcurrentJobs(t *testing.T) {
	t.Parallel()
	remote, clone := gitRemote(t)
	sync := func(dir, verb string) *exec.Cmd {
		cmd := command(t, dir, "history", verb, "--history", "past runs")
		cmd.Env = append(cmd.Env, "CI=true")
		return cmd
	}
	record := func(dir, id string) {
		writeFile(t, filepath.Join(dir, "junit.xml"), `<testsuite><testcase classname="c" name="`+id+`"/></testsuite>`)
		repmerge(t, dir, 0, "history", "add", "junit.xml", "--history", "past runs", "--run-id", id)
	}
	type listing struct {
		Runs []struct{ Branch, Commit string }
	}
	list := func(dir string) listing {
		finish(t, sync(dir, "pull"), 0)
		return decodeJSON[listing](t, repmerge(t, dir, 0, "history", "list", "--history", "past runs", "--format", "json"))
	}

	compactor := clone()
	finish(t, sync(compactor, "pull"), 0)
	record(compactor, "a")
	record(compactor, "b")
	finish(t, sync(compactor, "push"), 0)
	pushes, late := []*exec.Cmd{sync(compactor, "push")}, ""
	for i := range 4 {
		late = clone()
		if i > 0 { // a job that never pulled removes nothing
			finish(t, sync(late, "pull"), 0)
		}
		record(late, fmt.Sprint("job", i))
		pushes = append(pushes, sync(late, "push"))
	}
	repmerge(t, compactor, 0, "history", "compact", "--history", "past runs")
	for _, push := range pushes {
		push.Stderr = &strings.Builder{}
		if err := push.Start(); err != nil {
			t.Fatal(err)
		}
	}
	for _, push := range pushes {
		if err := push.Wait(); err != nil {
			t.Fatal(err, push.Stderr)
		}
	}

	runs := list(clone()).Runs
	if len(runs) != 6 || runs[0].Branch != "trunk" || runs[0].Commit != git(t, remote, "rev-parse", "trunk") {
		t.Fatalf("got %+v, want 6 runs of trunk's commit", runs)
	}

	// A job that still holds files which another has removed must not bring them back.
	list(compactor)
	repmerge(t, compactor, 0, "history", "prune", "--history", "past runs", "--keep", "1", "--yes")
	finish(t, sync(compactor, "push"), 0)
	list(late)
	finish(t, sync(late, "push"), 0)
	if runs := list(clone()).Runs; len(runs) != 1 {
		t.Errorf("%d runs after pruning, want 1", len(runs))
	}
	if changes := git(t, late, "status", "--porcelain", "--untracked-files=no"); changes != "" || git(t, remote, "branch") != "* trunk" {
		t.Errorf("the checkout or the branches changed: %s", changes)
	}
}

func TestHistoryRefFailures(t *testing.T) {
	t.Parallel()
	remote, clone := gitRemote(t)
	dir := clone()
	writeFile(t, filepath.Join(dir, "history/a.parquet"), "a")

	fork := command(t, dir, "history", "push", "--history", "history")
	fork.Env = append(fork.Env, "JENKINS_HOME=j", "CHANGE_FORK=ann")
	if _, messages := finish(t, fork, 0); !strings.Contains(messages, "fork") || git(t, remote, "for-each-ref", "refs/repmerge") != "" {
		t.Errorf("a fork pushed: %s", messages)
	}

	git(t, remote, "config", "receive.hideRefs", "refs/repmerge")
	if _, messages := finish(t, command(t, dir, "history", "push", "--history", "history"), 2); !strings.Contains(messages, "hidden ref") {
		t.Errorf("the remote's reason is missing: %s", messages)
	}
	// An unreachable remote is not an empty history.
	repmerge(t, dir, 2, "history", "pull", "--history", "history", "--remote", filepath.Join(dir, "absent"))
	repmerge(t, dir, 2, "history", "push", "--history", "history", "--ref", "refs/heads/trunk")
	repmerge(t, dir, 0, "history", "push", "--history", "history", "--ref", "refs/heads/test-history")
	repmerge(t, dir, 0, "history", "pull", "--history", "copy", "--ref", "refs/heads/test-history")
	if readFile(t, filepath.Join(dir, "copy/a.parquet")) != "a" {
		t.Error("the file did not come back")
	}
}
