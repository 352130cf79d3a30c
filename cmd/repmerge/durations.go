package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/analytics/durations"
	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/splitter"
	"github.com/repmerge/repmerge/schedule"
)

func init() { commands = append(commands, newDurationsCommand) }

func newDurationsCommand() *cobra.Command {
	history := historyFlags{window: durations.Window}
	var estimates estimateFlags
	var out outputFlags
	cmd := &cobra.Command{
		Use:   "durations [PATH...]",
		Short: "Estimate how long each file, class or test takes, for any splitter",
		Long: `Durations estimates each item's time from the latest runs of a history, or from one run's report
or results. By default it writes the file that split and plan read. Run it in the folder where the
test runner starts, so that it can find the paths that the runner uses.`,
		Example: `  repmerge durations --history history/ -o durations.json
  repmerge durations results/ --format pytest-split -o .test_durations
  repmerge durations --history history/ --by test --only-variant chromium --format csv`,
		RunE: func(cmd *cobra.Command, args []string) error {
			data, err := history.open(cmd, args)
			if err != nil {
				return err
			}
			defer data.Close()
			export := splitter.ExportNamed(out.format)
			found, err := estimates.estimate(cmd, data, export)
			if err != nil {
				return err
			}
			return out.write(cmd, func(w io.Writer) error { return export.Write(found, w) })
		},
	}
	history.register(cmd)
	estimates.register(cmd)
	out.register(cmd, splitter.ExportNames()...)
	return cmd
}

// estimateFlags say what to estimate.
type estimateFlags struct{ by, variant string }

func (e *estimateFlags) register(cmd *cobra.Command) {
	choiceFlag(cmd, &e.by, "by", "what an item is (default file, or class if no report names a file)",
		string(schedule.ByFile), string(schedule.ByClass), string(schedule.ByTest))
	cmd.Flags().StringVar(&e.variant, "only-variant", "", "take the times of the variant with this `name`, rather than the sum of all")
}

func (e *estimateFlags) estimate(cmd *cobra.Command, data *analytics.Data, export splitter.Export) (*schedule.Durations, error) {
	kinds := export.Kinds()
	if by := schedule.By(e.by); slices.Contains(kinds, by) {
		kinds = []schedule.By{by}
	} else if by != "" {
		return nil, fmt.Errorf("%s splits by %s, so leave out --by %s", export.Name, kinds[0], by)
	}
	tree := checkout.New(os.DirFS("."))
	var evidence *durations.Evidence
	for i, by := range kinds {
		if perTest := by == schedule.ByTest; i == 0 || perTest != (kinds[i-1] == schedule.ByTest) {
			var err error
			if evidence, err = durations.Read(cmd.Context(), data, perTest, e.variant); err != nil {
				return nil, err
			}
		}
		found := evidence.Estimate(by, export.Key(by, tree))
		switch {
		case found.Unkeyed > 0 && found.Unkeyed == found.Tests:
			if i < len(kinds)-1 {
				say(cmd, "the reports name no %s, so these durations are by %s", by, kinds[i+1])
			}
			continue
		case found.Unkeyed > 0:
			say(cmd, "%s of %s gave no key and are left out; %s", text.Number(found.Unkeyed), text.Count(found.Tests, "test"), keyRemedy[by])
		case len(found.Items) == 0:
			say(cmd, "no test has a duration yet")
		}
		return &found.Durations, nil
	}
	return nil, fmt.Errorf("none of the tests gave a key for --format %s; %s", export.Name, keyRemedy[kinds[0]])
}

var keyRemedy = map[schedule.By]string{
	schedule.ByFile:  "the reports must name each test's file, and an absolute path must end with one in the working folder",
	schedule.ByClass: "the reports must name each test's class or suite",
	schedule.ByTest:  "the reports must come from this splitter's runner, and name each test and its class",
}
