package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/internal/textfile"
)

type githubRepository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type githubEvent struct {
	Repository  githubRepository
	PullRequest *struct {
		Number int
		Head   struct {
			SHA, Ref string
			Repo     githubRepository // null once a fork is deleted
		}
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	WorkflowRun *struct {
		ID             int64
		Event          string
		Attempt        int                    `json:"run_attempt"`
		URL            string                 `json:"html_url"`
		HeadSHA        string                 `json:"head_sha"`
		HeadBranch     string                 `json:"head_branch"`
		HeadRepository githubRepository       `json:"head_repository"`
		PullRequests   []struct{ Number int } `json:"pull_requests"` // empty for forks
	} `json:"workflow_run"`
}

func githubActions(env Env) (CI, error) {
	event, err := readGitHubEvent(env("GITHUB_EVENT_PATH"))
	if err != nil {
		return CI{}, err
	}
	repository := cmp.Or(env("GITHUB_REPOSITORY"), event.Repository.FullName)

	var ci CI
	ci.ID, ci.Attempt = env("GITHUB_RUN_ID"), env.number("GITHUB_RUN_ATTEMPT")
	ci.Commit, ci.DefaultBranch = env("GITHUB_SHA"), event.Repository.DefaultBranch
	ci.Branch = cmp.Or(env("GITHUB_HEAD_REF"), BranchName(env("GITHUB_REF")), env("GITHUB_REF_NAME"))
	if env("GITHUB_REF_TYPE") == "tag" {
		ci.Branch = tagRef(env("GITHUB_REF_NAME"))
	}
	if ref, ok := strings.CutPrefix(env("GITHUB_REF"), "refs/pull/"); ok || env("GITHUB_HEAD_REF") != "" {
		ci.PullRequest, _ = strconv.Atoi(strings.TrimSuffix(cmp.Or(ref, env("GITHUB_REF_NAME")), "/merge"))
	}
	if repository != "" {
		home := cmp.Or(env("GITHUB_SERVER_URL"), "https://github.com") + "/" + repository
		ci.URL, ci.commitPages = home+"/actions/runs/"+ci.ID, home+"/commit/"
	}

	switch pull, run := event.PullRequest, event.WorkflowRun; {
	case pull != nil:
		ci.PullRequest, ci.HeadCommit = cmp.Or(pull.Number, ci.PullRequest), pull.Head.SHA
		ci.Branch, ci.HeadRepository = cmp.Or(pull.Head.Ref, ci.Branch), pull.Head.Repo.FullName
		ci.Fork = !strings.EqualFold(ci.HeadRepository, repository)
		if env("GITHUB_EVENT_NAME") == "pull_request_target" {
			ci.Commit = pull.Head.SHA // GITHUB_SHA is the base's here
		}
	case run != nil: // the variables describe the default branch, but the results are the other run's
		ci.ID, ci.Attempt, ci.URL = strconv.FormatInt(run.ID, 10), run.Attempt, run.URL
		ci.Commit, ci.Branch = run.HeadSHA, run.HeadBranch
		ci.Fork = !strings.EqualFold(run.HeadRepository.FullName, repository)
		if strings.HasPrefix(run.Event, "pull_request") {
			ci.HeadCommit, ci.HeadRepository = run.HeadSHA, run.HeadRepository.FullName
			if len(run.PullRequests) == 1 && !ci.Fork {
				ci.PullRequest = run.PullRequests[0].Number
			}
		}
	case event.Issue.PullRequest != nil:
		ci.PullRequest = event.Issue.Number
	}
	return ci, nil
}

// readGitHubEvent accepts a missing file, since a container may get the variables without it.
func readGitHubEvent(path string) (event githubEvent, err error) {
	content, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return event, nil
	} else if err == nil {
		err = json.Unmarshal(content, &event)
	}
	if err != nil {
		return event, fmt.Errorf("cannot read the event in %s, which GITHUB_EVENT_PATH names: %w", path, err)
	}
	return event, nil
}
