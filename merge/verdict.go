package merge

import (
	"fmt"
	"slices"

	"github.com/repmerge/repmerge/result"
)

// Policy is what turns results into a verdict.
type Policy struct {
	// Excused, if set, is asked about each failed or flaky test but a suite error.
	Excused func(*result.Test) bool
	// Statuses are those of the whole run's runner or jobs.
	Statuses    []RunnerStatus
	FailOnFlaky bool
	AllowEmpty  bool
}

// Judge counts the tests and sets the verdict. It may be called again with another policy, or after
// a problem has been added to the run.
func Judge(run *result.Run, policy Policy) {
	run.Counts = result.Counts{}
	for _, test := range run.Tests {
		if test.Outcome == result.Failed || test.Outcome == result.Quarantined {
			if test.Outcome = result.Failed; !test.SuiteError && policy.Excused != nil && policy.Excused(test) {
				test.Outcome = result.Quarantined
			}
		}
		run.Counts.Add(test.Outcome)
	}
	run.Problems = slices.DeleteFunc(run.Problems, func(problem result.Problem) bool {
		isJudges := problem.File == "" && (problem.Kind == result.NoTests || problem.Kind == result.Unfinished || problem.Kind == result.RunnerStatus)
		return isJudges || policy.AllowEmpty && problem.Kind == result.NoTests
	})
	run.Problems = append(run.Problems, policy.problems(run)...)

	switch {
	case run.Counts.Failed > 0 || policy.FailOnFlaky && slices.ContainsFunc(run.Tests, policy.isUnexcusedFlake):
		run.Verdict = result.VerdictFail
	case len(run.Problems) > 0:
		run.Verdict = result.VerdictIncomplete
	default:
		run.Verdict = result.VerdictPass
	}
}

func (p Policy) isUnexcusedFlake(test *result.Test) bool {
	return test.Outcome == result.Flaky && (test.SuiteError || p.Excused == nil || !p.Excused(test))
}

func (p Policy) problems(run *result.Run) (problems []result.Problem) {
	if run.Counts.Tests == 0 && !p.AllowEmpty {
		problems = append(problems, result.Problem{
			Kind: result.NoTests, Message: "there are no tests",
			Remedy: "Check the runner's log and the paths. If a run with no tests is expected, pass --allow-empty.",
		})
	}
	if count := run.Counts.Incomplete; count > 0 {
		message := fmt.Sprintf("%d tests have no result", count)
		if count == 1 {
			message = "1 test has no result"
		}
		problems = append(problems, result.Problem{
			Kind: result.Unfinished, Message: message, Remedy: "Look for what stopped the runner, or for a failure that these tests depend on.",
		})
	}
	for _, status := range p.Statuses {
		if status.explainedBy(run.Counts.Failed) || isAccountedFor(run.Shards) && status.explainedBy(run.Counts.Quarantined) {
			continue
		}
		problem := result.Problem{
			Kind: result.RunnerStatus, Message: "--runner-status is " + status.text + ", which no result explains", Remedy: statusRemedy,
		}
		if run.Counts.Quarantined > 0 && !status.cut {
			problem.Remedy = "A quarantined failure explains only its own shard's status. Put an exit-code file in each shard's folder."
		}
		problems = append(problems, problem)
	}
	return problems
}

// isAccountedFor reports whether no shard's own trouble could hide behind another's excused failure.
func isAccountedFor(shards []result.Shard) bool {
	anyFailed := false
	for _, shard := range shards {
		status, err := ParseRunnerStatus(shard.Status)
		if err != nil { // it has no exit-code file
			return len(shards) == 1
		}
		anyFailed = anyFailed || status.code != 0
	}
	return anyFailed
}
