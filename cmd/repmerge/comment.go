package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/forge/pull"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/summary"
	"github.com/repmerge/repmerge/result"
)

func init() { commands = append(commands, newCommentCommand) }

type commentCommand struct {
	forgeFlags
	name, reportURL string
	number          uint32
}

func newCommentCommand() *cobra.Command {
	var c commentCommand
	cmd := &cobra.Command{
		Use:   "comment REPORT",
		Short: "Keep one comment with the verdict on a pull or merge request",
		Long: `Post a report's verdict and failures on the pull or merge request, or update the comment that an
earlier run posted. The token comes from GITHUB_TOKEN, GH_TOKEN or GITLAB_TOKEN.

It exits 0 whatever the verdict. It also exits 0, with a message, when there is no request or the
token may not write, as in a run from a fork.`,
		Example: `  repmerge comment report/
  repmerge comment e2e-report/ --name e2e --report-url https://ci.example.com/42/index.html
  repmerge comment report/ --dry-run`,
		Args: cobra.ExactArgs(1),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.name, "name", "", "gives this report a comment of its own, with this `title` (default: the report's --suite)")
	flags.StringVar(&c.reportURL, "report-url", "", "the `URL` at which people can open the report")
	flags.Uint32Var(&c.number, "pr", 0, "the request's `number` (default: from the CI, else the branch's open request)")
	fromEnvironment(flags, "report-url")
	c.register(cmd)
	return cmd
}

// run takes only text from the report, never where to post: a fork may have written it.
func (c *commentCommand) run(cmd *cobra.Command, args []string) error {
	account, err := summary.Read(args[0])
	if err != nil {
		return err
	}
	ci, err := forge.Detect(os.Getenv)
	if err != nil {
		return err
	}
	ci.RunInfo = ci.Complete(result.RunInfo{}, func() forge.Checkout { return forge.ReadCheckout(cmd.Context()) })
	comment := c.compose(account, ci.RunInfo)
	if c.dryRun {
		return printUnsent(cmd.OutOrStdout(), "comment", comment.Body())
	}

	outcome, err := c.post(cmd, ci, comment)
	switch {
	case errors.Is(err, pull.ErrForbidden), errors.Is(err, forge.ErrNoToken) && ci.Fork:
		remedy := `It needs "pull-requests: write" on GitHub, or the api scope on GitLab.`
		if ci.Fork {
			remedy = "Runs from forks get no token that can write; on GitHub a follow-up workflow can comment for them."
		}
		say(cmd, "no comment was posted: %v. %s The verdict is unchanged.", err, remedy)
	case err != nil:
		return err
	default:
		say(cmd, "%s", outcome)
	}
	return nil
}

func (c *commentCommand) compose(account *summary.Summary, run result.RunInfo) pull.Comment {
	comment := pull.Comment{Name: text.Shorten(cmp.Or(c.name, account.Run.Suite), 100)}
	account.Run.URL = cmp.Or(run.URL, account.Run.URL)
	comment.Markdown = summary.Markdown(account, summary.Options{Title: comment.Name, ReportURL: c.reportURL, Limit: pull.BodyLimit})
	if run.QueueBase != "" {
		comment.Markdown += "\nIn the merge queue for " + text.Code(run.QueueBase) + "."
	} else if comment.Commit = cmp.Or(run.HeadCommit, run.Commit); comment.Commit != "" {
		comment.Markdown += "\nAt commit " + text.Code(fmt.Sprintf("%.10s", comment.Commit)) + "."
	}
	return comment
}

func (c *commentCommand) post(cmd *cobra.Command, ci forge.CI, comment pull.Comment) (outcome string, err error) {
	const noRequest = "no comment was posted, since this run belongs to no open pull request; --pr names one"
	number := cmp.Or(int(c.number), ci.PullRequest)
	owner, _, _ := strings.Cut(ci.HeadRepository, "/")
	if number == 0 && (ci.Branch == "" || owner == "" && (ci.Fork || ci.Branch == ci.DefaultBranch)) {
		return noRequest, nil
	}
	repository, err := c.open(cmd.Context())
	if err != nil {
		return "", err
	}
	if number == 0 {
		if number, err = repository.FindRequest(cmd.Context(), owner, ci.Branch); number == 0 {
			return noRequest, err
		}
	}
	outcome, err = repository.KeepComment(cmd.Context(), number, comment)
	return fmt.Sprintf("request %d: %s", number, outcome), err
}
