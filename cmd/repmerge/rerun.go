package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/selector"
	"github.com/repmerge/repmerge/result"
)

func init() { commands = append(commands, newRerunCommand) }

type rerunCommand struct {
	quarantine                                  quarantineFileFlag
	out                                         outputFlags
	runner, program, only, quarantined, variant string
}

func newRerunCommand() *cobra.Command {
	r := rerunCommand{only: "both"}
	cmd := &cobra.Command{
		Use:   "rerun [REPORT]",
		Short: "Print the commands that run only the failed, unfinished or quarantined tests",
		Long: `Rerun prints a shell script that runs exactly a report's failed and unfinished tests, or runs or
skips the quarantined ones. With nothing to run, the script does nothing. Use it in the folder where
the test runner starts, and give the new results to 'merge --retry'.`,
		Example: `  repmerge rerun report/ --command 'pytest --junitxml retry/{n}.xml' | sh
  repmerge rerun report/ --for playwright --format list -o rerun.txt
  repmerge rerun --quarantined skip --for go | sh`,
		Args: cobra.MaximumNArgs(1),
		RunE: r.run,
	}
	choiceFlag(cmd, &r.runner, "for", "the test runner, if the report does not tell", selector.Names()...)
	choiceFlag(cmd, &r.only, "only", "which of the report's tests to run", "failed", "unfinished", "both")
	choiceFlag(cmd, &r.quarantined, "quarantined", "select the quarantined tests instead, and", "run", "skip")
	cmd.Flags().StringVar(&r.program, "command", "", "the shell `words` that start the runner; {n} stands for the number of each start")
	cmd.Flags().StringVar(&r.variant, "only-variant", "", "select only tests of the variant with this `name`")
	cmd.MarkFlagsMutuallyExclusive("only", "quarantined")
	r.quarantine.register(cmd)
	r.out.register(cmd, "sh", "list", "json")
	return cmd
}

func (r *rerunCommand) run(cmd *cobra.Command, args []string) (err error) {
	var report *analytics.Data
	if len(args) > 0 {
		if _, found := storedRun(args); !found {
			return fmt.Errorf("%s is not a report; give the folder that 'repmerge merge -o' wrote", args[0])
		}
		if report, err = new(historyFlags).openPaths(cmd, args); err != nil {
			return err
		}
		defer report.Close()
	}
	find := r.unsuccessful
	if r.quarantined != "" {
		find = r.listed
	}
	tests, err := find(cmd, report)
	if err != nil {
		return err
	}
	tests = slices.DeleteFunc(tests, func(test *result.Test) bool { return r.variant != "" && !test.InVariant(r.variant) })
	if len(tests) == 0 {
		say(cmd, "nothing to %s", cmp.Or(r.quarantined, "rerun"))
	}
	runner, tests, err := r.chooseRunner(cmd, tests, report)
	if err != nil {
		return err
	}
	selection := runner.Select(tests, checkout.New(os.DirFS(".")), r.quarantined == "skip")
	noteTests(cmd, selection.Widened, "will run with others of the same class or method")
	noteTests(cmd, selection.Missed, "cannot be selected exactly by "+runner.Name+", and will be left out of the selection")

	return r.out.write(cmd, func(w io.Writer) error { return selection.Write(w, r.out.format, cmp.Or(r.program, runner.Program)) })
}

func (r *rerunCommand) unsuccessful(cmd *cobra.Command, report *analytics.Data) ([]*result.Test, error) {
	if report == nil {
		return nil, errors.New("give the folder of a report, or --quarantined")
	}
	for _, problem := range report.Runs()[0].Problems {
		if problem.Kind != result.Unfinished {
			say(cmd, "the report may lack tests, and those cannot be selected: %s", problem.Message)
		}
	}
	outcomes := map[string][]result.Status{
		"failed": {result.Failed}, "unfinished": {result.Incomplete}, "both": {result.Failed, result.Incomplete},
	}
	tests, err := analytics.TestsWhere(cmd.Context(), report, outcomes[r.only], nil)
	if err != nil {
		return nil, err
	}
	skipped, err := analytics.TestsWhere(cmd.Context(), report, []result.Status{result.Skipped}, nil)
	return selector.WithBlocked(tests, skipped), err
}

// listed takes the names from the report for entries that give only an id.
func (r *rerunCommand) listed(cmd *cobra.Command, report *analytics.Data) (tests []*result.Test, err error) {
	file, err := r.quarantine.load()
	if err != nil {
		return nil, err
	}
	var keys []result.Hash
	for _, entry := range file.Entries {
		switch {
		case entry.Expired(time.Now()):
		case entry.Name != "":
			tests = append(tests, &result.Test{Key: entry.ID, Identity: entry.Identity, Runner: entry.Runner})
		case report == nil:
			return nil, fmt.Errorf("%s has only the id of test %s; add its names, or give a report that holds it", file.Name, entry.ID)
		default:
			keys = append(keys, entry.ID)
		}
	}
	if len(keys) == 0 {
		return tests, nil
	}
	named, err := analytics.TestsWhere(cmd.Context(), report, nil, keys)
	if len(named) < len(keys) && err == nil {
		say(cmd, "the report lacks %s that %s gives by id alone", text.Count(len(keys)-len(named), "test"), file.Name)
	}
	return append(tests, named...), err
}

// chooseRunner also drops the tests of other runners, unless the report has only one: then --for
// corrects the guess of what that is.
func (r *rerunCommand) chooseRunner(cmd *cobra.Command, tests []*result.Test, report *analytics.Data) (*selector.Runner, []*result.Test, error) {
	runner := selector.Named(r.runner)
	if runner == nil {
		if runner = selector.For(tests...); runner == nil && (len(tests) > 0 || r.quarantined == "skip") {
			return nil, nil, fmt.Errorf("cannot tell one runner for these tests; choose with --for: %s", strings.Join(selector.Names(), ", "))
		}
		return cmp.Or(runner, selector.Named("pytest")), tests, nil // all runners select nothing alike
	}
	if report != nil {
		if runners, err := analytics.Runners(cmd.Context(), report); err != nil || len(runners) == 1 {
			return runner, tests, err
		}
	}
	own := slices.DeleteFunc(slices.Clone(tests), func(test *result.Test) bool { return !runner.MayOwn(test) })
	if len(own) < len(tests) {
		say(cmd, "leaving out %s of runners other than %s", text.Count(len(tests)-len(own), "test"), runner.Name)
	}
	return runner, own, nil
}

func noteTests(cmd *cobra.Command, tests []*result.Test, fate string) {
	if len(tests) == 1 {
		say(cmd, "%s %s", tests[0].Title(), fate)
	} else if len(tests) > 1 {
		say(cmd, "%s and %s more %s", tests[0].Title(), text.Number(len(tests)-1), fate)
	}
}
