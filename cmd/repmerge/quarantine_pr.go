package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/forge/owners"
	"github.com/repmerge/repmerge/forge/pull"
	"github.com/repmerge/repmerge/quarantine"
	"github.com/repmerge/repmerge/render/health"
	"github.com/repmerge/repmerge/result"
)

// quarantineBot is "quarantine --pr".
type quarantineBot struct {
	forgeFlags
	enabled bool
	branch  string
}

func (b *quarantineBot) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&b.enabled, "pr", false, "open, update or close one pull request with the change")
	cmd.Flags().StringVar(&b.branch, "pr-branch", "", "the `name` of the request's branch (default: repmerge/quarantine, and any --suite)")
	b.forgeFlags.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("write", "pr")
	cmd.MarkFlagsMutuallyExclusive("write", "dry-run")
}

// codeOwners gives the function that names a test's owners.
func (b *quarantineBot) codeOwners(ctx context.Context) (func(*result.Identity) string, error) {
	root, _ := forge.Root()
	target, _ := b.target(ctx) // an unknown forge gets GitHub's rules
	rules, err := owners.Load(root, cmp.Or(b.choice.Forge, target.Forge) == forge.GitLab)
	tree := sync.OnceValue(func() forge.Tree { return forge.ReadTree(ctx) })
	return func(test *result.Identity) string {
		return strings.Join(rules.Of(cmp.Or(tree().Source(*test), test.Group())), " ")
	}, err
}

// propose decides from the file on the forge, since the checkout may be behind it. It gives the
// decisions, unless a dry run has printed them or people have taken the branch over.
func (b *quarantineBot) propose(cmd *cobra.Command, path, base string, tests []result.Flakiness, options quarantine.Options) (*quarantine.Proposal, error) {
	inRepository, err := repositoryPath(path)
	if err != nil {
		return nil, err
	}
	var decided *quarantine.Proposal
	proposal := pull.Proposal{Base: base, Branch: cmp.Or(b.branch, botBranch(options.Pipeline)), Path: inRepository}
	proposal.Draft = func(content, pending []byte) (pull.Change, error) {
		file, err := quarantine.Parse(inRepository, content)
		if err != nil {
			return pull.Change{}, err
		}
		options.Pending, _ = quarantine.Parse(inRepository, pending) // it only lends dates
		if decided, err = quarantine.Propose(file, tests, options); err != nil || !decided.Changed {
			return pull.Change{Content: content}, err
		}
		title, body := health.Request(decided, pull.BodyLimit)
		return pull.Change{Content: decided.Content, Title: title, Body: body}, nil
	}

	repository, err := b.open(cmd.Context())
	switch {
	case b.dryRun && (cmd.Flags().Changed("format") || cmd.Flags().Changed("output")): // they ask for the decisions
		err = previewRequest(cmd, cmd.ErrOrStderr(), proposal, path, repository, err)
		return decided, err
	case b.dryRun:
		return nil, previewRequest(cmd, cmd.OutOrStdout(), proposal, path, repository, err)
	case err != nil:
		return nil, err
	}
	plan, err := repository.Propose(cmd.Context(), proposal)
	if errors.Is(err, pull.ErrForbidden) {
		return nil, fmt.Errorf("%w\n"+`On GitHub the job needs "contents: write" and "pull-requests: write", and the repository's Actions `+
			"settings must let workflows create pull requests. On GitLab the token needs the api scope and the Developer role", err)
	} else if err != nil {
		return nil, err
	}
	say(cmd, "%s", strings.TrimSuffix(plan.Outcome+": "+plan.URL, ": "))
	return decided, nil
}

// previewRequest reads the forge if it can be reached, and else takes the checkout for the base branch.
func previewRequest(cmd *cobra.Command, w io.Writer, proposal pull.Proposal, path string, repository *pull.Repository, unreachable error) (err error) {
	var plan *pull.Plan
	if unreachable == nil {
		plan, err = repository.Preview(cmd.Context(), proposal)
	} else {
		say(cmd, "working from the checkout alone, as if no request were open: %v", unreachable)
		var content []byte
		if content, err = os.ReadFile(path); err == nil || errors.Is(err, fs.ErrNotExist) {
			plan, err = pull.PreviewOffline(proposal, content)
		}
	}
	if err != nil {
		return err
	}
	if len(plan.Steps) == 0 {
		say(cmd, "would send nothing: %s", plan.Outcome)
	}
	for _, step := range plan.Steps {
		if err := printUnsent(w, step.Action, step.Text); err != nil {
			return err
		}
	}
	return nil
}

func repositoryPath(path string) (string, error) {
	root, _ := forge.Root()
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(root, absolute)
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("--pr cannot change %s, which is outside the repository", path)
	}
	return filepath.ToSlash(relative), nil
}

// botBranch gives each suite a branch, or each suite's bot would close the others' request.
func botBranch(suite string) string {
	words := strings.FieldsFunc(suite, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`~^:?*[\./@`, r) })
	return strings.Join(append([]string{"repmerge/quarantine"}, words...), "-")
}
