package main

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/render/actions"
	"github.com/repmerge/repmerge/render/summary"
)

// githubFlags control what merge tells GitHub Actions.
type githubFlags struct{ quiet bool }

func (g *githubFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&g.quiet, "no-github", false, "on GitHub Actions, write no step summary and no annotations")
	fromEnvironment(cmd.Flags(), "no-github")
}

// report writes the step's outputs, summary and annotations. A failure here leaves the verdict alone.
func (g *githubFlags) report(cmd *cobra.Command, account *summary.Summary, folder, title string) {
	err := appendToStepFile("GITHUB_OUTPUT", func(int) string { return actions.Outputs(account, folder) })
	if !g.quiet {
		err = errors.Join(err, appendToStepFile("GITHUB_STEP_SUMMARY", func(used int) string {
			const least = 2000 // what a summary needs
			if room := actions.SummaryLimit - used - len("\n"); room >= least {
				return "\n" + summary.Markdown(account, summary.Options{Title: title, Limit: room})
			}
			return ""
		}))
		if os.Getenv("GITHUB_ACTIONS") == "true" {
			files := sync.OnceValue(func() actions.Files { return forge.ReadTree(cmd.Context()) })
			fmt.Fprint(cmd.OutOrStdout(), actions.Annotations(account, files))
		}
	}
	if err != nil {
		say(cmd, "cannot report to GitHub Actions: %v", err)
	}
}

// appendToStepFile adds to the file that a variable names, if it is set. Content gets the file's size.
func appendToStepFile(variable string, content func(size int) string) error {
	if os.Getenv(variable) == "" {
		return nil
	}
	file, err := os.OpenFile(os.Getenv(variable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.WriteString(content(int(info.Size())))
	}
	return errors.Join(err, file.Close())
}
