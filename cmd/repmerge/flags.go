package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/render/text"
)

const environmentAnnotation = "environment"

// fromEnvironment lets flags default from variables: --run-id from REPMERGE_RUN_ID.
func fromEnvironment(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		variable := "REPMERGE_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		flag := flags.Lookup(name)
		flag.Annotations = map[string][]string{environmentAnnotation: {variable}}
		flag.Usage += " [$" + variable + "]"
	}
}

func applyEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[environmentAnnotation] {
			if value := os.Getenv(variable); value != "" && !flag.Changed {
				if failure := flags.Set(flag.Name, value); failure != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", variable, failure))
				}
			}
		}
	})
	return err
}

// choice is a flag that takes one of a few words, in any letter case.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.allowed, word) {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

// choiceFlag adds a checked and completed flag whose default is the current *value.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	cmd.Flags().Var(choice{value, allowed}, name, usage+": "+strings.Join(allowed, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

// outputFlags are --format and -o.
type outputFlags struct{ format, path string }

// register makes the first format the default.
func (o *outputFlags) register(cmd *cobra.Command, formats ...string) {
	o.format = formats[0]
	choiceFlag(cmd, &o.format, "format", "what to write", formats...)
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write to this `file` instead of standard output")
}

// write sends the data to standard output, or replaces the file whole.
func (o *outputFlags) write(cmd *cobra.Command, write func(io.Writer) error) error {
	if o.path == "" || o.path == "-" {
		return write(cmd.OutOrStdout())
	}
	return textfile.Replace(o.path, write)
}

// say prints one line for people on standard error. Its arguments may hold users' text.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("repmerge: " + text.Line(fmt.Sprintf(format, args...)))
}
