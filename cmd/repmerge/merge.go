package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/merge"
	"github.com/repmerge/repmerge/render/attachments"
	"github.com/repmerge/repmerge/render/junitxml"
	"github.com/repmerge/repmerge/render/page"
	"github.com/repmerge/repmerge/render/reportdir"
	"github.com/repmerge/repmerge/render/summary"
	"github.com/repmerge/repmerge/render/terminal"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

func init() { commands = append(commands, newMergeCommand) }

type mergeOptions struct {
	inputs   inputFlags
	verdict  verdictFlags
	run      runFlags
	history  mergeHistory
	past     pastFlags
	page     pageFlags
	github   githubFlags
	exitZero bool
}

func newMergeCommand() *cobra.Command {
	var o mergeOptions
	cmd := &cobra.Command{
		Use:   "merge PATH...",
		Short: "Merge test results into one verdict and one report",
		Long: `Merge the results of a sharded test run into one verdict and one report.

A PATH is a file, a folder, a zip or tar.gz, or a glob with **. JUnit, Playwright, Allure,
go test -json and CTRF results are recognised by their content.

Exit codes: 0 pass, 1 fail, 3 incomplete (something is missing or damaged), 2 wrong usage or
repmerge could not do its job. The report is written for all three verdicts.`,
		Example: `  repmerge merge shards/*.xml -o report/
  repmerge merge artifacts/ --shards 8 --history history/
  repmerge merge results/ --variant 'results/{variant}/**'
  repmerge merge first/ --retry second/`,
		RunE: o.execute,
	}
	registerReportFolder(cmd.Flags(), &o.inputs.output)
	cmd.Flags().BoolVar(&o.exitZero, "exit-zero", false, "exit 0 whatever the verdict")
	o.inputs.register(cmd)
	o.verdict.register(cmd)
	o.run.register(cmd)
	o.history.register(cmd)
	o.past.register(cmd)
	o.page.register(cmd)
	o.github.register(cmd)
	return cmd
}

func registerReportFolder(flags *pflag.FlagSet, folder *string) {
	flags.StringVarP(folder, "output", "o", "report", "the report's `folder`")
}

// withdrawVerdict keeps a merge with a wrong flag or variable from leaving an earlier verdict in
// place. Parsing stops at the wrong flag, so it looks for -o afresh.
func withdrawVerdict(args []string) {
	var folder string
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags, flags.Usage = true, func() {}
	if registerReportFolder(flags, &folder); flags.Parse(args) == nil {
		reportdir.Withdraw(folder)
	}
}

func (o *mergeOptions) execute(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not change the verdict
	engine := o.history.engine()   // it ends with the process
	out, err := reportdir.Open(o.inputs.output)
	if err != nil {
		return err
	}
	defer out.Discard()
	policy, err := o.verdict.policy()
	if err != nil {
		return err
	}
	defer o.history.start(ctx)()
	resolve := parallel.Start(func() (result.RunInfo, error) { return o.run.resolve(ctx) })
	o.inputs.whenRead = engine.Expect
	run, release, err := o.inputs.load(cmd, paths)
	if err != nil {
		return err
	}
	defer release()
	info, err := resolve()
	if err != nil {
		return err
	}
	place(run, namedByTime(info))

	excused, err := o.history.recall(ctx, engine, run, func(past *analytics.Data) (map[*result.Test]bool, error) {
		return o.past.apply(ctx, run, past, info.Time)
	})
	if err != nil {
		return err
	}
	policy.Excused = func(test *result.Test) bool { return excused[test] }
	merge.Judge(run, policy)
	recorded := parallel.Start(func() (string, error) { return o.history.record(ctx, engine, run) })
	defer recorded() //nolint:errcheck // only waits, where the report fails first

	account, err := writeReport(ctx, out, engine, run, o.page.options)
	if err != nil {
		return err
	}
	index := filepath.Join(o.inputs.output, reportdir.Page)
	colour := isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == ""
	_ = terminal.Write(cmd.OutOrStdout(), account, index, colour)
	o.github.report(cmd, account, o.inputs.output, o.page.options.Title)
	o.page.show(cmd, index)
	return o.history.conclude(cmd, recorded, o.exit(run.Verdict))
}

func (o *mergeOptions) exit(verdict result.Verdict) error {
	switch {
	case o.exitZero || verdict == result.VerdictPass:
		return nil
	case verdict == result.VerdictFail:
		return exitFail
	}
	return exitIncomplete
}

// writeReport writes the report's files side by side, and publishes them together.
func writeReport(ctx context.Context, out *reportdir.Dir, engine *analytics.Engine, run *result.Run, options page.Options) (*summary.Summary, error) {
	stored := parallel.Start(func() (string, error) {
		return out.Staged(reportdir.Parquet), out.Write(reportdir.Parquet, func(w io.Writer) error { return store.WriteRun(w, run) })
	})
	timing := parallel.Start(func() (*result.Timing, error) { return engine.Timing(ctx, run, stored) })
	var account *summary.Summary
	var writers errgroup.Group
	writers.Go(func() error {
		_, err := stored()
		return err
	})
	writers.Go(func() error {
		if err := attachments.Publish(out, run); err != nil {
			return err
		}
		return page.Write(out, run, timing, options)
	})
	writers.Go(func() error {
		return out.Write(reportdir.JUnit, func(w io.Writer) error { return junitxml.Write(w, run) })
	})
	writers.Go(func() (err error) {
		account = summary.Of(run)
		if account.Timing, err = timing(); err != nil {
			return err
		}
		if err := out.Write(reportdir.Summary, func(w io.Writer) error { return text.WriteJSON(w, account) }); err != nil {
			return err
		}
		return out.Write(reportdir.Markdown, func(w io.Writer) error {
			_, err := io.WriteString(w, summary.Markdown(account, summary.Options{Title: options.Title}))
			return err
		})
	})
	if err := writers.Wait(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return account, out.Publish()
}
