package schedule

import (
	"fmt"
	"sort"
	"time"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

// Goal is what a plan should achieve. A zero field sets no bound.
type Goal struct {
	Target      time.Duration
	MaxMachines int
	Batch       time.Duration // the most for one batch; by default each machine gets one
}

// Plan is a pool of machines and its reasons.
type Plan struct {
	Outlook
	Goal    Goal
	Why     string
	Items   int
	Longest Item
	WhatIf  []Outlook
	// Batches leave out the overhead per machine.
	Batches    []Shard
	BatchesWhy string
}

// Met says whether the plan keeps to its target.
func (p *Plan) Met() bool { return p.Goal.Target == 0 || p.Wall <= p.Goal.Target }

// Plan finds the fewest machines that meet the goal or, if none do, come as near as any.
func (w *Workload) Plan(goal Goal) *Plan {
	most := max(w.Len(), 1)
	if goal.MaxMachines > 0 {
		most = min(most, goal.MaxMachines)
	}
	plan := &Plan{Outlook: w.fewest(goal.Target, most), Goal: goal, Items: w.Len(), Longest: w.Longest()}
	plan.WhatIf = w.WhatIf(min(max(2*plan.Machines, 8), max(w.Len(), 1)), plan.Machines, plan.Machines-1)

	bound := w.overhead.Machine + w.overhead.Item + plan.Longest.Duration
	switch {
	case goal.Target > 0 && plan.Met() && plan.Machines == 1:
		plan.Why = "one machine meets the target of " + span(goal.Target)
	case goal.Target > 0 && plan.Met():
		plan.Why = fmt.Sprintf("the fewest that meet the target of %s; one fewer would take %s", span(goal.Target), span(w.On(plan.Machines-1).Wall))
	case plan.Wall > bound:
		plan.Why = "nothing is quicker within the limit of " + text.Count(goal.MaxMachines, "machine")
	default:
		plan.Why = "more would not help, since the longest item alone takes " + span(bound)
	}
	if !plan.Met() {
		plan.Why = fmt.Sprintf("the target of %s is out of reach: %s", span(goal.Target), plan.Why)
	}

	batches := &Workload{w.items, Overhead{Item: w.overhead.Item}}
	count := plan.Machines
	plan.BatchesWhy = "one for each machine"
	if goal.Batch > 0 {
		outlook := batches.fewest(goal.Batch, max(w.Len(), 1))
		count, plan.BatchesWhy = outlook.Machines, "the fewest that each take at most "+span(goal.Batch)
		if outlook.Wall > goal.Batch {
			plan.BatchesWhy = fmt.Sprintf("the fewest that each take at most %s, as the longest item does", span(outlook.Wall))
		}
	}
	plan.Batches = batches.Split(count)
	return plan
}

func (w *Workload) fewest(target time.Duration, most int) Outlook {
	target = max(target, w.On(most).Wall)
	return w.On(1 + sort.Search(most-1, func(i int) bool { return w.On(i+1).Wall <= target }))
}

func span(d time.Duration) string { return text.Seconds(d.Seconds()) }

// Flaky tests get the fewest attempts that bring the chance of all failing down to AcceptedRisk.
const (
	AcceptedRisk = 0.01
	maxAttempts  = 4
)

// Retry is how many attempts to allow a flaky test.
type Retry struct {
	Key result.Hash `json:"id"`
	result.Identity
	Attempts int     `json:"attempts"`
	Rate     float64 `json:"rate"`
	Risk     float64 `json:"risk"` // that every attempt fails
	Why      string  `json:"why"`
}

// Retries covers the flaky tests that need more than one attempt. A retry fails far more often than
// a first attempt does, so it goes by each test's own record of retries.
func Retries(tests []result.Flakiness) []Retry {
	retries := []Retry{}
	for _, test := range tests {
		if test.Status != result.ConditionFlaky || test.Rate <= AcceptedRisk {
			continue
		}
		retry := Retry{Key: test.Key, Identity: test.Identity, Attempts: 1, Rate: test.Rate, Risk: test.Rate}
		for retry.Risk > AcceptedRisk && retry.Attempts < maxAttempts {
			retry.Attempts++
			retry.Risk *= test.RetryFailureRate
		}
		retry.Why = fmt.Sprintf("%d of %d first attempts failed and a retry fails about %.0f%% of the time, so all %d fail in %.1f%% of runs",
			test.Failures, test.Runs, 100*test.RetryFailureRate, retry.Attempts, 100*retry.Risk)
		if retry.Risk > AcceptedRisk {
			retry.Why += "; that is the most attempts advised, so fix or quarantine it"
		}
		retries = append(retries, retry)
	}
	sort.SliceStable(retries, func(i, j int) bool { return retries[i].Attempts > retries[j].Attempts })
	return retries
}
