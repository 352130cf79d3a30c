// Package flaky tells flaky tests from broken ones and from outages. It holds the rules and no SQL:
// package analytics reduces the stored attempts to a [History], and [History.Assess] judges it.
package flaky

import (
	"time"

	"github.com/repmerge/repmerge/result"
)

// History is a window of runs. It holds every failure, but of a pass only that it happened.
type History struct {
	Runs  []Run // oldest first
	Tests []*Test
	// Bystanders are not judged. Their failures only help to recognise outages.
	Bystanders []*Test
	// Standalone says that one run is all there is, so a test that never passed is broken.
	Standalone bool
}

// Run is one run of the suite.
type Run struct {
	ID, Commit string
	// Branch tells lines of work apart, so a fork's "main" is not the project's.
	Branch  string
	Default bool
	Time    time.Time
	// ShardSizes counts the tests that ran in each shard. Only shards with many failures need be there.
	ShardSizes map[string]int

	outage bool
}

// Test is one test's results.
type Test struct {
	Key result.Hash
	result.Identity
	Runner result.Runner
	// Shared marks a key that different tests had when it was last seen. It is never recommended.
	Shared bool
	// SuiteError marks a failure outside any test. It counts as passed in the runs that do not have it.
	SuiteError bool
	// Ran holds the runs in which the test passed or failed.
	Ran RunSet
	// Repeats counts, by run, the executions of a test that was repeated on purpose.
	Repeats map[int]int
	// Failures are sorted by run.
	Failures []Failure

	// Assess sets the rest.

	// since is the first run at the test's present flake rate.
	since int
	// failing counts the failures in a row with which its default branch ends; failingAs is the last.
	failing   int
	failingAs *Failure
}

// Repeat notes that a run holds several executions of the test.
func (t *Test) Repeat(run, executions int) {
	if t.Repeats == nil {
		t.Repeats = map[int]int{}
	}
	t.Repeats[run] = executions
}

// executions counts how often the test was started afresh in a run.
func (t *Test) executions(run int) int {
	if !t.Ran.Has(run) && !t.SuiteError {
		return 0
	}
	return max(1, t.Repeats[run])
}

// Failure is an execution whose first attempt failed, with its retries.
type Failure struct {
	Run            int
	Shard, Machine string
	// Previous is the test that ran just before on the same worker, or 0.
	Previous result.Hash
	// Parallel says that the attempt has a worker and a recorded start, so its neighbours can be known.
	Parallel      bool
	Signature     result.Hash
	Type, Message string
	TimedOut      bool
	// Step is the innermost step that failed, if known.
	Step        string
	StepSeconds float64
	Seconds     float64 // of the first attempt
	// Ambiguous marks a suite error, or a name that several tests had in the run. It proves no flake.
	Ambiguous bool
	// Recovered says that a retry passed.
	Recovered              bool
	Retries, FailedRetries int
	RetrySeconds           float64

	kind kind
}

// kind is what the rules make of a failure.
type kind uint8

const (
	unproven kind = iota // not yet judged
	outage
	ambiguous
	proven   // the same commit also passed
	likely   // a flake explains it better than a fault in the code does
	breakage // the reverse
)

// IsFlake reports whether Assess counted the failure as a flake.
func (f *Failure) IsFlake() bool { return f.kind == proven || f.kind == likely }

// RunSet is a set of positions in History.Runs, with RunsPerWord of them in each word.
type RunSet []int64

// RunsPerWord leaves the sign bit alone, since SQL builds the words.
const RunsPerWord = 63

// Has reports whether the run is in the set.
func (s RunSet) Has(run int) bool {
	return run/RunsPerWord < len(s) && s[run/RunsPerWord]>>(run%RunsPerWord)&1 == 1
}

// Add puts a run in the set.
func (s *RunSet) Add(run int) {
	for len(*s) <= run/RunsPerWord {
		*s = append(*s, 0)
	}
	(*s)[run/RunsPerWord] |= 1 << (run % RunsPerWord)
}
