package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/result"
)

// runFlags place a run in its project.
type runFlags struct {
	given result.RunInfo
	time  string
}

func (r *runFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.given.ID, "run-id", "", "the run's `id` (default: from the CI)")
	flags.StringVar(&r.given.Commit, "commit", "", "the `hash` of the tested commit (default: from the CI, else git)")
	flags.StringVar(&r.given.Branch, "branch", "", "the tested branch's `name` (default: from the CI, else git)")
	flags.StringVar(&r.given.DefaultBranch, "default-branch", "", "the default branch's `name` (default: from the CI, else git)")
	flags.StringVar(&r.time, "time", "", "when the run began, as an RFC 3339 `time` (default: the results' start, else now)")
	flags.StringVar(&r.given.Suite, "suite", "", "the pipeline's `name`, where one history holds several")
	fromEnvironment(flags, "run-id", "commit", "branch", "default-branch", "time", "suite")
}

// resolve takes each fact from the flags, then the CI, then git. Time is zero unless it was given.
func (r *runFlags) resolve(ctx context.Context) (result.RunInfo, error) {
	given := r.given
	if r.time != "" {
		// RFC 3339 allows a space and lower case, which Go's layout does not.
		start, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(r.time, " ", "T", 1)))
		if err != nil {
			return given, fmt.Errorf("--time %q is not an RFC 3339 time with a zone, such as 2026-03-01T14:30:00Z", r.time)
		}
		given.Time = start.UTC()
	}
	ci, err := forge.Detect(os.Getenv)
	if err != nil {
		return given, err
	}
	return ci.Complete(given, func() forge.Checkout { return forge.ReadCheckout(ctx) }), nil
}

// place tells a run where it belongs. Its time defaults to the results' start, else to now.
func place(run *result.Run, info result.RunInfo) {
	if info.URL == "" {
		info.URL = run.Info.URL
	}
	if info.Time.IsZero() && run.Start != 0 {
		info.Time = run.Start.Time()
	} else if info.Time.IsZero() {
		info.Time = time.Now().UTC().Truncate(time.Millisecond)
	}
	run.Info = info
}

// namedByTime lets a time that the user gave stand in for a run id. Without either, the results
// themselves identify the run.
func namedByTime(info result.RunInfo) result.RunInfo {
	if info.ID == "" && !info.Time.IsZero() {
		info.ID = info.Time.UTC().Format("20060102T150405.999999Z")
	}
	return info
}
