package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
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
