package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/merge"
)

// verdictFlags say how strictly to judge a run.
type verdictFlags struct {
	statuses                []string
	failOnFlaky, allowEmpty bool
}

func (v *verdictFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&v.statuses, "runner-status", nil, "how the test jobs ended: an exit `code`, or success, failure, cancelled or skipped (repeatable)")
	flags.BoolVar(&v.failOnFlaky, "fail-on-flaky", false, "fail if a test passed only on a retry")
	flags.BoolVar(&v.allowEmpty, "allow-empty", false, "let a run with no tests pass")
}

func (v *verdictFlags) policy() (merge.Policy, error) {
	policy := merge.Policy{FailOnFlaky: v.failOnFlaky, AllowEmpty: v.allowEmpty}
	if v.statuses != nil && len(v.statuses) == 0 { // an unset variable must not turn the check off
		return policy, errors.New("--runner-status is empty: pass an exit code, or success, failure, cancelled or skipped")
	}
	for _, text := range v.statuses {
		status, err := merge.ParseRunnerStatus(text)
		if err != nil {
			return policy, fmt.Errorf("--runner-status: %w", err)
		}
		policy.Statuses = append(policy.Statuses, status)
	}
	return policy, nil
}
