package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in release builds.
var version = ""

// commands holds the constructor that each command's file registers.
var commands []func() *cobra.Command

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "repmerge",
		Short: "Merge sharded test results into one verdict and one report",
		Long: `repmerge merges the results of a sharded test run into one verdict and one report.
From the history of those runs it finds flaky tests and balances the next run.`,
		Example: `  repmerge merge 'shards/**/*.xml' -o report/
  repmerge merge artifacts/ -o report/ --history history/
  repmerge flakes --history history/`,
		Version:           buildVersion(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		DisableAutoGenTag: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := applyEnvironment(cmd.Flags())
			tuneCollector(cmd.Name() == "merge" && !cmd.Flags().Changed("history"))
			return err
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
