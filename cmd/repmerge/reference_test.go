package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// TestCommandReferenceIsCurrent holds docs/commands.md to the help. make docs rewrites it.
func TestCommandReferenceIsCurrent(t *testing.T) {
	const page = "../../docs/commands.md"
	var reference strings.Builder
	reference.WriteString("# Commands\n\n`make docs` generates this page from the help. `repmerge completion --help` explains shell completion.\n")
	var describe func(*cobra.Command)
	describe = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.HasSubCommands() && cmd.Example == "" {
				t.Errorf("%s has no example", cmd.CommandPath())
			}
			help := repmerge(t, t.TempDir(), 0, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
			fmt.Fprintf(&reference, "\n## %s\n\n```text\n%s```\n", cmd.CommandPath(), help)
			describe(cmd)
		}
	}
	describe(newRootCommand())
	if os.Getenv("UPDATE_DOCS") != "" {
		writeFile(t, page, reference.String())
	}
	if strings.ReplaceAll(readFile(t, page), "\r\n", "\n") != reference.String() {
		t.Error("docs/commands.md is out of date: run make docs")
	}
}
