package pull

import (
	"context"
	"net/url"
	"slices"
	"strings"
)

// Comment is one report's comment on a request.
type Comment struct {
	// Name tells apart the comments of several reports.
	Name string
	// Commit is the head of the request when the run began, if known.
	Commit   string
	Markdown string
}

func (c Comment) marker() string { return "<!-- repmerge report=" + url.QueryEscape(c.Name) + " " }

func commitMarker(commit string) string { return "commit=" + url.QueryEscape(commit) + " -->" }

// Body is the whole text to post.
func (c Comment) Body() string {
	return postable(c.marker() + commitMarker(c.Commit) + "\n" + c.Markdown)
}

// FindRequest gives the number of a branch's open request, or 0. The owner is a fork's, or empty.
func (r *Repository) FindRequest(ctx context.Context, owner, branch string) (int, error) {
	requests, err := r.api.requests(ctx, owner, branch)
	for _, request := range requests {
		if request.open {
			return request.number, nil
		}
	}
	return 0, r.explain(err)
}

// KeepComment makes c the only comment of its name on a request, and says what it did.
func (r *Repository) KeepComment(ctx context.Context, number int, c Comment) (outcome string, err error) {
	err = r.converge(ctx, func() (err error) {
		outcome, err = r.syncComment(ctx, number, c)
		return err
	})
	return outcome, err
}

func (r *Repository) syncComment(ctx context.Context, number int, c Comment) (outcome string, err error) {
	own, err := r.api.ownComments(ctx, number)
	if err != nil {
		return "", err
	}
	own = slices.DeleteFunc(own, func(other comment) bool { return !strings.HasPrefix(other.body, c.marker()) })
	if len(own) == 0 {
		return "added the comment", r.api.addComment(ctx, number, c.Body())
	}
	for _, duplicate := range own[1:] { // two jobs commented at once
		if err := r.api.deleteComment(ctx, number, duplicate.id); err != nil {
			return "", err
		}
	}

	current := own[0]
	describes := func(commit string) bool { return strings.HasPrefix(current.body, c.marker()+commitMarker(commit)) }
	if current.body == c.Body() {
		return "the comment is up to date", nil
	}
	if c.Commit != "" && !describes(c.Commit) { // a slow run must not replace the verdict on a later push
		head, err := r.api.requestHead(ctx, number)
		if err != nil || describes(head) {
			return "left the comment alone, since it describes a newer commit", err
		}
	}
	return "updated the comment", r.api.editComment(ctx, number, current.id, c.Body())
}
