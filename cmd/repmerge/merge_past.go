package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/quarantine"
	"github.com/repmerge/repmerge/result"
)

// pastFlags bring the history and the quarantine file to bear on a merge.
type pastFlags struct {
	file         quarantineFileFlag
	noQuarantine bool
	partial      bool
}

func (p *pastFlags) register(cmd *cobra.Command) {
	p.file.register(cmd)
	cmd.Flags().BoolVar(&p.noQuarantine, "no-quarantine", false, "ignore the quarantine file, so that every failure counts")
	cmd.Flags().BoolVar(&p.partial, "partial", false, "only some tests were meant to run, so do not miss those that the history expects")
}

// apply annotates a run that is not yet judged, and returns the failures to excuse. past is nil
// without a history. Entries expire by the clock, or at givenTime if that is not zero.
func (p *pastFlags) apply(ctx context.Context, run *result.Run, past *analytics.Data, givenTime time.Time) (excused map[*result.Test]bool, err error) {
	file := &quarantine.File{}
	if !p.noQuarantine {
		if file, err = p.file.load(); err != nil {
			return nil, err
		}
	}
	memory := &analytics.Memory{}
	if past != nil {
		if memory, err = analytics.Recall(ctx, past, run, p.partial); err != nil {
			return nil, fmt.Errorf("cannot read the history: %w", err)
		}
	}
	if len(file.Entries) > 0 {
		now := givenTime
		if now.IsZero() { // a runner's slow or faked clock must not revive an entry
			now = slices.MaxFunc([]time.Time{time.Now(), run.Start.Time()}, time.Time.Compare)
		}
		excused = file.Excuse(run, now, memory.Broken)
	}
	if memory.Missing > 0 {
		reportShortfall(run, memory, excused)
	}
	return excused, nil
}

func reportShortfall(run *result.Run, memory *analytics.Memory, excused map[*result.Test]bool) {
	const remedy = "pass --partial if only some tests were meant to run"
	shortfall := fmt.Sprintf("this run lacks %s of the %s that the history expects", text.Number(memory.Missing), text.Count(memory.Expected, "test"))
	if !slices.ContainsFunc(run.Tests, func(test *result.Test) bool { return excused[test] && test.Outcome == result.Failed }) {
		run.Notes = slices.Insert(run.Notes, 0, shortfall+"; "+remedy)
		return
	}
	run.Problems = append(run.Problems, result.Problem{Kind: result.MissingTests,
		Message: shortfall + ", so the runner may have stopped at a quarantined failure",
		Remedy:  "let the runner continue past failures, or " + remedy})
}
