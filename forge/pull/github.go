package pull

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/repmerge/repmerge/forge"
)

const pageSize = 100

type githubAPI struct {
	client      *github.Client
	owner, name string
}

func newGitHub(target forge.Target, httpClient *http.Client) (api, error) {
	owner, name, _ := strings.Cut(target.Repository, "/")
	if owner == "" || name == "" || strings.Contains(name, "/") {
		return nil, fmt.Errorf("the repository %q is not OWNER/NAME", target.Repository)
	}
	client, err := github.NewClient(github.WithHTTPClient(httpClient), github.WithURLs(new(target.API.String()), nil),
		github.WithAuthToken(target.Token), github.WithUserAgent("repmerge"), github.WithDisableRateLimitCheck())
	return githubAPI{client, owner, name}, err
}

func (g githubAPI) defaultBranch(ctx context.Context) (string, error) {
	repository, _, err := g.client.Repositories.Get(ctx, g.owner, g.name)
	return repository.GetDefaultBranch(), err
}

func (g githubAPI) head(ctx context.Context, branch string) (string, error) {
	ref, _, err := g.client.Git.GetRef(ctx, g.owner, g.name, "heads/"+branch)
	return ref.GetObject().GetSHA(), unlessMissing(err)
}

func (g githubAPI) file(ctx context.Context, commit, path string) ([]byte, error) {
	file, _, _, err := g.client.Repositories.GetContents(ctx, g.owner, g.name, path, &github.RepositoryContentGetOptions{Ref: commit})
	switch {
	case err != nil:
		return nil, unlessMissing(err)
	case file == nil:
		return nil, fmt.Errorf("%s is a folder", path)
	case file.GetEncoding() == "none": // over 1 MB
		content, _, err := g.client.Git.GetBlobRaw(ctx, g.owner, g.name, file.GetSHA())
		return content, err
	}
	content, err := file.GetContent()
	return []byte(content), err
}

func (g githubAPI) ahead(ctx context.Context, base, head string) (messages, paths []string, err error) {
	comparison, _, err := g.client.Repositories.CompareCommits(ctx, g.owner, g.name, base, head, nil)
	if err != nil {
		return nil, nil, err
	}
	for _, commit := range comparison.Commits {
		messages = append(messages, commit.GetCommit().GetMessage())
	}
	for _, file := range comparison.Files {
		paths = append(paths, file.GetFilename())
	}
	return messages, paths, nil
}

func (g githubAPI) push(ctx context.Context, change commit) error {
	git := g.client.Git
	parent, _, err := git.GetCommit(ctx, g.owner, g.name, change.parent)
	if err != nil {
		return err
	}
	entry := &github.TreeEntry{Path: &change.path, Mode: new("100644"), Type: new("blob"), Content: new(string(change.content))}
	tree, _, err := git.CreateTree(ctx, g.owner, g.name, parent.GetTree().GetSHA(), []*github.TreeEntry{entry})
	if err != nil {
		return err
	}
	created, _, err := git.CreateCommit(ctx, g.owner, g.name,
		github.Commit{Message: &change.message, Tree: tree, Parents: []*github.Commit{{SHA: &change.parent}}}, nil)
	if err != nil {
		return err
	}
	ref := "refs/heads/" + change.branch
	if change.branchExists {
		_, _, err = git.UpdateRef(ctx, g.owner, g.name, ref, github.UpdateRef{SHA: created.GetSHA(), Force: new(true)})
	} else {
		_, _, err = git.CreateRef(ctx, g.owner, g.name, github.CreateRef{Ref: ref, SHA: created.GetSHA()})
	}
	return err
}

func (g githubAPI) deleteBranch(ctx context.Context, branch string) error {
	_, err := g.client.Git.DeleteRef(ctx, g.owner, g.name, "heads/"+branch)
	if status(err) == http.StatusUnprocessableEntity && strings.Contains(err.Error(), "does not exist") {
		return nil
	}
	return unlessMissing(err)
}

func (g githubAPI) requests(ctx context.Context, owner, branch string) (found []request, _ error) {
	owner = cmp.Or(owner, g.owner)
	options := &github.PullRequestListOptions{State: "all", Head: owner + ":" + branch}
	options.PerPage = pageSize
	for pull, err := range g.client.PullRequests.ListIter(ctx, g.owner, g.name, options) {
		if err != nil {
			return nil, err
		}
		// A filter that GitHub cannot resolve lists everything.
		if head := pull.GetHead(); head.GetRef() == branch && strings.EqualFold(cmp.Or(head.GetUser().GetLogin(), owner), owner) {
			found = append(found, request{
				number: pull.GetNumber(), url: pull.GetHTMLURL(), title: pull.GetTitle(), body: pull.GetBody(),
				base: pull.GetBase().GetRef(), head: pull.GetHead().GetSHA(),
				open: pull.GetState() == "open", merged: pull.MergedAt != nil,
			})
		}
	}
	return found, nil
}

func (g githubAPI) requestHead(ctx context.Context, number int) (string, error) {
	pull, _, err := g.client.PullRequests.Get(ctx, g.owner, g.name, number)
	return pull.GetHead().GetSHA(), err
}

func (g githubAPI) openRequest(ctx context.Context, branch, base, title, body string) (string, error) {
	pull, _, err := g.client.PullRequests.Create(ctx, g.owner, g.name,
		github.CreatePullRequest{Head: branch, Base: base, Title: &title, Body: &body})
	return pull.GetHTMLURL(), err
}

func (g githubAPI) editRequest(ctx context.Context, number int, title, body string) error {
	_, _, err := g.client.PullRequests.Edit(ctx, g.owner, g.name, number, &github.PullRequest{Title: &title, Body: &body})
	return err
}

func (g githubAPI) closeRequest(ctx context.Context, number int) error {
	_, _, err := g.client.PullRequests.Edit(ctx, g.owner, g.name, number, &github.PullRequest{State: new("closed")})
	return err
}

func (g githubAPI) ownComments(ctx context.Context, number int) (own []comment, _ error) {
	// The token of a workflow or an app may not ask who it is, but it always writes as a bot.
	self, _, err := g.client.Users.Get(ctx, "")
	if status(err) != http.StatusForbidden && unlessMissing(err) != nil {
		return nil, err
	}
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: pageSize}}
	for found, err := range g.client.Issues.ListCommentsIter(ctx, g.owner, g.name, number, options) {
		if err != nil {
			return nil, err
		}
		author := found.GetUser().GetLogin()
		if self == nil && strings.HasSuffix(author, "[bot]") || self != nil && author == self.GetLogin() {
			own = append(own, comment{found.GetID(), found.GetBody()})
		}
	}
	return own, nil
}

func (g githubAPI) addComment(ctx context.Context, number int, body string) error {
	_, _, err := g.client.Issues.CreateComment(ctx, g.owner, g.name, number, github.IssueCommentRequest{Body: body})
	return err
}

func (g githubAPI) editComment(ctx context.Context, _ int, id int64, body string) error {
	_, _, err := g.client.Issues.UpdateComment(ctx, g.owner, g.name, id, github.IssueCommentRequest{Body: body})
	return err
}

func (g githubAPI) deleteComment(ctx context.Context, _ int, id int64) error {
	_, err := g.client.Issues.DeleteComment(ctx, g.owner, g.name, id)
	return unlessMissing(err)
}
