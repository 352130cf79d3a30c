package junit

import (
	"bytes"
	"strings"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// recogniseProducer tells the runner from a suite's header, and corrects what that runner misuses.
func (p *parser) recogniseProducer(s, parent *suite, hasID bool, schema string) {
	if s.host == "localhost" {
		s.host = ""
	}
	if len(p.suites) == 0 && p.runner != result.Marathon {
		p.runner, p.specFile, s.file = "", "", strings.TrimPrefix(s.file, p.specFile)
	}
	s.hasID = hasID
	switch {
	case s.isGroup && s.name == "repmerge":
		p.own = true
	case p.own:
	case s.name == "pytest" || s.name == "pytest tests":
		p.runner = result.Pytest
	case s.isGroup && s.name == "jest tests":
		p.runner = result.Jest
	case s.isGroup && s.name == "vitest tests":
		p.runner = result.Vitest
	case strings.Contains(schema, "surefire") || strings.Contains(schema, "failsafe"):
		p.runner = result.Maven
	case s.isGroup && hasID && s.name == "", parent.isGroup && parent.hasID && !hasID && source.IsScript(s.name):
		p.runner = result.Playwright
	}
	if p.runner == result.Playwright && !s.isGroup && !source.IsScript(s.name) {
		p.runner = ""
	}

	switch {
	case s.isGroup:
	case p.runner == result.Playwright:
		s.name = result.CleanPath(s.name)
		s.variant, s.host, s.file = s.host, "", s.name
	case p.runner == result.Pytest:
		s.name = ""
	case p.runner == result.Marathon:
		s.variant, s.name, s.stamp.marksEnd = s.name, "", true
	case p.runner == result.Vitest:
		s.file, s.stamp.marksEnd = result.CleanPath(s.name), true
	case s.name == "JUnit Jupiter" || s.name == "JUnit Vintage":
		s.stamp.marksEnd = true
	case strings.HasPrefix(s.name, "rspec") && strings.TrimRight(s.name, "0123456789") == "rspec":
		s.name = "rspec" // without the worker's number
	}
}

// applyProducerRules brings a finished case to the identity that its runner's other formats give it.
func (p *parser) applyProducerRules(c *testcase) {
	test := &c.test
	switch {
	case p.own:
		p.restoreOwn(c)
		return
	case p.runner == result.Playwright:
		test.Name, test.Class = strings.TrimPrefix(test.Name, "["+test.Variant+"] "), test.File
		if c.main.Status == result.Skipped && !c.askedToSkip && p.suite().stamp.start != 0 {
			p.unrun++
		}
	case p.runner == result.GoTest:
		c.main.Nested = strings.Contains(test.Name, "/")
		if failure := c.main.Failure; failure != nil && strings.Contains("\n"+failure.Trace.String(), "\npanic: ") {
			// Otherwise excusing or retrying this test would pass the ones after it.
			p.addProblem(result.RunStopped, test.Name+" panicked, so any later tests of "+test.Suite+" did not run", "Run that package's tests again.")
		}
	case p.runner == result.Marathon:
		for i := range c.earlier { // Marathon lists a test's other passes as flaky failures with no trace
			if attempt := &c.earlier[i]; attempt.Failure.Trace.Len() == 0 && attempt.Failure.Message == "" {
				attempt.Status, attempt.Failure = result.Passed, nil
			}
		}
	}
	if c.main.Status == result.Failed && isSuiteError(test, c.main.Failure) {
		if test.SuiteError = true; p.runner == result.GoTest {
			test.Class = test.Suite
		}
	}
	if failure := c.main.Failure; failure != nil {
		c.main.TimedOut = isTimeout(failure)
	}
}

// isSuiteError recognises the cases that producers invent for a failure outside any test.
func isSuiteError(test *result.Test, failure *result.Failure) bool {
	switch test.Name {
	case "", "TestMain", "[build failed]", "[setup failed]", "initializationError", "classMethod", "executionError":
		return true
	case "Failure":
		return test.Runner == result.GoTest
	}
	return test.Class == jestLoadFailure ||
		test.Runner == result.Pytest && failure.Message == "collection failure" ||
		test.Runner == result.Vitest && test.Name == test.Class ||
		test.Class == "test" && source.IsScript(test.Name) ||
		strings.Contains(test.Name, ` all" hook`) || strings.Contains(test.Name, ` each" hook`) ||
		strings.HasPrefix(test.Name, "Test execution failure: could be caused by test hooks")
}

const jestLoadFailure = "Test suite failed to run"

// isTimeout recognises a runner's own time limit, not a test that fails with some time-out error.
func isTimeout(failure *result.Failure) bool {
	for _, sign := range []string{"test timeout", "testTimeoutFailure", "TestTimedOutException"} {
		if strings.Contains(failure.Type, sign) {
			return true
		}
	}
	for _, sign := range []string{"Test timeout of", "est timed out", "Exceeded timeout of", "Timeout of ", "Failed: Timeout"} {
		if strings.Contains(failure.Message, sign) {
			return true
		}
	}
	return false
}

// messageIn finds the message in a trace, for producers that write none apart.
func messageIn(trace []byte, runner result.Runner) []byte {
	var message []byte
	for line := range bytes.Lines(trace) {
		content := bytes.TrimSpace(line)
		if runner == result.GoTest && (bytes.HasPrefix(content, []byte("=== ")) || bytes.HasPrefix(content, []byte("--- FAIL"))) {
			continue
		}
		if len(message) > 0 && bytes.HasPrefix(content, []byte("at ")) {
			break
		}
		message = append(message, line...)
	}
	return bytes.TrimSpace(message)
}

// nodeSummary reads node:test's closing comments, the only sign of a parent that failed after its subtests.
func (p *parser) nodeSummary(comment []byte) {
	for _, label := range []string{" fail ", " cancelled "} {
		if number, found := bytes.CutPrefix(comment, []byte(label)); found && len(p.suites) == 1 && count(number) > 0 {
			for i := p.suites[0].first; i < len(p.report.Tests); i++ {
				if p.report.Tests[i].Outcome == result.Failed {
					return
				}
			}
			p.suites[0].failure = &result.Failure{Message: "node:test counts a failure that no test case shows, such as a parent test's."}
		}
	}
}

// restoreOwn undoes what repmerge adds to its junit.xml for the sake of other readers.
func (p *parser) restoreOwn(c *testcase) {
	test := &c.test
	if test.Variant != "" {
		test.Name = strings.TrimPrefix(test.Name, "["+test.Variant+"] ")
	}
	if i := strings.LastIndex(test.Name, " (repeat "); i >= 0 {
		test.Name = test.Name[:i]
	}
	if c.main.Failure != nil {
		switch c.main.Failure.Type {
		case "repmerge.incomplete":
			c.main.Status, c.main.Failure = result.Incomplete, nil
		case "repmerge.suite-error":
			test.SuiteError = true
		}
	}
}

func (p *parser) finishDocument() {
	p.numbers.settle(p.closed)
	p.layOut()
	if p.runner != result.Playwright {
		return
	}
	numberRepetitions(p.report.Tests)
	if p.unrun > 0 {
		p.addProblem(result.RunStopped, "tests are listed as skipped that nothing asked to skip, so they were interrupted or never ran",
			"Playwright's blob or JSON reporter says why.")
	}
	if len(p.report.Tests) == 0 {
		p.addProblem(result.NoTests, "Playwright listed no tests, as it also does after an error in global setup or in loading a file",
			"Use the blob or JSON reporter, which record such errors, or put the runner's status in an exit-code file.")
	}
}
