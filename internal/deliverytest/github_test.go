package deliverytest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWorkflowsPassActionlint(t *testing.T) {
	m := newMachine(t)
	root := checkoutRoot(m)
	m.copy(filepath.Join(root, "examples/github"), ".github/workflows")
	m.copy(filepath.Join(root, ".github/workflows"), ".github/workflows")
	// With the action in place, its metadata and the inputs given to it are checked too.
	m.run(`git init -q && mkdir .repmerge-action && cp "$1/action.yml" .repmerge-action && "$DELIVERY_TOOLS/actionlint"`, root)
}

func pullRequest(number int, repository string) object {
	return object{"pull_request": object{"number": number, "head": object{"sha": "head", "ref": "fix", "repo": object{"full_name": repository}}}}
}

// shards runs the legs of the test job, and gives those that failed.
func (r *workflowRun) shards(legs []any, variables ...string) []any {
	return slices.DeleteFunc(slices.Clone(legs), func(leg any) bool { return r.job("test", leg, false, variables...) })
}

func (r *workflowRun) require(ok bool, what string) {
	r.Helper()
	if !ok {
		r.Fatal("expected that " + what)
	}
}

func TestGitHubRecipes(t *testing.T) {
	w := newWorld(t, "github")

	run := w.startWorkflow("tests.yml", 1, pullRequest(1, "acme/shop"))
	run.require(run.job("split", nil, false), "the split works before there is a history")
	failed := run.shards(run.matrix("test"), "FLAKE=1")
	run.require(len(failed) == 1 && !run.job("merge", nil, true), "one shard and the merge fail")
	w.expect(run.artifact("1", "repmerge-report"), "fail", 1, 0)
	w.expectComment(1, "pays by card")
	first := w.history()

	run.attempt++ // "Re-run failed jobs"
	run.require(len(run.shards(failed)) == 0 && run.job("merge", nil, false), "the re-run passes")
	w.expect(run.artifact("1", "repmerge-report"), "pass", 0, 1)
	w.expectComment(1, "https://github.example/artifacts/1")
	recorded := w.history()
	run.require(first != "" && recorded != first, "both attempts are recorded")

	w.forge.Open("ann", "fix", "head")
	w.forge.ReadOnly = true
	fork := w.startWorkflow("tests.yml", 2, pullRequest(2, "ann/shop"))
	fork.require(fork.job("split", nil, false), "a fork can split")
	fork.require(strings.Count(asText(fork.needs["split"]), `"seconds":0,`) < 3, "a fork reads the durations")
	fork.require(len(fork.shards(fork.matrix("test"))) == 0 && fork.job("merge", nil, false), "a read-only token leaves the verdict green")
	fork.require(w.history() == recorded, "a fork writes no history")

	w.forge.ReadOnly = false
	followUp := w.startWorkflow("fork-comment.yml", 3, object{"workflow_run": object{
		"id": 2, "event": "pull_request", "conclusion": "success", "html_url": "https://github.example/runs/2",
		"head_sha": "head", "head_branch": "fix", "head_repository": object{"full_name": "ann/shop"},
	}})
	followUp.require(followUp.job("comment", nil, false), "the follow-up comments")
	w.expectComment(2, "https://github.example/runs/2")

	nightly := w.startWorkflow("quarantine.yml", 4, object{})
	nightly.require(nightly.job("propose", nil, false), "the bot runs")

	lost := w.startWorkflow("tests.yml", 5, object{})
	lost.require(!lost.job("merge", nil, true), "the merge is red when no shard ran")
	lost.require(lost.job("split", nil, false), "the split works on a compacted history")
	lost.shards(lost.matrix("test")[2:])
	lost.require(!lost.job("merge", nil, true), "the merge is red when only one shard uploaded")
}
