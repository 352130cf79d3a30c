package playwright

import (
	"strconv"
	"time"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/ingest/steptree"
	"github.com/repmerge/repmerge/result"
)

const reasonNotRun = "The test did not run."

// execution is an attempt that is being read, before it is judged against what its test expected.
type execution struct {
	attempt result.Attempt
	status  string // in Playwright's words; empty if the attempt never ended
	errors  []testError
	steps   steptree.Builder
	stdout  source.Clip
	stderr  source.Clip
}

func (e *execution) reset() {
	e.attempt, e.status, e.errors = result.Attempt{Untimed: true}, "", nil
	e.steps.Reset()
}

// resultMember reads a member of a result that is the same in both formats.
func (r *run) resultMember(key []byte, e *execution) {
	switch string(key) {
	case "status":
		e.status = r.json.Shared()
	case "startTime":
		e.attempt.Start = r.json.Instant()
	case "duration":
		duration, known := r.json.Duration(time.Millisecond)
		e.attempt.Duration, e.attempt.Untimed = duration, !known
	case "parallelIndex":
		if slot := r.json.Int(); slot >= 0 {
			e.attempt.Worker = strconv.Itoa(slot)
		}
	case "errors":
		e.errors = r.readErrors()
	case "attachments":
		r.readAttachments(&e.attempt)
	}
}

// conclude turns an execution into an attempt of the test.
func (r *run) conclude(e *execution, test *result.Test, expected string) {
	attempt, reason := &e.attempt, ""
	meantToFail := expected == "failed" || expected == "timedOut"
	switch {
	case e.status == "skipped" && expected == "skipped":
		attempt.Status, reason = result.Skipped, skipReason(test)
	case e.status == "skipped":
		reason = reasonNotRun
	case e.status == "passed" && !meantToFail:
		attempt.Status = result.Passed
	case e.status == expected && meantToFail:
		attempt.Status = result.Passed
		e.steps.Reset() // the step that failed was meant to, and did not recover
	case e.status == "passed":
		attempt.Status, attempt.Failure = result.Failed, &result.Failure{Message: "Expected to fail, but passed."}
	case e.status == "failed", e.status == "timedOut":
		attempt.Status, attempt.Failure = result.Failed, r.failureOf(e.errors)
		attempt.TimedOut = e.status == "timedOut"
		attempt.Failure.Broken = attempt.TimedOut
	case e.status == "interrupted":
		reason = "The test was interrupted."
	case e.status == "":
		reason = "The test began and has no result."
	default:
		reason = "The test has the unknown status " + strconv.Quote(e.status) + "."
	}
	if reason != "" {
		attempt.More().Reason = reason
	}
	e.steps.Keep(attempt)
	if e.stdout.Len()+e.stderr.Len() > 0 {
		detail := attempt.More()
		detail.Stdout, detail.Stderr = r.in.Spool.Keep(e.stdout.Take()), r.in.Spool.Keep(e.stderr.Take())
	}
	test.Attempts = append(test.Attempts, *attempt)
}
