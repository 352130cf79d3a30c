package forge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/repmerge/repmerge/result"
)

// variables reads "NAME=value NAME=value"; a later value wins.
func variables(list string) Env {
	values := map[string]string{}
	for pair := range strings.FieldsSeq(list) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func TestRunIdentity(t *testing.T) {
	type info = result.RunInfo
	const (
		github    = "GITHUB_ACTIONS=true GITHUB_RUN_ID=9 GITHUB_RUN_ATTEMPT=2 GITHUB_SHA=c1 GITHUB_REPOSITORY=acme/shop GITHUB_SERVER_URL=https://ghe.example "
		gitlab    = "GITLAB_CI=true CI_PIPELINE_ID=9 CI_COMMIT_SHA=c1 CI_DEFAULT_BRANCH=trunk CI_PROJECT_ID=7 "
		runURL    = "https://ghe.example/acme/shop/actions/runs/9"
		commitURL = "https://ghe.example/acme/shop/commit/"
		shop      = `"repository": {"default_branch": "trunk"}`
	)
	for _, c := range []struct {
		name, env, event string
		given, want      info
	}{
		{name: "git alone", want: info{Attempt: 1, Commit: "git", Branch: "local", DefaultBranch: "origin"}},
		{name: "GitHub push", env: github + "GITHUB_REF=refs/heads/fix/a", event: shop,
			want: info{ID: "9", Attempt: 2, Commit: "c1", Branch: "fix/a", DefaultBranch: "trunk", URL: runURL, CommitURL: commitURL + "c1"}},
		{name: "flags win", env: github + "GITHUB_REF=refs/heads/a", event: shop, given: info{ID: "x", Commit: "c2", Branch: "refs/heads/b", DefaultBranch: "d"},
			want: info{ID: "x", Attempt: 2, Commit: "c2", Branch: "b", DefaultBranch: "d", URL: runURL, CommitURL: commitURL + "c2"}},
		{name: "GitHub tag named like the default branch", env: github + "GITHUB_REF_TYPE=tag GITHUB_REF_NAME=trunk", event: shop,
			want: info{ID: "9", Attempt: 2, Commit: "c1", Branch: "refs/tags/trunk", DefaultBranch: "trunk", URL: runURL, CommitURL: commitURL + "c1"}},
		{name: "GitHub fork", env: github + "GITHUB_REF=refs/pull/5/merge GITHUB_HEAD_REF=trunk",
			event: shop + `, "pull_request": {"number": 5, "head": {"sha": "h1", "ref": "trunk", "repo": {"full_name": "ann/shop"}}}`,
			want:  info{ID: "9", Attempt: 2, Commit: "c1", HeadCommit: "h1", Branch: "trunk", DefaultBranch: "trunk", PullRequest: 5, Fork: true, URL: runURL, CommitURL: commitURL + "h1"}},
		{name: "GitHub pull_request_target", env: github + "GITHUB_EVENT_NAME=pull_request_target GITHUB_REF=refs/heads/trunk",
			event: shop + `, "pull_request": {"number": 5, "head": {"sha": "h1", "ref": "a", "repo": {"full_name": "acme/shop"}}}`,
			want:  info{ID: "9", Attempt: 2, Commit: "h1", HeadCommit: "h1", Branch: "a", DefaultBranch: "trunk", PullRequest: 5, URL: runURL, CommitURL: commitURL + "h1"}},
		{name: "GitHub pull request in a container without the event", env: github + "GITHUB_EVENT_PATH=absent.json GITHUB_REF=refs/pull/5/merge GITHUB_HEAD_REF=a",
			want: info{ID: "9", Attempt: 2, Commit: "c1", Branch: "a", DefaultBranch: "origin", PullRequest: 5, URL: runURL, CommitURL: commitURL + "c1"}},
		{name: "GitHub merge queue", env: github + "GITHUB_REF=refs/heads/gh-readonly-queue/release/1/pr-12-0abc", event: shop,
			want: info{ID: "9", Attempt: 2, Commit: "c1", Branch: "gh-readonly-queue/release/1/pr-12-0abc", DefaultBranch: "trunk", PullRequest: 12, QueueBase: "release/1", URL: runURL, CommitURL: commitURL + "c1"}},
		{name: "a fork's branch named like a queue's", env: github,
			event: shop + `, "pull_request": {"number": 5, "head": {"sha": "c1", "ref": "gh-readonly-queue/trunk/pr-1-0", "repo": null}}`,
			want:  info{ID: "9", Attempt: 2, Commit: "c1", HeadCommit: "c1", Branch: "gh-readonly-queue/trunk/pr-1-0", DefaultBranch: "trunk", PullRequest: 5, Fork: true, URL: runURL, CommitURL: commitURL + "c1"}},
		{name: "GitHub follow-up to a fork's run", env: github + "GITHUB_REF=refs/heads/trunk",
			event: shop + `, "workflow_run": {"id": 4, "run_attempt": 1, "event": "pull_request", "html_url": "u", "head_sha": "h1", "head_branch": "trunk",
				"head_repository": {"full_name": "ann/shop"}, "pull_requests": [{"number": 3}]}`,
			want: info{ID: "4", Attempt: 1, Commit: "h1", HeadCommit: "h1", Branch: "trunk", DefaultBranch: "trunk", Fork: true, URL: "u", CommitURL: commitURL + "h1"}},
		{name: "GitLab retry", env: gitlab + "CI_COMMIT_REF_NAME=trunk CI_JOB_RETRY_COUNT=1 CI_PIPELINE_URL=u CI_PROJECT_URL=p",
			want: info{ID: "9", Attempt: 2, Commit: "c1", Branch: "trunk", DefaultBranch: "trunk", URL: "u", CommitURL: "p/-/commit/c1"}},
		{name: "GitLab fork", env: gitlab + "CI_COMMIT_REF_NAME=trunk CI_MERGE_REQUEST_IID=5 CI_MERGE_REQUEST_PROJECT_ID=6 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=7",
			want: info{ID: "9", Attempt: 1, Commit: "c1", Branch: "trunk", DefaultBranch: "trunk", PullRequest: 5, Fork: true}},
		{name: "GitLab merge train", env: gitlab + `CI_MERGE_REQUEST_IID=5 CI_MERGE_REQUEST_EVENT_TYPE=merge_train CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=a
				CI_MERGE_REQUEST_TARGET_BRANCH_NAME=trunk CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=h1 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=7`,
			want: info{ID: "9", Attempt: 1, Commit: "c1", HeadCommit: "h1", Branch: "a", DefaultBranch: "trunk", PullRequest: 5, QueueBase: "trunk"}},
		{name: "CircleCI", env: "CIRCLECI=true CIRCLE_PIPELINE_ID=p CIRCLE_SHA1=c1 CIRCLE_BRANCH=a CIRCLE_PULL_REQUEST=https://github.com/acme/shop/pull/5 CIRCLE_REPOSITORY_URL=git@github.com:acme/shop.git",
			want: info{ID: "p", Attempt: 1, Commit: "c1", Branch: "a", DefaultBranch: "origin", PullRequest: 5, CommitURL: "https://github.com/acme/shop/commit/c1"}},
		{name: "CircleCI's default branch, with a request open from it", env: "CIRCLECI=true CIRCLE_BRANCH=origin CIRCLE_PULL_REQUEST=https://github.com/acme/shop/pull/5",
			want: info{Attempt: 1, Commit: "git", Branch: "origin", DefaultBranch: "origin"}},
		{name: "a container with few of GitHub's variables", env: "GITHUB_RUN_ID=9 GITHUB_HEAD_REF=origin GITHUB_REF_NAME=5/merge",
			want: info{ID: "9", Attempt: 1, Commit: "git", Branch: "origin", DefaultBranch: "origin", PullRequest: 5}},
		{name: "Buildkite build of HEAD", env: "BUILDKITE=true BUILDKITE_BUILD_ID=b BUILDKITE_COMMIT=HEAD BUILDKITE_BRANCH=a BUILDKITE_PULL_REQUEST=false BUILDKITE_RETRY_COUNT=2 BUILDKITE_PIPELINE_DEFAULT_BRANCH=trunk",
			want: info{ID: "b", Attempt: 3, Commit: "git", Branch: "a", DefaultBranch: "trunk"}},
		{name: "Buildkite spells one repository two ways", env: "BUILDKITE=true BUILDKITE_COMMIT=c1 BUILDKITE_BRANCH=a BUILDKITE_PULL_REQUEST=5 BUILDKITE_REPO=git@git.example:acme/shop.git BUILDKITE_PULL_REQUEST_REPO=https://git.example/acme/shop",
			want: info{Attempt: 1, Commit: "c1", Branch: "a", DefaultBranch: "origin", PullRequest: 5}},
		{name: "Jenkins fork", env: "JENKINS_URL=j BUILD_TAG=t GIT_COMMIT=c1 BRANCH_NAME=PR-5 CHANGE_BRANCH=main CHANGE_ID=5 CHANGE_FORK=ann BUILD_URL=u",
			want: info{ID: "t", Attempt: 1, Commit: "c1", Branch: "main", DefaultBranch: "origin", PullRequest: 5, Fork: true, URL: "u"}},
		{name: "Jenkins keeps a password out of links", env: "JENKINS_HOME=j GIT_COMMIT=c1 GIT_BRANCH=origin/trunk BRANCH_IS_PRIMARY=true GIT_URL=https://me:secret@gitlab.com/acme/shop.git",
			want: info{Attempt: 1, Commit: "c1", Branch: "trunk", DefaultBranch: "trunk", CommitURL: "https://gitlab.com/acme/shop/-/commit/c1"}},
		{name: "Azure fork", env: `TF_BUILD=True BUILD_BUILDID=9 SYSTEM_JOBATTEMPT=2 BUILD_SOURCEVERSION=c1 BUILD_SOURCEBRANCH=refs/pull/5/merge SYSTEM_PULLREQUEST_SOURCEBRANCH=refs/heads/fix/a
				SYSTEM_PULLREQUEST_PULLREQUESTNUMBER=5 SYSTEM_PULLREQUEST_PULLREQUESTID=777 SYSTEM_PULLREQUEST_ISFORK=True SYSTEM_COLLECTIONURI=https://azure.example/acme/ SYSTEM_TEAMPROJECT=shop`,
			want: info{ID: "9", Attempt: 2, Commit: "c1", Branch: "fix/a", DefaultBranch: "origin", PullRequest: 5, Fork: true, URL: "https://azure.example/acme/shop/_build/results?buildId=9"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if c.event != "" {
				c.env += " GITHUB_EVENT_PATH=event.json"
				write(t, "event.json", "{"+c.event+"}")
			}
			ci, err := Detect(variables(c.env))
			got := ci.Complete(c.given, func() Checkout { return Checkout{"git", "local", "origin"} })
			if err != nil || got != c.want {
				t.Errorf("error %v\ngot  %+v\nwant %+v", err, got, c.want)
			}
		})
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestDamagedEventIsNotTakenForAPush(t *testing.T) {
	path := filepath.Join(t.TempDir(), "event.json")
	write(t, path, `{"pull_request": {"he`)
	if _, err := Detect(variables("GITHUB_ACTIONS=true GITHUB_EVENT_PATH=" + path)); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error that names the file", err)
	}
}

func TestShardCountsFromOne(t *testing.T) {
	for env, want := range map[string][2]int{
		"CI_NODE_INDEX=1 CI_NODE_TOTAL=4":                         {1, 4},
		"GITLAB_CI=true CI_NODE_TOTAL=1":                          {1, 1},
		"CIRCLE_NODE_INDEX=0 CIRCLE_NODE_TOTAL=4":                 {1, 4},
		"BUILDKITE_PARALLEL_JOB=3 BUILDKITE_PARALLEL_JOB_COUNT=4": {4, 4},
		"SYSTEM_JOBPOSITIONINPHASE=4 SYSTEM_TOTALJOBSINPHASE=4":   {4, 4},
		"CI_NODE_INDEX=0 CI_NODE_TOTAL=4":                         {},
		"CIRCLE_NODE_INDEX=4 CIRCLE_NODE_TOTAL=4":                 {},
		"CIRCLE_NODE_INDEX=x CIRCLE_NODE_TOTAL=4":                 {},
		"GITHUB_ACTIONS=true":                                     {},
	} {
		index, total, err := Shard(variables(env))
		if [2]int{index, total} != want || (err != nil) != (want[0] == 0) {
			t.Errorf("%s: got %d of %d (%v), want %v", env, index, total, err, want)
		}
	}
}

func TestTargetNeverGuessesAPrivateServersAddress(t *testing.T) {
	for _, c := range []struct {
		given             TargetChoice
		env, origin, want string
	}{
		{TargetChoice{}, "GH_TOKEN=t", "git@github.com:acme/shop.git", "github acme/shop https://api.github.com t"},
		{TargetChoice{}, "GITHUB_TOKEN=t", "https://gitlab.com/acme/web/shop", "gitlab acme/web/shop https://gitlab.com/api/v4 "},
		{TargetChoice{}, "GITHUB_REPOSITORY=a/b GITHUB_API_URL=https://ghe.example/api/v3 GITHUB_TOKEN=t", "https://github.com/c/d", "github a/b https://ghe.example/api/v3 t"},
		{TargetChoice{}, "CI_PROJECT_ID=8 CI_MERGE_REQUEST_PROJECT_ID=7 CI_API_V4_URL=https://l.example/api/v4 GITLAB_TOKEN=t", "", "gitlab 7 https://l.example/api/v4 t"},
		{TargetChoice{Forge: GitHub, API: "https://ghe.example/api/v3"}, "", "ssh://git@ghe.example:2222/acme/shop.git", "github acme/shop https://ghe.example/api/v3 "},
		{TargetChoice{Forge: GitHub}, "GITHUB_TOKEN=t", "git@ghe.example:acme/shop.git", "pass --api-url"},
		{TargetChoice{Forge: GitHub, Repository: "a/b"}, "CI_PROJECT_ID=8 CI_API_V4_URL=https://l.example/api/v4", "https://gitlab.com/a/b", "pass --api-url"},
		{TargetChoice{GitHub, "a/b", "https://me:secret@ghe.example"}, "", "", "no user or password"},
		{TargetChoice{}, "", "/srv/shop.git", "pass --forge"},
	} {
		target, err := c.given.Resolve(variables(c.env), ParseRemote(c.origin))
		if err != nil && !strings.Contains(err.Error(), c.want) ||
			err == nil && strings.Join([]string{target.Forge, target.Repository, target.API.String(), target.Token}, " ") != c.want {
			t.Errorf("%+v: got %+v, %v", c, target, err)
		}
	}
}

func TestTreeFindsEachRunnersTests(t *testing.T) {
	tree := NewTree(strings.Fields(`index.test.js web/index.test.js web/e2e/cart.spec.ts a/same.spec.ts b/same.spec.ts api/tests/test_pay.py
		app/src/test/java/com/acme/CartTest.java pkg/cart/cart.go pkg/cart/cart_test.go`))
	for id, want := range map[result.Identity]string{
		{File: "cart.spec.ts"}:                                "web/e2e/cart.spec.ts",
		{File: "index.test.js"}:                               "index.test.js",
		{File: "/home/runner/work/shop/web/index.test.js"}:    "web/index.test.js",
		{Class: "e2e/cart.spec.ts"}:                           "web/e2e/cart.spec.ts",
		{Class: "tests.test_pay.TestCard"}:                    "api/tests/test_pay.py",
		{Class: "com.acme.CartTest$Empty"}:                    "app/src/test/java/com/acme/CartTest.java",
		{Class: "example.com/shop/pkg/cart"}:                  "pkg/cart/cart_test.go",
		{File: "same.spec.ts"}:                                "",
		{File: "art.spec.ts", Class: "org.other.CartTest"}:    "",
		{Name: "a test that says nothing about where it is."}: "",
	} {
		if got := tree.Source(id); got != want {
			t.Errorf("%+v: got %q, want %q", id, got, want)
		}
	}
}
