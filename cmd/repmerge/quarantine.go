package main

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/quarantine"
	"github.com/repmerge/repmerge/render/health"
)

func init() { commands = append(commands, newQuarantineCommand) }

type quarantineCommand struct {
	source flakeSource
	file   quarantineFileFlag
	output outputFlags
	bot    quarantineBot
	write  bool
}

func newQuarantineCommand() *cobra.Command {
	var q quarantineCommand
	cmd := &cobra.Command{
		Use:   "quarantine [PATH...]",
		Short: "Say which flaky tests to quarantine, keep and release",
		Long: `Compare the quarantine file with the history, and say what to add, keep and release, and why.
A quarantined test still runs, but "repmerge merge" does not fail because of it. A broken test is
never proposed. Entries last 90 days, and are renewed near their end while the evidence holds.
Entries and comments that people wrote stay as they are.

--pr keeps one pull request with the change, on GitHub or GitLab. The token comes from GITHUB_TOKEN,
GH_TOKEN or GITLAB_TOKEN. New entries get their owners from CODEOWNERS.`,
		Example: `  repmerge quarantine --history history/
  repmerge quarantine --history history/ --write
  repmerge quarantine --history history/ --pr --dry-run`,
		RunE: q.run,
	}
	q.source.register(cmd)
	today := cmd.Flags().Lookup("time")
	today.Hidden, today.Usage = false, "the RFC 3339 `time` at which entries are added and expire (default: now) [$REPMERGE_TIME]"
	q.file.register(cmd)
	q.output.register(cmd, "table", "json", "markdown")
	cmd.Flags().BoolVar(&q.write, "write", false, "update the quarantine file")
	q.bot.register(cmd)
	return cmd
}

func (q *quarantineCommand) run(cmd *cobra.Command, paths []string) error {
	file, err := readQuarantine(q.file.path(), true)
	if err != nil {
		return err
	}
	info, report, err := q.source.assess(cmd, paths, false)
	if err != nil {
		return err
	}
	options := quarantine.Options{Now: info.Time, Pipeline: info.Suite}
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	if options.Owner, err = q.bot.codeOwners(cmd.Context()); err != nil {
		return err
	}
	if q.bot.enabled || q.bot.dryRun {
		proposal, err := q.bot.propose(cmd, file.Name, info.DefaultBranch, report.Tests, options)
		if err != nil || proposal == nil {
			return err
		}
		return q.print(cmd, proposal)
	}
	proposal, err := quarantine.Propose(file, report.Tests, options)
	if err != nil {
		return err
	}
	if q.write && proposal.Changed {
		if err := textfile.Replace(file.Name, func(w io.Writer) error { _, err := w.Write(proposal.Content); return err }); err != nil {
			return err
		}
	}
	if err := q.print(cmd, proposal); err != nil {
		return err
	}
	switch {
	case q.write && proposal.Changed:
		say(cmd, "updated %s; commit it, so that CI reads it", file.Name)
	case q.write:
		say(cmd, "%s needs no change", file.Name)
	case proposal.Changed:
		say(cmd, "pass --write to update %s", file.Name)
	}
	return nil
}

func (q *quarantineCommand) print(cmd *cobra.Command, proposal *quarantine.Proposal) error {
	return q.output.write(cmd, func(w io.Writer) error {
		switch q.output.format {
		case "json":
			return text.WriteJSON(w, proposal)
		case "markdown":
			return health.Proposal(proposal).WriteMarkdown(w)
		}
		return health.Proposal(proposal).WriteAligned(w)
	})
}
