package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mergeOnActions gives the lines of the log that the runner would take for commands.
func mergeOnActions(t *testing.T, dir string, want int, args ...string) (commands []string) {
	cmd := command(t, dir, append([]string{"merge"}, args...)...)
	cmd.Env = append(cmd.Env, "GITHUB_ACTIONS=true", "GITHUB_OUTPUT=output", "GITHUB_STEP_SUMMARY=summary")
	stdout, stderr := finish(t, cmd, want)
	for line := range strings.FieldsFuncSeq(stdout+stderr, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
			commands = append(commands, line)
		}
	}
	return commands
}

func TestActionsAnnotationsHoldTestTextAsText(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	git(t, dir, "init", "-q")
	writeFile(t, filepath.Join(dir, "web/a,b.test.js"), "")
	git(t, dir, "add", ".")
	writeFile(t, filepath.Join(dir, "shard-1-of-2/junit.xml"), `<testsuite>
		<testcase file="a,b.test.js" line="7" name="::add-mask::x, ##[error]">
			<failure message="100%0A&#13;::stop-commands::x&#10;::error::y ##[group]"/></testcase>
		<testcase classname="c" name="retried"><flakyFailure message="late"/></testcase></testsuite>`)

	got := mergeOnActions(t, dir, 1, "shard-1-of-2")
	want := []string{
		"::error file=web/a%2Cb.test.js,line=7,title=a%2Cb.test.js › %3A%3Aadd-mask%3A%3Ax%2C # #[error]::100%250A::stop-commands::x%0A::error::y # #[group]",
		"::warning title=Flaky%3A c › retried::late",
	}
	if len(got) != 3 || !strings.HasPrefix(got[0], "::error title=Incomplete results::shard 2 of 2") || !slices.Equal(got[1:], want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
	requireText(t, readFile(t, filepath.Join(dir, "output")), "verdict=fail\n", "tests=2\n", "failed=1\n", "flaky=1\n", "report=report\n")
	requireText(t, readFile(t, filepath.Join(dir, "summary")), "Failed", "retried")

	if got := mergeOnActions(t, dir, 1, "shard-1-of-2", "--no-github"); len(got) > 0 {
		t.Errorf("--no-github wrote %v", got)
	}
}

func TestActionsOutputStaysWithinGitHubsLimits(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	manyFailures(t, dir, 1200)
	const limit, earlier = 1 << 20, 1<<20 - 9000 // the step has already written most of its summary
	writeFile(t, filepath.Join(dir, "summary"), strings.Repeat("x", earlier))
	commands := mergeOnActions(t, dir, 1, "junit.xml")
	if len(commands) != 10 || !strings.Contains(commands[9], "1,191 more") || len(commands[0]) > 4096 {
		t.Errorf("%d annotations: %.200q", len(commands), commands)
	}
	if size := len(readFile(t, filepath.Join(dir, "summary"))); size <= earlier || size > limit {
		t.Errorf("the summary has %d bytes", size)
	}
}

func TestUnwritableStepFileKeepsTheVerdict(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "summary/a folder"), "")
	writeFile(t, filepath.Join(dir, "junit.xml"), `<testsuite><testcase name="a"/></testsuite>`)
	mergeOnActions(t, dir, 0, "junit.xml")
	requireText(t, readFile(t, filepath.Join(dir, "output")), "verdict=pass\n")
}

// Failures on a queue's branch say that the default branch is broken only once their commits land.
func TestOnlyLandedCommitsAreDefaultBranchEvidence(t *testing.T) {
	t.Parallel()
	s := newShop(t, "github")
	s.backfill(make([]string, 8)...)
	record := func(commit, ref, event, card string) {
		writeFile(t, filepath.Join(s.dir, "event.json"), `{"repository": {"default_branch": "main"}`+event+`}`)
		run := s.results(card, passes)
		cmd := onForge(t, s.server, s.dir, "history", "add", run[0], "--history", "history", "--time", s.now())
		cmd.Env = append(cmd.Env, "GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH=event.json", "GITHUB_RUN_ID="+run[2], "GITHUB_SHA="+commit, "GITHUB_REF="+ref)
		finish(t, cmd, 0)
	}
	status := func() string { return repmerge(t, s.dir, 0, "flakes", "--history", "history", "--format", "json") }

	commits := []string{"q1", "q2", "q3", "q4", "q5"}
	for _, commit := range commits {
		record(commit, "refs/heads/gh-readonly-queue/main/pr-7-"+commit, "", fails)
		record("fork", "refs/pull/8/merge", `, "pull_request": {"number": 8, "head": {"ref": "main", "repo": {"full_name": "ann/shop"}}}`, fails)
	}
	requireText(t, status(), `!"broken"`)
	for _, commit := range commits {
		record(commit, "refs/heads/main", "", "<skipped/>")
	}
	requireText(t, status(), `"broken"`, `"first_failing_commit": "q1"`)
}
