// Package pull keeps comments and a bot's pull request up to date on GitHub and GitLab. Each
// operation reads the forge's state and makes only the writes that are missing, so it can be repeated.
package pull

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/internal/text"
)

// BodyLimit is the most bytes to put in a comment or a description. GitHub takes 65,536 characters,
// and the rest is room for markers.
const BodyLimit = 60_000

// api is what both forges can do. A missing file or branch is a zero value, not an error.
type api interface {
	defaultBranch(ctx context.Context) (string, error)
	head(ctx context.Context, branch string) (commit string, err error)
	file(ctx context.Context, commit, path string) ([]byte, error)
	// ahead gives the messages of the commits that head has and base lacks, and the paths that they change.
	ahead(ctx context.Context, base, head string) (messages, paths []string, err error)
	push(ctx context.Context, change commit) error
	deleteBranch(ctx context.Context, branch string) error

	// requests lists those from a branch, newest first. The owner is a fork's, or empty.
	requests(ctx context.Context, owner, branch string) ([]request, error)
	requestHead(ctx context.Context, number int) (commit string, err error)
	openRequest(ctx context.Context, branch, base, title, body string) (url string, err error)
	editRequest(ctx context.Context, number int, title, body string) error
	closeRequest(ctx context.Context, number int) error

	// ownComments lists the comments that this token's account wrote, oldest first.
	ownComments(ctx context.Context, number int) ([]comment, error)
	addComment(ctx context.Context, number int, body string) error
	editComment(ctx context.Context, number int, id int64, body string) error
	deleteComment(ctx context.Context, number int, id int64) error
}

// commit changes one file on top of parent, and becomes the head of branch.
type commit struct {
	branch, parent, message, path string
	content                       []byte
	branchExists, fileExists      bool
}

type request struct {
	number                       int
	url, title, body, base, head string
	open, merged                 bool
}

type comment struct {
	id   int64
	body string
}

// Repository is one repository on a forge.
type Repository struct {
	api    api
	target forge.Target
}

// Open prepares a client, and sends nothing yet.
func Open(target forge.Target) (*Repository, error) {
	if err := target.RequireToken(); err != nil {
		return nil, err
	}
	newAPI := newGitHub
	if target.Forge == forge.GitLab {
		newAPI = newGitLab
	}
	client, err := newAPI(target, newHTTPClient(target.API))
	return &Repository{client, target}, err
}

// ErrForbidden marks a refusal to let the token write.
var ErrForbidden = errors.New("the token is not allowed to do this")

// converge repeats an operation whose write may or may not have happened, or lost a race. The
// operation starts by reading, so it never makes a write twice.
func (r *Repository) converge(ctx context.Context, operation func() error) error {
	err := operation()
	for try := 1; try < maxTries && unsettled(err); try++ {
		if err = sleep(ctx, time.Duration(try)*retryPause); err == nil {
			err = operation()
		}
	}
	return r.explain(err)
}

func unsettled(err error) bool {
	switch status(err) {
	case http.StatusConflict:
		return true
	case http.StatusUnprocessableEntity, http.StatusBadRequest:
		return strings.Contains(err.Error(), "already exists")
	}
	return errors.Is(err, errUnanswered)
}

// explain adds the remedy, and keeps the token out of the message even if a server repeats it.
func (r *Repository) explain(err error) error {
	if err == nil {
		return nil
	}
	cause := strings.TrimSuffix(strings.ReplaceAll(err.Error(), r.target.Token, "[token]"), " []")
	cause = text.Shorten(text.Line(cause), 600)
	switch status(err) {
	case http.StatusUnauthorized:
		return fmt.Errorf("the token in %s was refused; it may have expired (%s)", r.target.TokenVariable, cause)
	case http.StatusForbidden:
		return fmt.Errorf("%w (%s)", ErrForbidden, cause)
	case http.StatusNotFound:
		return fmt.Errorf("not found: check the repository, the request's number, and that the token in %s can see them (%s)",
			r.target.TokenVariable, cause)
	}
	return errors.New(cause)
}

// status gives the HTTP status of a forge's refusal, or 0.
func status(err error) int {
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return refusal.Response.StatusCode
	}
	if refusal, ok := errors.AsType[*gitlab.ErrorResponse](err); ok {
		return refusal.StatusCode
	}
	return 0
}

func unlessMissing(err error) error {
	if status(err) == http.StatusNotFound {
		return nil
	}
	return err
}

// postable gives a body as the forges store it. GitLab runs a line that starts with "/" as a quick
// action, and some bots on GitHub do too, so a zero-width space goes before it.
func postable(body string) string {
	return strings.TrimSpace(strings.ReplaceAll(body, "\n/", "\n\u200b/"))
}
