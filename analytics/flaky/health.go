package flaky

import "github.com/repmerge/repmerge/result"

// RunHealth counts each run's outcomes. Call it after Assess. It leaves Seconds to the caller.
func (h *History) RunHealth() []result.RunHealth {
	runs := make([]result.RunHealth, len(h.Runs))
	for i, run := range h.Runs {
		runs[i] = result.RunHealth{ID: run.ID, Commit: run.Commit, Branch: run.Branch, Time: run.Time, Default: run.Default, Outage: run.outage}
	}
	for _, test := range h.Tests {
		for i := 0; i < len(runs) && !test.SuiteError; i++ {
			runs[i].Tests += test.executions(i)
		}
		for i := range test.Failures {
			failure := &test.Failures[i]
			run := &runs[failure.Run]
			if run.RetrySeconds += failure.RetrySeconds; failure.Recovered {
				run.Flaky++
			} else {
				run.Failed++
			}
		}
	}
	return runs
}
