package forge

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"
)

func gitlabCI(env Env) (ci CI, _ error) {
	ci.ID, ci.Attempt, ci.URL = env("CI_PIPELINE_ID"), env.number("CI_JOB_RETRY_COUNT")+1, env("CI_PIPELINE_URL")
	ci.Commit, ci.HeadCommit = env("CI_COMMIT_SHA"), env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")
	ci.Branch = cmp.Or(tagRef(env("CI_COMMIT_TAG")), env("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
		env("CI_COMMIT_REF_NAME"), env("CI_COMMIT_BRANCH"))
	ci.DefaultBranch, ci.PullRequest = env("CI_DEFAULT_BRANCH"), env.number("CI_MERGE_REQUEST_IID")
	source, target := env("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"), cmp.Or(env("CI_MERGE_REQUEST_PROJECT_ID"), env("CI_PROJECT_ID"))
	ci.Fork = source != "" && source != target
	if env("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train" {
		ci.QueueBase = env("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
	}
	if home := env("CI_PROJECT_URL"); home != "" {
		ci.commitPages = home + "/-/commit/"
	}
	return ci, nil
}

func circleCI(env Env) (ci CI, _ error) {
	ci.ID, ci.URL = cmp.Or(env("CIRCLE_PIPELINE_ID"), env("CIRCLE_WORKFLOW_ID")), env("CIRCLE_BUILD_URL")
	ci.Commit, ci.Branch = env("CIRCLE_SHA1"), cmp.Or(tagRef(env("CIRCLE_TAG")), env("CIRCLE_BRANCH"))
	ci.PullRequest, _ = strconv.Atoi(cmp.Or(env("CIRCLE_PR_NUMBER"), path.Base(env("CIRCLE_PULL_REQUEST"))))
	ci.Fork = env("CIRCLE_PR_NUMBER") != "" // set for forks alone
	ci.branchBuild = !ci.Fork
	ci.commitPages = commitPages(env("CIRCLE_REPOSITORY_URL"))
	return ci, nil
}

func buildkite(env Env) (ci CI, _ error) {
	ci.ID, ci.Attempt, ci.URL = env("BUILDKITE_BUILD_ID"), env.number("BUILDKITE_RETRY_COUNT")+1, env("BUILDKITE_BUILD_URL")
	if commit := env("BUILDKITE_COMMIT"); commit != "HEAD" {
		ci.Commit = commit
	}
	ci.Branch = cmp.Or(tagRef(env("BUILDKITE_TAG")), env("BUILDKITE_BRANCH"))
	ci.DefaultBranch, ci.PullRequest = env("BUILDKITE_PIPELINE_DEFAULT_BRANCH"), env.number("BUILDKITE_PULL_REQUEST")
	head := env("BUILDKITE_PULL_REQUEST_REPO")
	ci.Fork = head != "" && ParseRemote(head) != ParseRemote(env("BUILDKITE_REPO"))
	ci.commitPages = commitPages(env("BUILDKITE_REPO"))
	return ci, nil
}

func jenkins(env Env) (ci CI, _ error) {
	ci.ID, ci.URL, ci.Commit = env("BUILD_TAG"), env("BUILD_URL"), env("GIT_COMMIT")
	checkedOut := strings.TrimPrefix(strings.TrimPrefix(env("GIT_BRANCH"), "refs/remotes/"), "origin/")
	ci.Branch = cmp.Or(tagRef(env("TAG_NAME")), env("CHANGE_BRANCH"), env("BRANCH_NAME"), BranchName(checkedOut))
	if env.isTrue("BRANCH_IS_PRIMARY") {
		ci.DefaultBranch = ci.Branch
	}
	ci.PullRequest, ci.Fork = env.number("CHANGE_ID"), env("CHANGE_FORK") != ""
	ci.commitPages = commitPages(env("GIT_URL"))
	return ci, nil
}

func azurePipelines(env Env) (ci CI, _ error) {
	ci.ID, ci.Attempt = env("BUILD_BUILDID"), env.number("SYSTEM_JOBATTEMPT")
	ci.Commit, ci.HeadCommit = env("BUILD_SOURCEVERSION"), env("SYSTEM_PULLREQUEST_SOURCECOMMITID")
	ci.Branch = BranchName(cmp.Or(env("SYSTEM_PULLREQUEST_SOURCEBRANCH"), env("BUILD_SOURCEBRANCH")))
	ci.PullRequest = cmp.Or(env.number("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"), env.number("SYSTEM_PULLREQUEST_PULLREQUESTID"))
	ci.Fork = env.isTrue("SYSTEM_PULLREQUEST_ISFORK")
	if collection := env("SYSTEM_COLLECTIONURI"); collection != "" {
		ci.URL = collection + url.PathEscape(env("SYSTEM_TEAMPROJECT")) + "/_build/results?buildId=" + ci.ID
	}
	ci.commitPages = commitPages(env("BUILD_REPOSITORY_URI"))
	return ci, nil
}

// commitPages links commits only on hosts whose addresses are known.
func commitPages(cloneURL string) string {
	switch remote := ParseRemote(cloneURL); remote.Host {
	case "github.com":
		return "https://github.com/" + remote.Path + "/commit/"
	case "gitlab.com":
		return "https://gitlab.com/" + remote.Path + "/-/commit/"
	}
	return ""
}
