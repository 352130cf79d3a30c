// Package forge learns where a run happened, from the CI's variables and from git. It is light
// enough for every command; the clients for GitHub and GitLab are in its subpackages.
package forge

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// Env looks up a variable, as os.Getenv does.
type Env func(name string) string

func (env Env) number(name string) int {
	n, _ := strconv.Atoi(env(name))
	return n
}

func (env Env) isTrue(name string) bool { return strings.EqualFold(env(name), "true") }

// CI is what the CI system says of the current job. Outside CI it is empty.
type CI struct {
	result.RunInfo
	// HeadRepository is the "owner/name" that holds a pull request's branch, where GitHub says so.
	HeadRepository string
	// commitPages is the address to which a commit's hash is appended.
	commitPages string
	// branchBuild says that the CI tests a branch itself, whichever requests are open from it.
	branchBuild bool
}

var systems = []struct {
	marker string
	read   func(Env) (CI, error)
}{
	{"GITHUB_ACTIONS", githubActions},
	{"GITLAB_CI", gitlabCI},
	{"CIRCLECI", circleCI},
	{"BUILDKITE", buildkite},
	{"TF_BUILD", azurePipelines},
	{"JENKINS_URL", jenkins},
	{"JENKINS_HOME", jenkins}, // JENKINS_URL is unset until an administrator saves it
	// A container may be given only the variables that hold facts.
	{"GITHUB_RUN_ID", githubActions},
	{"CI_PIPELINE_ID", gitlabCI},
}

// Detect reads the variables of whichever CI system is running.
func Detect(env Env) (CI, error) {
	for _, system := range systems {
		if marker := env(system.marker); marker != "" && !strings.EqualFold(marker, "false") {
			return system.read(env)
		}
	}
	return CI{}, nil
}

// Complete fills the gaps in what the user gave, from the CI and then from a checkout, which it
// calls only if gaps remain. It leaves Time alone.
func (ci CI) Complete(given result.RunInfo, checkout func() Checkout) result.RunInfo {
	info := ci.RunInfo
	if given.Commit != "" && given.Commit != info.Commit {
		info.Commit, info.HeadCommit = given.Commit, ""
	}
	if given.Branch != "" && given.Branch != info.Branch {
		info.Branch, info.QueueBase = BranchName(given.Branch), ""
	}
	info.ID = cmp.Or(given.ID, info.ID)
	info.DefaultBranch = BranchName(cmp.Or(given.DefaultBranch, info.DefaultBranch))
	info.Suite, info.Time, info.Attempt = given.Suite, given.Time, max(info.Attempt, 1)

	if info.Commit == "" || info.Branch == "" || info.DefaultBranch == "" {
		git := checkout()
		info.Commit = cmp.Or(info.Commit, git.Commit)
		info.Branch = cmp.Or(info.Branch, git.Branch)
		info.DefaultBranch = cmp.Or(info.DefaultBranch, git.DefaultBranch)
	}
	if ci.branchBuild && info.Branch == info.DefaultBranch {
		info.PullRequest = 0
	}
	if base, number, ok := queueEntry(info.Branch); ok && !info.Fork {
		info.QueueBase, info.PullRequest = base, number
	}
	if commit := cmp.Or(info.HeadCommit, info.Commit); commit != "" && ci.commitPages != "" {
		info.CommitURL = ci.commitPages + commit
	}
	return info
}

// BranchName shortens a branch's ref. A tag keeps its full ref, so it is never taken for a branch.
func BranchName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

func tagRef(tag string) string {
	if tag == "" {
		return ""
	}
	return "refs/tags/" + tag
}

// queueEntry reads gh-readonly-queue/BASE/pr-NUMBER-HASH, which every CI sees for GitHub's merge queue.
func queueEntry(branch string) (base string, number int, ok bool) {
	rest, queued := strings.CutPrefix(branch, "gh-readonly-queue/")
	at := strings.LastIndex(rest, "/pr-")
	if !queued || at < 0 {
		return "", 0, false
	}
	digits, _, _ := strings.Cut(rest[at+len("/pr-"):], "-")
	number, err := strconv.Atoi(digits)
	return rest[:at], number, err == nil
}
