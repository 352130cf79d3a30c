package gotest

import (
	"bytes"
	"strconv"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

var framing = []string{"=== RUN ", "=== PAUSE ", "=== CONT ", "=== NAME ", "=== ATTR ", "--- PASS: ", "--- FAIL: ", "--- SKIP: "}

// isFraming knows the lines that only repeat what an event says.
func isFraming(line []byte) bool {
	line = bytes.TrimLeft(line, " ")
	for _, prefix := range framing {
		if bytes.HasPrefix(line, []byte(prefix)) {
			return true
		}
	}
	return false
}

// failureOf picks the message out of a test's output, in which t.Log and t.Error look alike. A panic
// or the compiler's first error says most; otherwise the last entry is the likeliest to be the error.
func failureOf(output []byte, spool *source.Spool) *result.Failure {
	failure := &result.Failure{Trace: spool.Keep(output)}
	var message []byte
	indent := -1 // of the entry that further lines may continue
	for line := range bytes.Lines(output) {
		text := bytes.TrimLeft(line, " ")
		depth := len(line) - len(text)
		if bytes.HasPrefix(line, []byte("panic: ")) || bytes.HasPrefix(line, []byte("fatal error: ")) {
			message, failure.File, failure.Line, failure.Broken = line, "", 0, true
			break
		}
		if indent >= 0 && depth > indent {
			message = append(message, text...)
			continue
		}
		indent = -1
		if file, number, rest, found := cutPlace(text); found {
			message, indent = append(message[:0], rest...), depth
			if failure.File, failure.Line = result.CleanPath(source.Message(file)), number; depth == 0 {
				failure.Broken = true
				break
			}
		}
	}
	if len(bytes.TrimSpace(message)) == 0 {
		message = output
	}
	if failure.Message = source.Message(bytes.TrimSpace(message)); failure.Message == "" {
		failure.Message = "The test failed without output, as it does when a subtest fails."
	}
	return failure
}

// cutPlace splits "cart_test.go:12: text", or the compiler's "cart.go:12:5: text".
func cutPlace(line []byte) (file []byte, number int, rest []byte, found bool) {
	place, rest, _ := bytes.Cut(line, []byte(": "))
	stem, numbers, isGo := bytes.Cut(place, []byte(".go:"))
	digits, _, _ := bytes.Cut(numbers, []byte(":"))
	number, err := strconv.Atoi(string(digits))
	if !isGo || err != nil || bytes.ContainsAny(stem, " \t") {
		return nil, 0, nil, false
	}
	return place[:len(stem)+len(".go")], number, rest, true
}
