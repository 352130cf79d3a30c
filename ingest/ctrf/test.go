package ctrf

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// execution is a test's last attempt, or one of its retryAttempts.
type execution struct {
	attempt           result.Attempt
	status, rawStatus string
	failure           result.Failure
	steps             []result.Step
}

func (r *reader) readTest() {
	var test result.Test
	var suites []string
	var browser, device string
	last, flaky := execution{attempt: result.Attempt{Untimed: true}}, false
	for key := range r.json.Members() {
		switch string(key) {
		case "name":
			test.Name = r.json.String()
		case "suite":
			suites = r.readSuites()
		case "filePath", "filepath":
			test.File = result.CleanPath(r.json.Shared())
		case "line":
			test.Line = int32(r.json.Int())
		case "browser":
			browser = r.json.Shared()
		case "device":
			device = r.json.Shared()
		case "flaky":
			flaky = r.json.Bool()
		case "tags":
			for range r.json.Elements() {
				test.About().Tags = append(test.About().Tags, strings.TrimPrefix(r.json.Shared(), "@"))
			}
		case "retryAttempts":
			for range r.json.Elements() {
				earlier := execution{attempt: result.Attempt{Untimed: true}}
				for key := range r.json.Members() {
					r.executionMember(key, &earlier)
				}
				test.Attempts = append(test.Attempts, earlier.conclude())
			}
		default:
			r.executionMember(key, &last)
		}
	}
	if r.json.Failed() && last.status != "failed" {
		last.status = ""
	}
	if r.json.Failed() && test.Name == "" {
		return
	}
	final := last.conclude()
	if flaky && final.Status == result.Passed && result.Outcome(test.Attempts) != result.Failed {
		unlisted := &result.Failure{Message: "An earlier attempt failed. The report does not say how."}
		test.Attempts = slices.Insert(test.Attempts, 0, result.Attempt{Status: result.Failed, Untimed: true, Failure: unlisted})
	}
	test.Attempts = append(test.Attempts, final)
	if test.Outcome = result.Outcome(test.Attempts); final.Status == result.Incomplete && test.Outcome != result.Failed {
		test.Outcome = result.Incomplete
	}
	test.Variant = strings.TrimSpace(browser + " " + device)
	r.report.Tests, r.suites = append(r.report.Tests, test), append(r.suites, suites)
}

// readSuites reads a list, or the one string that older reporters join it into.
func (r *reader) readSuites() (suites []string) {
	if r.json.Peek() == '"' {
		return strings.Split(r.json.Shared(), " > ")
	}
	for range r.json.Elements() {
		suites = append(suites, r.json.Shared())
	}
	return suites
}

func (r *reader) executionMember(key []byte, e *execution) {
	switch attempt := &e.attempt; string(key) {
	case "status":
		e.status = strings.ToLower(r.json.Shared())
	case "rawStatus":
		e.rawStatus = r.json.Shared()
	case "duration":
		duration, known := r.json.Duration(time.Millisecond)
		attempt.Duration, attempt.Untimed = duration, !known
	case "start":
		start, exact := r.readTime()
		attempt.Start, attempt.Estimated = start, start != 0 && !exact
	case "threadId":
		attempt.Worker = r.json.Shared()
	case "message":
		e.failure.Message = r.json.String()
	case "trace":
		e.failure.Trace = r.in.Spool.Keep(r.json.Long())
	case "snippet":
		e.failure.Snippet = r.json.String()
	case "stdout":
		if log := r.readLines(); log.Len() > 0 {
			attempt.More().Stdout = log
		}
	case "stderr":
		if log := r.readLines(); log.Len() > 0 {
			attempt.More().Stderr = log
		}
	case "steps":
		for range r.json.Elements() {
			e.steps = append(e.steps, r.readStep())
		}
	case "screenshot":
		if r.json.Peek() == '"' {
			inline := &source.Inline{Spool: r.in.Spool}
			r.json.Copy(inline)
			attempt.More().Attachments = append(attempt.More().Attachments, result.Attachment{Name: "screenshot", Open: inline.Open})
		}
	case "attachments":
		for range r.json.Elements() {
			attempt.More().Attachments = append(attempt.More().Attachments, r.readAttachment())
		}
	}
}

func (r *reader) readLines() result.Log {
	for range r.json.Elements() {
		line := r.json.Long()
		if _, _ = r.output.Write(line); !bytes.HasSuffix(line, []byte("\n")) {
			_, _ = r.output.Write([]byte("\n"))
		}
	}
	return r.in.Spool.Keep(r.output.Take())
}

func (r *reader) readStep() (step result.Step) {
	for key := range r.json.Members() {
		switch string(key) {
		case "name":
			step.Title = r.json.Shared()
		case "status":
			step.Failed = strings.EqualFold(r.json.Shared(), "failed")
		}
	}
	return step
}

func (r *reader) readAttachment() (attachment result.Attachment) {
	for key := range r.json.Members() {
		switch string(key) {
		case "name":
			attachment.Name = r.json.Shared()
		case "contentType":
			attachment.MediaType = r.json.Shared()
		case "path":
			attachment.Open = r.in.Attachment(r.json.String())
		}
	}
	return attachment
}

func (e *execution) conclude() result.Attempt {
	attempt, reason := e.attempt, ""
	switch {
	case e.rawStatus == "interrupted":
		reason = "The test was interrupted."
	case e.status == "passed":
		attempt.Status = result.Passed
	case e.status == "failed":
		attempt.Status, attempt.Failure, attempt.TimedOut = result.Failed, new(e.failure), e.rawStatus == "timedOut"
	case e.status == "skipped", e.status == "pending":
		attempt.Status, reason = result.Skipped, e.failure.Message
	default:
		reason = "The test has the status " + strconv.Quote(cmp.Or(e.rawStatus, e.status)) + ", which is neither a pass nor a failure."
	}
	if reason != "" {
		attempt.More().Reason = reason
	}
	recovered := e.rawStatus != "failed" && slices.ContainsFunc(e.steps, func(step result.Step) bool { return step.Failed })
	if len(e.steps) > 0 && (attempt.Status == result.Failed || recovered) {
		attempt.More().Steps = e.steps
	}
	return attempt
}
