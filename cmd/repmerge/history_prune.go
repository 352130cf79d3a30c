package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/listing"
	"github.com/repmerge/repmerge/store"
)

type pruneFlags struct {
	place             historyPlace
	keep              uint32
	olderThan, before string
	retained          store.Retention
	confirmed         bool
	out               outputFlags
}

func newHistoryPruneCommand() *cobra.Command {
	var p pruneFlags
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "List old runs, and delete them with --yes",
		Long: `List the runs that are too old to keep, and delete them with --yes. Given both a count and an age,
a run stays if either keeps it. Files that killed jobs left more than a day ago go too.`,
		Example: `  repmerge history prune --history history/ --keep 1000
  repmerge history prune --history history/ --older-than 180d --keep 200 --yes`,
		Args: cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) (err error) {
			p.retained, err = p.retention()
			return err
		},
		RunE: p.place.with(p.run),
	}
	p.place.register(cmd)
	flags := cmd.Flags()
	flags.Uint32Var(&p.keep, "keep", 0, "keep so many of each suite's newest `runs`")
	flags.StringVar(&p.olderThan, "older-than", "", "delete runs older than this `age`, such as 90d, 12w or 48h")
	flags.StringVar(&p.before, "before", "", "delete runs from before this `date` or RFC 3339 time")
	flags.BoolVar(&p.confirmed, "yes", false, "delete, instead of only listing")
	cmd.MarkFlagsMutuallyExclusive("older-than", "before")
	p.out.register(cmd, "table", "json", "csv", "markdown")
	return cmd
}

func (p *pruneFlags) retention() (keep store.Retention, err error) {
	keep.Newest = int(p.keep)
	switch {
	case p.olderThan != "":
		age, err := parseAge(strings.ToLower(p.olderThan))
		if err != nil || age <= 0 {
			return keep, fmt.Errorf("--older-than %q is not an age such as 90d, 12w or 48h", p.olderThan)
		}
		keep.Since = time.Now().Add(-age)
	case p.before != "":
		if keep.Since, err = time.Parse(time.DateOnly, p.before); err != nil {
			keep.Since, err = time.Parse(time.RFC3339, p.before)
		}
		if err != nil || keep.Since.IsZero() {
			return keep, fmt.Errorf("--before %q is not a date such as 2026-03-01, or an RFC 3339 time", p.before)
		}
	case p.keep == 0:
		return keep, errors.New("say what to keep, with --keep and a number above 0, --older-than or --before")
	}
	return keep, nil
}

// parseAge has no unit m, which one person would take for minutes and another for months.
func parseAge(age string) (time.Duration, error) {
	units := map[byte]time.Duration{'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}
	count, err := strconv.ParseUint(age[:len(age)-1], 10, 13)
	return time.Duration(count) * units[age[len(age)-1]], err
}

func (p *pruneFlags) run(cmd *cobra.Command, history *store.History, pipelines []string, engine *analytics.Engine) error {
	plan, err := history.PlanPrune(cmd.Context(), pipelines, p.retained)
	if err != nil {
		return err
	}
	if err := p.out.write(cmd, func(w io.Writer) error { return listing.Runs(w, plan.Runs, p.out.format) }); err != nil {
		return err
	}
	what := text.Count(len(plan.Runs), "run")
	for _, key := range plan.Leftovers {
		say(cmd, "left by a killed job: %s", key)
	}
	if len(plan.Leftovers) > 0 {
		what += " and " + text.Count(len(plan.Leftovers), "leftover file")
	}
	switch {
	case len(plan.Runs)+len(plan.Leftovers) == 0:
		say(cmd, "%s has nothing to delete", history)
	case !p.confirmed:
		say(cmd, "would delete %s from %s; add --yes to do it", what, history)
	default:
		if err := history.Prune(cmd.Context(), engine, plan); err != nil {
			return err
		}
		say(cmd, "deleted %s from %s", what, history)
	}
	return nil
}
