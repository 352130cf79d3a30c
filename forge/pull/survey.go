package pull

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// state is what the forge holds of a Proposal.
type state struct {
	baseName, baseHead string
	baseFile           []byte
	branchHead         string
	// pending is the branch's file, if the branch holds the bot's commit and nothing else.
	pending []byte
	// peoplePushed says that rewriting the branch would lose somebody's work.
	peoplePushed bool
	// request is the open one, else the latest that ended at the branch's head, else zero.
	request request
}

func survey(ctx context.Context, forge api, p Proposal) (now state, err error) {
	if now.baseName = p.Base; p.Base == "" {
		if now.baseName, err = forge.defaultBranch(ctx); err != nil {
			return now, err
		}
	}
	if now.baseName == p.Branch {
		return now, fmt.Errorf("the bot needs a branch of its own, and %s is the base", p.Branch)
	}
	if now.baseHead, err = forge.head(ctx, now.baseName); err != nil {
		return now, err
	} else if now.baseHead == "" {
		return now, fmt.Errorf("the repository has no branch %s, or the token cannot see it", now.baseName)
	}
	if now.baseFile, err = forge.file(ctx, now.baseHead, p.Path); err != nil {
		return now, err
	}
	if now.branchHead, err = forge.head(ctx, p.Branch); err != nil {
		return now, err
	}
	requests, err := forge.requests(ctx, "", p.Branch)
	if err != nil {
		return now, err
	}
	for _, request := range slices.Backward(requests) {
		if request.open && request.base != now.baseName {
			return now, fmt.Errorf("%s already has a request into %s; give each base a branch of its own", p.Branch, request.base)
		}
		if request.open || !now.request.open && request.head == now.branchHead {
			now.request = request
		}
	}
	if now.branchHead != "" {
		err = now.inspectBranch(ctx, forge, p.Path)
	}
	return now, err
}

// inspectBranch goes by content, not by author: the bot may use a person's token, and a person may
// amend its commit.
func (now *state) inspectBranch(ctx context.Context, forge api, path string) error {
	messages, paths, err := forge.ahead(ctx, now.baseHead, now.branchHead)
	if err != nil {
		return err
	}
	if len(messages) == 1 && slices.Equal(paths, []string{path}) {
		content, err := forge.file(ctx, now.branchHead, path)
		if err != nil {
			return err
		}
		if strings.Contains(messages[0], trailer(content)) {
			now.pending = content
			return nil
		}
	}
	// A squashed or rebased merge leaves the branch ahead, although nothing on it can be lost.
	now.peoplePushed = len(messages) > 0 && !now.request.merged
	return nil
}
