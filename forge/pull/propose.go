package pull

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
)

// Proposal is a standing pull request that changes one file.
type Proposal struct {
	// Base is the branch to merge into; empty means the repository's default.
	Base, Branch, Path string
	// Draft works out the change from the file on the base branch and the one that awaits review.
	// Either is nil if there is none.
	Draft func(base, pending []byte) (Change, error)
}

// Change is what a Proposal wants now. Content equal to the base's means nothing to propose.
type Change struct {
	Content     []byte
	Title, Body string
}

// Plan is the writes that bring the forge in line with a Proposal.
type Plan struct {
	Steps []Step
	// Outcome says in a sentence how things stand after the steps.
	Outcome string
	// URL is the request's page, once there is one.
	URL string
}

// Step is one write, with all the text that it sends.
type Step struct {
	Action, Text string
	send         func(context.Context, api) error
}

// Propose opens, updates or closes the request.
func (r *Repository) Propose(ctx context.Context, p Proposal) (plan *Plan, err error) {
	err = r.converge(ctx, func() (err error) {
		if plan, err = r.plan(ctx, p); err != nil {
			return err
		}
		for _, step := range plan.Steps {
			if err := step.send(ctx, r.api); err != nil {
				return fmt.Errorf("cannot %s: %w", step.Action, err)
			}
		}
		return nil
	})
	return plan, err
}

// Preview reads the forge and plans, but writes nothing.
func (r *Repository) Preview(ctx context.Context, p Proposal) (*Plan, error) {
	plan, err := r.plan(ctx, p)
	return plan, r.explain(err)
}

// PreviewOffline plans for a forge that has the given file on its base branch, and no request yet.
func PreviewOffline(p Proposal, base []byte) (*Plan, error) {
	return p.plan(state{baseName: cmp.Or(p.Base, "the default branch"), baseFile: base})
}

func (r *Repository) plan(ctx context.Context, p Proposal) (*Plan, error) {
	now, err := survey(ctx, r.api, p)
	if err != nil {
		return nil, err
	}
	return p.plan(now)
}

func (p Proposal) plan(now state) (*Plan, error) {
	plan := &Plan{URL: now.request.url}
	if now.peoplePushed {
		plan.Outcome = fmt.Sprintf("people have pushed to %s, so it was left alone; merge or delete it to get new proposals", p.Branch)
		return plan, nil
	}
	change, err := p.Draft(now.baseFile, now.pending)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(change.Content, now.baseFile) {
		p.withdraw(plan, now)
		return plan, nil
	}

	pushed := bytes.Equal(change.Content, now.pending)
	if pushed && now.request.number != 0 && !now.request.open && !now.request.merged {
		plan.Outcome = fmt.Sprintf("this change was closed without merging; delete the branch %s to propose it again", p.Branch)
		return plan, nil
	}
	if !pushed {
		c := commit{
			branch: p.Branch, parent: now.baseHead, path: p.Path, content: change.Content,
			message:      change.Title + "\n\n" + trailer(change.Content),
			branchExists: now.branchHead != "", fileExists: now.baseFile != nil,
		}
		plan.add(fmt.Sprintf("commit %s to %s, on top of %s", p.Path, p.Branch, now.baseName), c.message+"\n\n"+string(c.content),
			func(ctx context.Context, forge api) error { return forge.push(ctx, c) })
	}
	p.describe(plan, now, change.Title, postable(change.Body))
	return plan, nil
}

func (p Proposal) describe(plan *Plan, now state, title, body string) {
	switch request := now.request; {
	case !request.open:
		plan.Outcome = "opened the request"
		plan.add("open a request into "+now.baseName, title+"\n\n"+body, func(ctx context.Context, forge api) (err error) {
			plan.URL, err = forge.openRequest(ctx, p.Branch, now.baseName, title, body)
			return err
		})
	case request.title != title || request.body != body:
		plan.add(fmt.Sprintf("update request %d", request.number), title+"\n\n"+body,
			func(ctx context.Context, forge api) error { return forge.editRequest(ctx, request.number, title, body) })
		fallthrough
	case len(plan.Steps) > 0:
		plan.Outcome = "updated the request"
	default:
		plan.Outcome = "the request is up to date"
	}
}

func (p Proposal) withdraw(plan *Plan, now state) {
	plan.Outcome, plan.URL = "there is nothing to propose", ""
	if request := now.request; request.open {
		plan.Outcome, plan.URL = "closed the request, since nothing is left to propose", request.url
		plan.add(fmt.Sprintf("close request %d", request.number), "",
			func(ctx context.Context, forge api) error { return forge.closeRequest(ctx, request.number) })
	}
	if now.pending != nil {
		plan.add("delete the branch "+p.Branch, "", func(ctx context.Context, forge api) error { return forge.deleteBranch(ctx, p.Branch) })
	}
}

func (plan *Plan) add(action, text string, send func(context.Context, api) error) {
	plan.Steps = append(plan.Steps, Step{action, text, send})
}

// trailer ends the bot's commit message, and records the file as the bot left it.
func trailer(content []byte) string {
	digest := sha256.Sum256(content)
	return fmt.Sprintf("Repmerge-Content: %x", digest[:10])
}
