package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/repmerge/repmerge/internal/forgetest"
	"github.com/repmerge/repmerge/quarantine"
)

// onForge prepares a command that can reach only the given loopback forge.
func onForge(t *testing.T, server *forgetest.Server, dir string, args ...string) *exec.Cmd {
	cmd := command(t, dir, args...)
	cmd.Env = append(cmd.Env, server.Env()...)
	return cmd
}

// finishOn is finish for a command that talks to the forge.
func finishOn(t *testing.T, server *forgetest.Server, cmd *exec.Cmd, want int) (stdout, stderr string) {
	t.Helper()
	server.Serve(func() { stdout, stderr = finish(t, cmd, want) })
	return stdout, stderr
}

// shop is a project whose nightly runs fill a history.
type shop struct {
	*testing.T
	server *forgetest.Server
	dir    string
	runs   int
}

const (
	passes = ``
	flakes = `<flakyFailure message="timed out, @everyone"/>`
	fails  = `<failure message="timed out, @everyone"/>`
)

func newShop(t *testing.T, forge string) *shop {
	s := &shop{T: t, server: forgetest.New(t, forge), dir: t.TempDir()}
	git(t, s.dir, "init", "-q", "-b", "main")
	writeFile(t, filepath.Join(s.dir, "CODEOWNERS"), "* @acme/all\n/api/ @acme/payments\n")
	writeFile(t, filepath.Join(s.dir, "api/src/test/java/shop/PayTest.java"), "")
	git(t, s.dir, "add", ".")
	return s
}

func (s *shop) now() string {
	return time.Date(2026, 3, 1+s.runs, 12, 0, 0, 0, time.UTC).Format(time.RFC3339)
}

// results writes the next run, with an outcome for the card test and for its neighbour.
func (s *shop) results(card, cash string) []string {
	s.runs++
	name := fmt.Sprintf("runs/%d/junit.xml", s.runs)
	writeFile(s, filepath.Join(s.dir, name), `<testsuite name="shop.PayTest">
		<testcase classname="shop.PayTest" name="byCard" time="1">`+card+`</testcase>
		<testcase classname="shop.PayTest" name="byCardOrCash" time="1">`+cash+`</testcase></testsuite>`)
	return []string{name, "--run-id", fmt.Sprint(s.runs), "--commit", fmt.Sprint("c", s.runs), "--branch", "main", "--time", s.now()}
}

func (s *shop) backfill(outcomes ...string) {
	table := "dir\trun_id\tcommit\tbranch\ttime\n"
	for _, card := range outcomes {
		run := s.results(card, passes)
		table += strings.Join([]string{filepath.Dir(run[0]), run[2], run[4], run[6], run[8]}, "\t") + "\n"
	}
	writeFile(s, filepath.Join(s.dir, "runs.tsv"), table)
	repmerge(s, s.dir, 0, "history", "import", "runs.tsv", "--history", "history")
}

func (s *shop) merge(want int, card, cash string) {
	s.Helper()
	repmerge(s, s.dir, want, append([]string{"merge", "-o", "report", "--history", "history"}, s.results(card, cash)...)...)
}

func (s *shop) bot(want int, args ...string) (stdout, stderr string) {
	s.Helper()
	return finishOn(s.T, s.server, onForge(s.T, s.server, s.dir, append([]string{"quarantine", "--pr", "--history", "history", "--time", s.now()}, args...)...), want)
}

// accept merges the latest request, and updates the checkout.
func (s *shop) accept() string {
	s.server.Squash(s.server.Requests[len(s.server.Requests)-1])
	list := s.server.Branches["main"].Files[quarantine.Path]
	writeFile(s, filepath.Join(s.dir, quarantine.Path), list)
	return list
}

func requireText(t *testing.T, content string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(content, text) == absent {
			t.Fatalf("want %q in:\n%s", part, content)
		}
	}
}

var flakyFortnight = []string{passes, flakes, passes, passes, flakes, passes, flakes, passes, passes, flakes, passes, flakes, passes, passes}

func TestFlakyTestIsQuarantinedAndReleased(t *testing.T) {
	t.Parallel()
	for _, forge := range []string{"github", "gitlab"} {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, forge)
			s.backfill(flakyFortnight...)
			s.merge(1, fails, passes)
			s.merge(0, passes, passes)

			preview, _ := s.bot(0, "--dry-run")
			if writes := s.server.Writes(); len(writes) > 0 {
				t.Fatalf("a dry run wrote %v", writes)
			}
			_, messages := s.bot(0)
			requireText(t, messages, "opened the request: https://", "!"+forgetest.Token)
			request, branch := s.server.Requests[0], s.server.Branches["repmerge/quarantine"]
			requireText(t, request.Body, "byCard`", "!byCardOrCash", " runs", "Owner: @acme/payments", "`timed out, @everyone`")
			for line := range strings.Lines(request.Title + "\n" + request.Body + "\n" + branch.Message + "\n" + branch.Files[quarantine.Path]) {
				requireText(t, preview, strings.TrimSpace(line))
			}

			s.server.Writes()
			s.runs++ // a day later, with no new run
			s.bot(0)
			if writes := s.server.Writes(); len(writes) > 0 {
				t.Fatalf("with no change it wrote %v", writes)
			}
			s.merge(0, flakes, passes)
			s.bot(0)
			if writes := s.server.Writes(); len(writes) != 1 || s.server.Branches["repmerge/quarantine"] != branch {
				t.Fatalf("new counts should change only the description, but it wrote %v", writes)
			}

			requireText(t, s.accept(), "byCard", "@acme/payments")
			s.merge(0, fails, passes)
			s.merge(1, passes, fails)
			_, messages = s.bot(0)
			requireText(t, messages, "nothing to propose")

			s.backfill(make([]string, 45)...)
			s.bot(0)
			requireText(t, s.server.Requests[1].Title+s.server.Requests[1].Body, "release 1 test", "healed")
			requireText(t, s.accept(), "!byCard")
			s.merge(1, fails, passes)
		})
	}
}

func TestBotStartsFromTheForgesFile(t *testing.T) {
	t.Parallel()
	s := newShop(t, "github")
	s.backfill(flakyFortnight...)
	theirs := "version: 1\r\ntests:\r\n  # Added since the checkout.\r\n  - {classname: shop.Other, name: mine, reason: slow, expires: 2030-01-01}\r\n"
	s.server.Push("main", quarantine.Path, theirs)
	s.bot(0)
	requireText(t, s.server.Branches["repmerge/quarantine"].Files[quarantine.Path], "Added since the checkout", "mine", "byCard")

	s.backfill(make([]string, 45)...)
	_, messages := s.bot(0)
	requireText(t, messages, "closed the request")

	s.server.Push("main", quarantine.Path, "tests: [")
	_, messages = s.bot(2)
	requireText(t, messages, quarantine.Path, "line")
}

func TestBotWithoutAccess(t *testing.T) {
	t.Parallel()
	s := newShop(t, "github")
	s.backfill(flakyFortnight...)
	s.server.ReadOnly = true
	_, messages := s.bot(2)
	requireText(t, messages, "pull-requests: write")

	offline := []string{"quarantine", "--pr", "--history", "history", "--forge", "github", "--repo", "acme/shop", "--api-url", s.server.API}
	_, messages = finish(t, command(t, s.dir, offline...), 2)
	requireText(t, messages, "GITHUB_TOKEN is not set")
	requireText(t, repmerge(t, s.dir, 0, append(offline, "--dry-run")...), "Would commit", "Would open", "byCard")
}
