package main

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/forge/pull"
	"github.com/repmerge/repmerge/internal/text"
)

// forgeFlags name the repository that a command writes to. Tokens come only from the environment.
type forgeFlags struct {
	choice forge.TargetChoice
	dryRun bool
}

func (f *forgeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	choiceFlag(cmd, &f.choice.Forge, "forge", "the kind of server, if neither the CI nor the git remote tells", forge.GitHub, forge.GitLab)
	flags.StringVar(&f.choice.Repository, "repo", "", "the repository, as `OWNER/NAME` (default: from the CI, else the git remote)")
	flags.StringVar(&f.choice.API, "api-url", "", "the `URL` of the forge's API (default: from the CI, else the git remote)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print what would be sent, and change nothing")
	fromEnvironment(flags, "forge", "repo", "api-url")
}

func (f *forgeFlags) target(ctx context.Context) (forge.Target, error) {
	return f.choice.Resolve(os.Getenv, forge.Origin(ctx))
}

func (f *forgeFlags) open(ctx context.Context) (*pull.Repository, error) {
	target, err := f.target(ctx)
	if err != nil {
		return nil, err
	}
	return pull.Open(target)
}

// printUnsent puts a bar before each line, so that none can be a command to the CI that shows it.
func printUnsent(w io.Writer, action, content string) error {
	var out strings.Builder
	out.WriteString("Would " + text.Line(action) + "\n")
	for line := range strings.Lines(text.Log(content)) {
		out.WriteString(strings.TrimRight("  | "+line, " \n") + "\n")
	}
	_, err := io.WriteString(w, out.String()+"\n")
	return err
}
