package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/repmerge/repmerge/internal/forgetest"
)

// manyFailures writes a report in which every test fails in a way of its own.
func manyFailures(t *testing.T, dir string, count int) {
	var cases strings.Builder
	for i := range count {
		word := strings.Map(func(digit rune) rune { return digit - '0' + 'p' }, fmt.Sprint(i))
		fmt.Fprintf(&cases, `<testcase classname="c" name="%d %s"><failure message="%s"/></testcase>`, i, strings.Repeat("é", 200), strings.Repeat(word+" went wrong ", 200))
	}
	writeFile(t, filepath.Join(dir, "junit.xml"), "<testsuite>"+cases.String()+"</testsuite>")
}

func TestCommentFollowsTheVerdict(t *testing.T) {
	t.Parallel()
	for forge, variables := range map[string][]string{
		"github": {"GITHUB_ACTIONS=true", "GITHUB_REF=refs/pull/1/merge", "GITHUB_HEAD_REF=fix"},
		"gitlab": {"GITLAB_CI=true", "CI_MERGE_REQUEST_IID=1"},
	} {
		t.Run(forge, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, forge)
			request := s.server.Open("acme", "fix", "head")
			comment := func(args ...string) string {
				cmd := onForge(t, s.server, s.dir, append([]string{"comment", "report"}, args...)...)
				cmd.Env = append(cmd.Env, variables...)
				stdout, messages := finishOn(t, s.server, cmd, 0)
				return stdout + messages
			}

			s.backfill(flakyFortnight...)
			s.merge(1, fails, `<failure message="wrong change&#10;/merge"/>`)
			requireText(t, comment("--dry-run"), "wrong change")
			if len(request.Comments) > 0 {
				t.Fatal("a dry run commented")
			}
			comment("--report-url", "https://ci.example/report")
			news, flakes, _ := strings.Cut(request.Comments[0].Body, "Known flakes")
			requireText(t, news, "Failed", "(https://ci.example/report)", "byCardOrCash`", "!byCard`")
			requireText(t, flakes, "byCard`")

			s.merge(0, passes, passes)
			requireText(t, comment(), "updated")
			requireText(t, request.Comments[0].Body, "Passed", "!Failed")

			manyFailures(t, s.dir, 1200)
			repmerge(t, s.dir, 1, "merge", "junit.xml", "--suite", "e2e")
			comment()
			if len(request.Comments) != 2 {
				t.Fatalf("%d comments for two suites", len(request.Comments))
			}
			requireText(t, request.Comments[1].Body, "e2e", "1,200 failed")

			s.server.ReadOnly = true
			requireText(t, comment("--name", "another"), "no comment was posted", "verdict is unchanged", "!"+forgetest.Token)
		})
	}
}

func TestForksReportCannotChooseWhereOrWhatToPost(t *testing.T) {
	t.Parallel()
	dir, server := t.TempDir(), forgetest.New(t, "github")
	victim, theirs := server.Open("acme", "main", "other"), server.Open("ann", "main", "head")
	writeFile(t, filepath.Join(dir, "event.json"), `{"repository": {"default_branch": "main"}, "workflow_run": {"id": 4, "event": "pull_request",
		"html_url": "https://github.example/runs/4", "head_sha": "head", "head_branch": "main", "head_repository": {"full_name": "ann/shop"}}}`)
	writeFile(t, filepath.Join(dir, "report/summary.json"), `{"schema": 1, "verdict": "fail", "counts": {"tests": 1, "failed": 1},
		"run": {"pull_request": 1, "url": "https://elsewhere.example", "suite": "--> @everyone"},
		"notes": ["[click](https://elsewhere.example) <img src=x>"], "failed": [{"name": "a", "why": "@everyone"}]}`)
	cmd := onForge(t, server, dir, "comment", "report")
	cmd.Env = append(cmd.Env, "GITHUB_ACTIONS=true", "GITHUB_REF=refs/heads/main", "GITHUB_EVENT_PATH=event.json")
	finishOn(t, server, cmd, 0)
	if len(victim.Comments) != 0 || len(theirs.Comments) != 1 {
		t.Fatalf("%d comments on another request, and %d on the fork's", len(victim.Comments), len(theirs.Comments))
	}
	requireText(t, theirs.Comments[0].Body, "https://github.example/runs/4", "!https://elsewhere", "!@everyone", "!<img")
}

func TestCommentWithoutARequestOrAToken(t *testing.T) {
	t.Parallel()
	s := newShop(t, "gitlab")
	s.merge(0, passes, passes)
	release := s.server.Open("acme", "main", "head")
	for _, c := range []struct {
		variables, message string
		code               int
	}{
		{"CI_COMMIT_REF_NAME=main", "no open pull request", 0},
		{"CI_COMMIT_REF_NAME=fix", "no open pull request", 0},
		{"CI_MERGE_REQUEST_IID=1 GITLAB_TOKEN=", "GITLAB_TOKEN is not set", 2},
		{"CI_MERGE_REQUEST_IID=1 GITLAB_TOKEN= CI_MERGE_REQUEST_SOURCE_PROJECT_ID=8", "Runs from forks", 0},
		{"CI_MERGE_REQUEST_IID=1 GITLAB_TOKEN=expired", "was refused", 2},
	} {
		cmd := onForge(t, s.server, s.dir, "comment", "report")
		cmd.Env = append(cmd.Env, strings.Fields("GITLAB_CI=true CI_DEFAULT_BRANCH=main "+c.variables)...)
		_, messages := finishOn(t, s.server, cmd, c.code)
		requireText(t, messages, c.message)
	}
	if len(release.Comments) > 0 {
		t.Error("a comment was posted")
	}
}
