package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/forge/gitref"
	"github.com/repmerge/repmerge/internal/text"
)

func newHistoryPullCommand() *cobra.Command {
	return gitRefCommand(&cobra.Command{
		Use:   "pull",
		Short: "Fetch a history that is kept in a git ref",
		Long: `Fetch the history that "history push" keeps in a ref of the project's repository. Before the
first push it makes an empty folder. Run it in a checkout, whose remote and credentials it uses.`,
		Example: "  repmerge history pull --history history/",
	}, func(cmd *cobra.Command, folder gitref.Folder) error {
		files, err := folder.Pull(cmd.Context())
		if err == nil {
			say(cmd, "pulled %s from %s", text.Count(files, "file"), folder.Ref)
		}
		return err
	})
}

func newHistoryPushCommand() *cobra.Command {
	return gitRefCommand(&cobra.Command{
		Use:   "push",
		Short: "Keep a history in a git ref",
		Long: `Send the files that were added to the history since "history pull", and remove those that were
compacted or pruned. Jobs may push at the same time. A run from a fork pushes nothing.`,
		Example: `  repmerge history pull --history history/
  repmerge history add results/ --history history/
  repmerge history push --history history/`,
	}, func(cmd *cobra.Command, folder gitref.Folder) error {
		ci, err := forge.Detect(os.Getenv)
		if err != nil {
			return err
		} else if ci.Fork {
			say(cmd, "pushed nothing, since this run comes from a fork")
			return nil
		}
		files, err := folder.Push(cmd.Context())
		if err == nil {
			say(cmd, "pushed %s to %s", text.Count(files, "change"), folder.Ref)
		}
		return err
	})
}

func gitRefCommand(cmd *cobra.Command, run func(*cobra.Command, gitref.Folder) error) *cobra.Command {
	folder := gitref.Folder{Shallow: os.Getenv("CI") != ""}
	flags := cmd.Flags()
	flags.StringVar(&folder.Dir, "history", "", "the history's `folder`")
	flags.StringVar(&folder.Remote, "remote", "origin", "the git remote's `name` or URL")
	flags.StringVar(&folder.Ref, "ref", "refs/repmerge/history", "the `ref` that holds the history; clones fetch only those under refs/heads/")
	fromEnvironment(flags, "history", "remote", "ref")
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case folder.Dir == "":
			return errors.New("name the history's folder with --history")
		case strings.Contains(folder.Dir, "://"):
			say(cmd, "nothing to do, since a history in a bucket is read and written in place")
			return nil
		}
		return run(cmd, folder)
	}
	return cmd
}
