package pull

import (
	"context"
	"encoding/base64"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/repmerge/repmerge/forge"
)

type gitlabAPI struct {
	client  *gitlab.Client
	project string
}

func newGitLab(target forge.Target, httpClient *http.Client) (api, error) {
	client, err := gitlab.NewClient(target.Token, gitlab.WithHTTPClient(httpClient), gitlab.WithBaseURL(target.API.String()),
		gitlab.WithUserAgent("repmerge"), gitlab.WithoutRetries(), gitlab.WithDetailedNotFoundErrors())
	return gitlabAPI{client, target.Repository}, err
}

func (g gitlabAPI) defaultBranch(ctx context.Context) (string, error) {
	project, _, err := g.client.Projects.GetProject(g.project, nil, gitlab.WithContext(ctx))
	if err != nil {
		return "", err
	}
	return project.DefaultBranch, nil
}

func (g gitlabAPI) head(ctx context.Context, branch string) (string, error) {
	found, _, err := g.client.Branches.GetBranch(g.project, branch, gitlab.WithContext(ctx))
	if err != nil || found.Commit == nil {
		return "", unlessMissing(err)
	}
	return found.Commit.ID, nil
}

func (g gitlabAPI) file(ctx context.Context, commit, path string) ([]byte, error) {
	file, _, err := g.client.RepositoryFiles.GetFile(g.project, path, &gitlab.GetFileOptions{Ref: &commit}, gitlab.WithContext(ctx))
	if err != nil {
		return nil, unlessMissing(err)
	}
	return base64.StdEncoding.DecodeString(file.Content)
}

func (g gitlabAPI) ahead(ctx context.Context, base, head string) (messages, paths []string, err error) {
	comparison, _, err := g.client.Repositories.Compare(g.project, &gitlab.CompareOptions{From: &base, To: &head}, gitlab.WithContext(ctx))
	if err != nil {
		return nil, nil, err
	}
	for _, commit := range comparison.Commits {
		messages = append(messages, commit.Message)
	}
	for _, diff := range comparison.Diffs {
		paths = append(paths, diff.NewPath)
	}
	return messages, paths, nil
}

func (g gitlabAPI) push(ctx context.Context, change commit) error {
	action := gitlab.FileCreate
	if change.fileExists {
		action = gitlab.FileUpdate
	}
	_, _, err := g.client.Commits.CreateCommit(g.project, &gitlab.CreateCommitOptions{
		Branch: &change.branch, StartSHA: &change.parent, Force: &change.branchExists, CommitMessage: &change.message,
		Actions: []*gitlab.CommitActionOptions{{Action: &action, FilePath: &change.path, Content: new(string(change.content))}},
	}, gitlab.WithContext(ctx))
	return err
}

func (g gitlabAPI) deleteBranch(ctx context.Context, branch string) error {
	_, err := g.client.Branches.DeleteBranch(g.project, branch, gitlab.WithContext(ctx))
	return unlessMissing(err)
}

func (g gitlabAPI) requests(ctx context.Context, _, branch string) (found []request, _ error) {
	options := &gitlab.ListProjectMergeRequestsOptions{SourceBranch: &branch, ListOptions: gitlab.ListOptions{PerPage: pageSize}}
	all, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
		return g.client.MergeRequests.ListProjectMergeRequests(g.project, options, gitlab.WithContext(ctx), page)
	})
	for _, merge := range all {
		if merge.SourceProjectID == merge.TargetProjectID { // a fork may have a branch of the same name
			found = append(found, request{
				number: int(merge.IID), url: merge.WebURL, title: merge.Title, body: merge.Description,
				base: merge.TargetBranch, head: merge.SHA,
				open: merge.State == "opened" || merge.State == "locked", merged: merge.State == "merged",
			})
		}
	}
	return found, err
}

func (g gitlabAPI) requestHead(ctx context.Context, number int) (string, error) {
	merge, _, err := g.client.MergeRequests.GetMergeRequest(g.project, int64(number), nil, gitlab.WithContext(ctx))
	if err != nil {
		return "", err
	}
	return merge.SHA, nil
}

func (g gitlabAPI) openRequest(ctx context.Context, branch, base, title, body string) (string, error) {
	merge, _, err := g.client.MergeRequests.CreateMergeRequest(g.project, &gitlab.CreateMergeRequestOptions{
		SourceBranch: &branch, TargetBranch: &base, Title: &title, Description: &body, RemoveSourceBranch: new(true),
	}, gitlab.WithContext(ctx))
	if err != nil {
		return "", err
	}
	return merge.WebURL, nil
}

func (g gitlabAPI) editRequest(ctx context.Context, number int, title, body string) error {
	return g.updateRequest(ctx, number, &gitlab.UpdateMergeRequestOptions{Title: &title, Description: &body})
}

func (g gitlabAPI) closeRequest(ctx context.Context, number int) error {
	return g.updateRequest(ctx, number, &gitlab.UpdateMergeRequestOptions{StateEvent: new("close")})
}

func (g gitlabAPI) updateRequest(ctx context.Context, number int, options *gitlab.UpdateMergeRequestOptions) error {
	_, _, err := g.client.MergeRequests.UpdateMergeRequest(g.project, int64(number), options, gitlab.WithContext(ctx))
	return err
}

func (g gitlabAPI) ownComments(ctx context.Context, number int) (own []comment, _ error) {
	self, _, err := g.client.Users.CurrentUser(gitlab.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	options := &gitlab.ListMergeRequestNotesOptions{Sort: new("asc"), ListOptions: gitlab.ListOptions{PerPage: pageSize}}
	notes, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Note, *gitlab.Response, error) {
		return g.client.Notes.ListMergeRequestNotes(g.project, int64(number), options, gitlab.WithContext(ctx), page)
	})
	for _, note := range notes {
		if note.Author.ID == self.ID {
			own = append(own, comment{note.ID, note.Body})
		}
	}
	return own, err
}

func (g gitlabAPI) addComment(ctx context.Context, number int, body string) error {
	_, _, err := g.client.Notes.CreateMergeRequestNote(g.project, int64(number),
		&gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return err
}

func (g gitlabAPI) editComment(ctx context.Context, number int, id int64, body string) error {
	_, _, err := g.client.Notes.UpdateMergeRequestNote(g.project, int64(number), id,
		&gitlab.UpdateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	return err
}

func (g gitlabAPI) deleteComment(ctx context.Context, number int, id int64) error {
	_, err := g.client.Notes.DeleteMergeRequestNote(g.project, int64(number), id, gitlab.WithContext(ctx))
	return unlessMissing(err)
}
