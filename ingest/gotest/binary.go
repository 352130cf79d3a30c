package gotest

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// binary is one run of a package's tests.
type binary struct {
	name     string
	start    result.Instant
	last     result.Instant // of any event
	tests    []result.Test
	running  map[string]*running
	output   source.Clip
	finished bool // package testing printed its verdict, so it reached every test
	timedOut bool
}

type running struct {
	index  int // in tests
	paused bool
	output source.Clip
}

// onEvent reports whether the event was the package's last.
func (b *binary) onEvent(r *reader, e *event) (ended bool) {
	b.last = max(b.last, e.time)
	if e.action == "output" {
		b.onOutput(e)
		return false
	}
	status, isEnd := statusOf(e.action)
	if e.test == "" {
		if isEnd {
			b.end(r, e)
		}
		return isEnd
	}
	t := b.running[e.test]
	if e.action == "run" || isEnd && t == nil {
		t = b.begin(r, e)
	}
	switch {
	case t == nil:
	case e.action == "pause":
		t.paused = true
	case e.action == "cont" && t.paused: // a parallel test only now begins its work
		t.paused, b.tests[t.index].Attempts[0].Start = false, e.time
	case e.action == "attr":
		meta := b.tests[t.index].About()
		meta.Annotations = append(meta.Annotations, e.attribute)
	case isEnd:
		attempt := &b.tests[t.index].Attempts[0]
		// Elapsed leaves out a parent's parallel subtests, and the clock is wrong for cached results.
		if attempt.Duration, attempt.Untimed = e.elapsed, false; !attempt.Nested && attempt.Start != 0 {
			attempt.Duration = max(e.elapsed, e.time.Sub(attempt.Start))
		}
		b.conclude(r, t, status)
	}
	return false
}

func statusOf(action string) (_ result.Status, isEnd bool) {
	switch action {
	case "pass", "bench":
		return result.Passed, true
	case "fail":
		return result.Failed, true
	case "skip":
		return result.Skipped, true
	}
	return result.Incomplete, false
}

func (b *binary) begin(r *reader, e *event) *running {
	if earlier := b.running[e.test]; earlier != nil {
		b.concludeOpen(r, earlier, isBenchmark(e.test))
	}
	t := &running{index: len(b.tests)}
	b.running[e.test] = t
	b.tests = append(b.tests, result.Test{
		Identity: result.Identity{Suite: b.name, Class: b.name, Name: e.test}, Runner: result.GoTest,
		Attempts: []result.Attempt{{Start: e.time, Untimed: true, Nested: strings.Contains(e.test, "/")}},
	})
	return t
}

func (b *binary) onOutput(e *event) {
	text := e.output.Take()
	b.timedOut = b.timedOut || bytes.HasPrefix(text, []byte("panic: test timed out"))
	switch t := b.running[e.test]; {
	case e.test == "" && (string(text) == "PASS\n" || string(text) == "FAIL\n"):
		b.finished = true
	case isFraming(text):
	case t != nil:
		_, _ = t.output.Write(text)
	default:
		_, _ = b.output.Write(text)
	}
}

func (b *binary) conclude(r *reader, t *running, status result.Status) {
	test := &b.tests[t.index]
	attempt, output := &test.Attempts[0], t.output.Take()
	delete(b.running, test.Name)
	switch test.Outcome, attempt.Status = status, status; {
	case status == result.Failed:
		attempt.Failure = failureOf(output, r.in.Spool)
	case len(output) == 0:
	case status == result.Skipped:
		attempt.More().Reason = failureOf(output, r.in.Spool).Message
	default:
		attempt.More().Stdout = r.in.Spool.Keep(output)
	}
}

// concludeOpen ends a test that had no event to end it, which only for a benchmark is usual.
func (b *binary) concludeOpen(r *reader, t *running, passed bool) {
	if passed {
		b.conclude(r, t, result.Passed)
		return
	}
	b.conclude(r, t, result.Incomplete)
	b.tests[t.index].Attempts[0].More().Reason = "The test began and has no result."
}

func isBenchmark(name string) bool { return strings.HasPrefix(name, "Benchmark") }

func (b *binary) open() []*running {
	return slices.SortedFunc(maps.Values(b.running), func(x, y *running) int { return x.index - y.index })
}

func (b *binary) end(r *reader, e *event) {
	hasFailure := slices.ContainsFunc(b.tests, func(test result.Test) bool { return test.Outcome == result.Failed })
	crashed := e.action == "fail" && !b.finished
	blamed := hasFailure
	for _, t := range b.open() {
		// With no failed test to explain a crash or a time-out, those that were running are to blame.
		if test := &b.tests[t.index]; crashed && !t.paused && (b.timedOut || !hasFailure) {
			b.conclude(r, t, result.Failed)
			attempt := &test.Attempts[0]
			if attempt.TimedOut, blamed = b.timedOut, true; attempt.Start != 0 {
				attempt.Duration, attempt.Untimed = max(b.last.Sub(attempt.Start), 0), false
			}
		} else {
			b.concludeOpen(r, t, !crashed && isBenchmark(test.Name))
		}
	}
	b.deliver(r)
	switch {
	case e.build != "":
		r.unbuilt[e.build] = true
		r.addSuiteError(b.name, b.start, append(r.buildOutput(e.build), b.output.Take()...))
	case e.action == "fail" && !blamed:
		r.addSuiteError(b.name, b.start, append(r.buildLog("").Take(), b.output.Take()...))
	case crashed: // so that excusing the test that panicked cannot pass the ones after it
		r.addProblem(result.RunStopped, "the tests of "+b.name+" crashed or timed out, and any later ones did not run")
	}
}

func (b *binary) abandon(r *reader) {
	for _, t := range b.open() {
		b.concludeOpen(r, t, false)
	}
	b.deliver(r)
}

// deliver numbers the repetitions of -count, under which every test repeats. A name that repeats
// alone belongs to two tests, one in the package and one in its external tests.
func (b *binary) deliver(r *reader) {
	runs := make(map[string]int32, len(b.tests))
	for i := range b.tests {
		runs[b.tests[i].Name]++
		b.tests[i].Repetition = runs[b.tests[i].Name]
	}
	ranOnce := func(test result.Test) bool {
		return runs[test.Name] == 1 && strings.HasPrefix(test.Name, "Test") && !test.Attempts[0].Nested
	}
	if len(runs) == len(b.tests) || slices.ContainsFunc(b.tests, ranOnce) {
		for i := range b.tests {
			b.tests[i].Repetition = 0
		}
	}
	r.report.Tests = append(r.report.Tests, b.tests...)
}
