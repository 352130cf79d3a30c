// Package junitxml writes a merged run as JUnit XML in which no reader can mistake a failed or an
// incomplete run for a green one.
//
// Each test is one case with a name of its own, since some readers keep only the first or the best
// of equal names. A test with no result is an error, and an excused failure is a skip. Where no
// case shows why the run did not pass, one more case says so.
package junitxml

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/repmerge/repmerge/result"
)

// Write writes the judged run. Output is kept only for tests that did not simply pass.
func Write(out io.Writer, run *result.Run) error {
	w := &writer{buffer: make([]byte, 0, 2*flushAt), out: out}
	tests := run.Tests
	if run.Verdict != result.VerdictPass && run.Counts.Failed+run.Counts.Incomplete == 0 {
		tests = append([]*result.Test{verdictCase(run)}, tests...)
	}
	w.raw(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<testsuites name="repmerge"`)
	w.totals(tests)
	w.raw(">\n")
	for len(tests) > 0 && w.err == nil {
		size := 1
		for size < len(tests) && inOneSuite(tests[0], tests[size]) {
			size++
		}
		w.suite(tests[:size])
		tests = tests[size:]
	}
	w.raw("</testsuites>\n")
	w.flush()
	return w.err
}

func verdictCase(run *result.Run) *result.Test {
	var reasons []string
	for _, problem := range run.Problems {
		reasons = append(reasons, problem.Message)
	}
	test := &result.Test{
		Identity: result.Identity{Suite: "repmerge", Class: "repmerge", Name: "the run is complete"},
		Attempts: []result.Attempt{{Detail: &result.Detail{Reason: strings.Join(reasons, "\n")}}},
	}
	if run.Verdict == result.VerdictFail {
		test.Name, test.Outcome, test.SuiteError = "no test is flaky", result.Failed, true
		test.Attempts[0] = result.Attempt{Status: result.Failed, Failure: &result.Failure{Message: "--fail-on-flaky is set"}}
	}
	return test
}

func suiteName(test *result.Test) string {
	if test.Suite != "" {
		return test.Suite
	}
	return cmp.Or(test.Group(), "tests")
}

func inOneSuite(a, b *result.Test) bool {
	return a.Suite == b.Suite && a.Variant == b.Variant && a.Runner == b.Runner && a.File == b.File && suiteName(a) == suiteName(b)
}

func timeOf(test *result.Test) (total time.Duration) {
	for i := range test.Attempts {
		total += test.Attempts[i].Duration
	}
	return total
}

func (w *writer) totals(tests []*result.Test) {
	var counts result.Counts
	var total time.Duration
	for _, test := range tests {
		if counts.Add(test.Outcome); !test.Attempts[0].Nested {
			total += timeOf(test)
		}
	}
	w.number(` tests="`, counts.Tests)
	w.number(` failures="`, counts.Failed)
	w.number(` errors="`, counts.Incomplete)
	w.number(` skipped="`, counts.Skipped+counts.Quarantined)
	w.seconds(total)
}

func (w *writer) suite(tests []*result.Test) {
	first, name := tests[0], suiteName(tests[0])
	w.attribute(`  <testsuite name="`, name)
	w.totals(tests)
	if attempt := &first.Attempts[0]; attempt.Start != 0 && !attempt.Unanchored {
		w.raw(` timestamp="`)
		w.buffer = append(attempt.Start.Time().AppendFormat(w.buffer, time.RFC3339), '"')
	}
	w.raw(">\n")
	if first.Variant != "" || first.Suite != name || first.Runner != "" { // with these, repmerge reads the same keys back
		w.attribute(`    <properties><property name="repmerge.variant" value="`, first.Variant)
		w.attribute(`/><property name="repmerge.suite" value="`, first.Suite)
		w.attribute(`/><property name="repmerge.runner" value="`, string(first.Runner))
		w.raw("/></properties>\n")
	}
	for _, test := range tests {
		w.testcase(test)
	}
	w.raw("  </testsuite>\n")
}

func (w *writer) testcase(test *result.Test) {
	w.raw(`    <testcase name="`)
	if test.Variant != "" {
		w.raw("[")
		w.escape(test.Variant, true)
		w.raw("] ")
	}
	if w.escape(test.Name, true); test.Occurrence > 0 {
		w.raw(" (repeat " + strconv.Itoa(int(test.Occurrence)+1) + ")")
	}
	w.attribute(`" classname="`, test.Class)
	if test.File != "" {
		w.attribute(` file="`, test.File)
	}
	if test.Line > 0 {
		w.number(` line="`, int(test.Line))
	}
	w.seconds(timeOf(test))
	if test.Outcome == result.Passed {
		w.raw("/>\n")
	} else {
		w.raw(">\n")
		w.outcome(test)
		w.raw("    </testcase>\n")
	}
	if len(w.buffer) > flushAt {
		w.flush()
	}
}

func (w *writer) outcome(test *result.Test) {
	decisive := test.Decisive()
	detail, failure := cmp.Or(decisive.Detail, &result.Detail{}), *cmp.Or(decisive.Failure, &result.Failure{})
	switch test.Outcome {
	case result.Skipped:
		w.element("skipped", &result.Failure{Message: detail.Reason})
		return
	case result.Quarantined:
		w.element("skipped", &result.Failure{Message: "quarantined: " + failure.Message, Trace: failure.Trace})
	case result.Incomplete:
		w.element("error", &result.Failure{Type: "repmerge.incomplete", Message: cmp.Or(detail.Reason, "the test has no result")})
	case result.Failed:
		if test.SuiteError {
			failure.Type = "repmerge.suite-error"
		}
		w.element("failure", &failure)
		w.otherFailures("rerunFailure", test, decisive)
	default:
		if decisive.Failure == nil { // Flank may mark a flake and keep no failure
			w.element("flakyFailure", &failure)
		}
		w.otherFailures("flakyFailure", test, nil)
	}
	w.log("system-out", detail.Stdout)
	w.log("system-err", detail.Stderr)
}

func (w *writer) otherFailures(name string, test *result.Test, except *result.Attempt) {
	for i := range test.Attempts {
		if attempt := &test.Attempts[i]; attempt != except && attempt.Status == result.Failed {
			w.element(name, attempt.Failure)
		}
	}
}

func (w *writer) element(name string, failure *result.Failure) {
	w.raw("      <" + name)
	if failure.Message != "" {
		w.attribute(` message="`, failure.Message)
	}
	if failure.Type != "" {
		w.attribute(` type="`, failure.Type)
	}
	w.raw(">")
	if strings.HasSuffix(name, "Failure") { // Surefire's elements wrap their text
		w.raw("<stackTrace>")
		w.escape(failure.Trace.String(), false)
		w.raw("</stackTrace>")
	} else {
		w.escape(failure.Trace.String(), false)
	}
	w.raw("</" + name + ">\n")
}

func (w *writer) log(name string, log result.Log) {
	if log.Len() > 0 {
		w.raw("      <" + name + ">")
		w.escape(log.String(), false)
		w.raw("</" + name + ">\n")
	}
}
