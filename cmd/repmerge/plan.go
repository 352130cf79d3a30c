package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/render/splitter"
	"github.com/repmerge/repmerge/schedule"
)

func init() { commands = append(commands, newPlanCommand) }

type planCommand struct {
	itemFlags
	history   historyFlags
	estimates estimateFlags
	out       outputFlags
	goal      schedule.Goal
	overhead  schedule.Overhead
	assume    time.Duration
}

func newPlanCommand() *cobra.Command {
	var p planCommand
	cmd := &cobra.Command{
		Use:   "plan --target TIME [ITEM...]",
		Short: "Say how many machines meet a target time",
		Long: `Plan finds the fewest machines on which the tests finish within the target, and shows what other
counts would give. It also forms batches of similar duration and, from a history, says how many
attempts each flaky test needs. Items come from the arguments or standard input; without any it
plans all that the history or the durations hold.`,
		Example: `  repmerge plan --history history/ --target 15m --machine-overhead 90s
  repmerge plan --assume 30s --target 15m --max-machines 4 --glob 'tests/**/*.spec.ts'
  repmerge plan --history history/ --by test --target 10m --batch 1m --format marathon`,
		RunE: p.run,
	}
	p.register(cmd)
	p.history.register(cmd)
	p.estimates.register(cmd)
	p.out.register(cmd, splitter.PlanFormats...)
	flags := cmd.Flags()
	flags.IntVar(&p.goal.MaxMachines, "max-machines", 0, "use no more than this `number` of machines")
	flags.Var((*timeSpan)(&p.goal.Target), "target", "how long the run may take, such as 15m (default: as short as can be)")
	flags.Var((*timeSpan)(&p.goal.Batch), "batch", "how long a batch may take (default: one batch for each machine)")
	flags.Var((*timeSpan)(&p.assume), "assume", "how long an item without a timing takes (default: the median)")
	flags.Var((*timeSpan)(&p.overhead.Machine), "machine-overhead", "how long a machine takes to start")
	flags.Var((*timeSpan)(&p.overhead.Item), "item-overhead", "how long each item takes beside its tests")
	return cmd
}

// timeSpan is a duration flag that refuses what no run could take.
type timeSpan time.Duration

func (t *timeSpan) Type() string { return "time" }

func (t *timeSpan) String() string {
	if *t == 0 {
		return "0"
	}
	return time.Duration(*t).String()
}

func (t *timeSpan) Set(value string) error {
	span, err := time.ParseDuration(value)
	if err != nil || span < 0 || span > schedule.MaxDuration {
		return fmt.Errorf("give a time with its unit, such as 30s, 15m or 1h30m, of at most %.0fh", schedule.MaxDuration.Hours())
	}
	*t = timeSpan(span)
	return nil
}

func (p *planCommand) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("max-machines") && p.goal.MaxMachines < 1 {
		return errors.New("--max-machines must be at least 1")
	}
	durations, retries, err := p.evidence(cmd)
	if err != nil {
		return err
	}
	if len(durations.Items) == 0 && p.assume == 0 {
		return errors.New("no durations to plan with; give --history or --durations, or list the items and --assume a time such as 30s")
	}
	items, err := p.items(cmd, args)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		for _, item := range durations.Items {
			items = append(items, item.Name)
		}
	}
	if len(items) == 0 {
		return errors.New("no items to plan; give them as arguments or on standard input")
	}
	inventory := durations.Match(items, p.assume)
	noteFewTimings(cmd, durations, inventory)
	plan := splitter.Plan{Plan: schedule.NewWorkload(inventory.Items, p.overhead).Plan(p.goal), Inventory: inventory, Retries: retries}
	if !plan.Met() && p.out.format != "text" {
		say(cmd, "%s", plan.Why)
	}
	return p.out.write(cmd, func(w io.Writer) error { return plan.Write(w, p.out.format) })
}

// evidence prefers a durations file to the history's own estimates, since it is what split reads.
func (p *planCommand) evidence(cmd *cobra.Command) (*schedule.Durations, []schedule.Retry, error) {
	durations, err := p.load(cmd)
	if err != nil || p.history.location == "" {
		return durations, []schedule.Retry{}, err
	}
	data, err := p.history.open(cmd, nil)
	if err != nil {
		return nil, nil, err
	}
	defer data.Close()
	if p.durations == "" {
		if p.estimates.by == "" && (p.out.format == "marathon" || p.out.format == "flank") {
			p.estimates.by = string(schedule.ByTest) // both hand out single tests
		}
		if durations, err = p.estimates.estimate(cmd, data, splitter.ExportNamed("json")); err != nil {
			return nil, nil, err
		}
	}
	health, err := analytics.Flakes(cmd.Context(), data, analytics.FlakeOptions{})
	if err != nil {
		return nil, nil, err
	}
	return durations, schedule.Retries(health.Tests), nil
}
