package playwright

import (
	"cmp"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// maxErrors bounds what is kept of an attempt whose soft assertions fail in a loop.
const maxErrors = 100

type testError struct {
	message, stack, snippet string
	file                    string
	line                    int
}

func (r *run) readError() (e testError) {
	var cause testError
	for key := range r.json.Members() {
		switch string(key) {
		case "message", "value": // the value of something thrown that is no Error
			e.message = cmp.Or(e.message, r.json.String())
		case "stack":
			e.stack = string(r.json.Long())
		case "snippet":
			e.snippet = r.json.String()
		case "location":
			file, line := r.readLocation()
			e.file, e.line = result.CleanPath(file), line
		case "cause":
			cause = r.readError()
		}
	}
	if cause.text() != "" {
		_, _ = r.trace.Write([]byte(e.text() + "\nCaused by: " + cause.text()))
		e.stack = string(r.trace.Take())
	}
	return e
}

// text is the whole error. A stack starts with its message, unless the message was changed later.
func (e *testError) text() string {
	if headline, _, _ := strings.Cut(e.message, "\n"); e.stack == "" || !strings.Contains(e.stack, headline) {
		return strings.TrimSuffix(e.message+"\n"+e.stack, "\n")
	}
	return e.stack
}

func (r *run) readErrors() (errors []testError) {
	for i := range r.json.Elements() {
		if i < maxErrors {
			errors = append(errors, r.readError())
		}
	}
	return errors
}

// failureOf takes its message from the first error. A time-out's has no place, so that comes from the next.
func (r *run) failureOf(errors []testError) *result.Failure {
	failure := &result.Failure{}
	for i, e := range errors {
		if i > 0 {
			_, _ = r.trace.Write([]byte("\n\n"))
		}
		_, _ = r.trace.Write([]byte(e.text()))
		failure.Message = cmp.Or(failure.Message, e.message)
		if failure.File == "" {
			failure.File, failure.Line, failure.Snippet = e.file, e.line, e.snippet
		}
	}
	failure.Trace = r.in.Spool.Keep(r.trace.Take())
	return failure
}

// readStepError reads just the message, and reports whether there was an error at all.
func (r *run) readStepError() (message string, failed bool) {
	failed = r.json.Peek() == '{'
	for key := range r.json.Members() {
		if string(key) == "message" || string(key) == "value" {
			message = cmp.Or(message, r.json.String())
		}
	}
	return message, failed
}
