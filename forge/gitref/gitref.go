// Package gitref keeps a history folder in a ref of the project's own repository, for teams that have
// no bucket. A history's files never change, so concurrent pushes cannot conflict: each applies its
// own additions and removals to whatever the ref holds by then.
package gitref

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// pulledIndex is a git index, inside the folder, of the files that came from the ref.
	pulledIndex = ".pulled"
	// fetchedRef keeps the fetched commit from garbage collection.
	fetchedRef = "refs/repmerge/fetched"
	maxPushes  = 30
)

// Folder is a history folder and the place where it is kept. Git runs in the checkout around the
// working folder, with that checkout's credentials, and leaves its index and files alone.
type Folder struct {
	Dir, Remote, Ref string
	// Shallow fetches only the ref's newest commit, which marks the checkout as shallow.
	Shallow bool
}

// Pull brings the folder up to date, keeps files that were not pushed yet, and counts the ref's files.
func (f Folder) Pull(ctx context.Context) (files int, err error) {
	git, err := f.open(ctx)
	if err != nil {
		return 0, err
	}
	if tip := f.fetch(git); tip != "" {
		git.inFolder(pulledIndex, "", "read-tree", "--reset", "-u", tip)
	}
	return strings.Count(git.inFolder(pulledIndex, "", "ls-files", "-z"), "\x00"), git.err
}

// Push sends what was added to or removed from the folder since it was pulled, and counts those files.
func (f Folder) Push(ctx context.Context) (files int, err error) {
	git, err := f.open(ctx)
	if err != nil {
		return 0, err
	}
	changed := git.inFolder(pulledIndex, "", "ls-files", "-z", "--others", "--deleted", "--exclude=.*", "--exclude=/tmp/", "--", "*.parquet")
	if changed == "" {
		return 0, git.err
	}
	tip := f.fetch(git)
	for try := 1; ; try++ {
		commit := f.commit(git, tip, changed)
		if git.err != nil {
			return 0, git.err
		}
		git.run("push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--", f.Remote, commit+":"+f.Ref)
		refusal, before := git.err, tip
		if refusal == nil {
			break
		}
		time.Sleep(rand.N(time.Duration(min(try, 10)) * 200 * time.Millisecond))
		git.err = nil
		if tip = f.fetch(git); tip == before || git.err != nil || try == maxPushes { // it was no race
			return 0, refusal
		}
	}
	git.inFolder(pulledIndex, changed, "update-index", "--add", "--remove", "-z", "--stdin")
	return strings.Count(changed, "\x00"), git.err
}

// fetch gives the ref's commit, or "" if the remote has no such ref yet.
func (f Folder) fetch(git *session) string {
	if git.run("ls-remote", "--", f.Remote, f.Ref) == "" {
		return ""
	}
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if f.Shallow {
		args = append(args, "--depth=1")
	}
	git.run(append(args, "--", f.Remote, "+"+f.Ref+":"+fetchedRef)...)
	for name := range strings.SplitSeq(git.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", fetchedRef), "\x00") {
		if name != "" && !strings.HasSuffix(name, ".parquet") { // perhaps a branch of code, named by mistake
			git.err = fmt.Errorf("%s is not a history, since it holds %s", f.Ref, name)
			break
		}
	}
	return git.run("rev-parse", fetchedRef)
}

func (f Folder) commit(git *session, tip, changed string) string {
	index := fmt.Sprintf(".pushing-%d", os.Getpid())
	defer os.Remove(filepath.Join(git.dir, index))
	args := []string{"commit-tree", "-m", "Record test history [skip ci]"}
	if tip != "" {
		git.inFolder(index, "", "read-tree", tip)
		args = append(args, "-p", tip)
	}
	git.inFolder(index, changed, "update-index", "--add", "--remove", "-z", "--stdin")
	return git.run(append(args, git.inFolder(index, "", "write-tree"))...)
}

// session runs git commands until one fails, and keeps that error.
type session struct {
	ctx         context.Context
	dir, gitDir string
	err         error
}

func (f Folder) open(ctx context.Context) (*session, error) {
	if !strings.HasPrefix(f.Ref, "refs/") {
		return nil, fmt.Errorf("%q is not a whole ref, such as refs/heads/%s", f.Ref, f.Ref)
	}
	git := &session{ctx: ctx}
	if git.gitDir = git.run("rev-parse", "--absolute-git-dir"); git.err != nil {
		return nil, fmt.Errorf("run this in a checkout of the project: %w", git.err)
	}
	var err error
	git.dir, err = filepath.Abs(f.Dir)
	return git, errors.Join(err, os.MkdirAll(f.Dir, 0o777))
}

func (s *session) run(args ...string) string { return s.output(s.command(args...)) }

// inFolder runs git with the history as its work tree, and an index of its own.
func (s *session) inFolder(index, input string, args ...string) string {
	cmd := s.command(append([]string{"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Stdin = s.dir, strings.NewReader(input)
	cmd.Env = append(cmd.Env, "GIT_DIR="+s.gitDir, "GIT_WORK_TREE="+s.dir, "GIT_INDEX_FILE="+filepath.Join(s.dir, index))
	return s.output(cmd)
}

func (s *session) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, "git", args...)
	// CI machines seldom have an identity. One that the environment gives comes later, and wins.
	cmd.Env = append([]string{"GIT_AUTHOR_NAME=repmerge", "GIT_AUTHOR_EMAIL=repmerge@localhost",
		"GIT_COMMITTER_NAME=repmerge", "GIT_COMMITTER_EMAIL=repmerge@localhost"}, os.Environ()...)
	return cmd
}

func (s *session) output(cmd *exec.Cmd) string {
	if s.err != nil {
		return ""
	}
	var messages bytes.Buffer
	cmd.Stderr = &messages
	output, err := cmd.Output()
	if err != nil {
		s.err = fmt.Errorf("git failed (%w): %s", err, bytes.TrimSpace(messages.Bytes()))
	}
	return strings.TrimSuffix(string(output), "\n")
}
