package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/ingest"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/merge"
	"github.com/repmerge/repmerge/render/terminal"
	"github.com/repmerge/repmerge/result"
)

// inputFlags say how to read and merge results, for every command that takes their paths.
type inputFlags struct {
	shards, variants, retries []string
	repeats                   string

	output string // the report's folder, whose own files are no input
	quiet  bool   // no progress bar
	// whenRead, if set, hears how many tests were read. Merging them leaves a core free.
	whenRead func(tests int)
}

func (in *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&in.shards, "shards", nil, "the shards that must arrive: `N`, PATTERN=N for one set (repeatable), or any")
	flags.StringArrayVar(&in.variants, "variant", nil, "keep equal names apart: `NAME=PATH`, or a pattern such as 'results/{variant}/**' (repeatable)")
	flags.StringArrayVar(&in.retries, "retry", nil, "a `path` whose results are a later attempt (repeatable, in order)")
	in.repeats = "tests"
	choiceFlag(cmd, &in.repeats, "repeats", "what repeated names in one suite are", "tests", "retries")
}

func (in *inputFlags) mergeOptions() (merge.Options, error) {
	options := merge.Options{RepeatsAreRetries: in.repeats == "retries"}
	for _, text := range in.shards {
		if err := options.Shards.Add(text); err != nil {
			return options, err
		}
	}
	for _, text := range in.variants {
		variant, err := merge.ParseVariant(text)
		if err != nil {
			return options, err
		}
		variant.Pattern = ingest.Spell(variant.Pattern)
		options.Variants = append(options.Variants, variant)
	}
	return options, nil
}

// load reads and merges the paths, and judges the run by the default policy. Its logs and
// attachments can be read until release is called. It is safe for concurrent use.
func (in *inputFlags) load(cmd *cobra.Command, paths []string) (run *result.Run, release func(), err error) {
	options, err := in.mergeOptions()
	if err != nil {
		return nil, nil, err
	}
	if len(paths) == 0 {
		for _, variant := range options.Variants {
			paths = append(paths, variant.Glob())
		}
	}
	if len(paths) == 0 {
		return nil, nil, fmt.Errorf("name the results to read, as in: %s results/", cmd.CommandPath())
	}
	reading := ingest.Options{Paths: paths, Retries: in.retries, Output: in.output}
	if !in.quiet && isTerminal(cmd.ErrOrStderr()) {
		progress := terminal.NewProgress(cmd.ErrOrStderr())
		defer progress.Clear()
		reading.Progress = progress.Update
	}
	spool := &source.Spool{}
	inputs, err := ingest.Read(cmd.Context(), reading, spool)
	if err != nil {
		spool.Close()
		return nil, nil, err
	}
	if in.whenRead != nil {
		tests := 0
		for _, report := range inputs.Reports {
			tests += len(report.Tests)
		}
		in.whenRead(tests)
	}
	run = merge.Merge(inputs, options)
	merge.Judge(run, merge.Policy{})
	return run, spool.Close, nil
}
