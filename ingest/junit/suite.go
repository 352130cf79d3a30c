package junit

import (
	"bytes"
	"cmp"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/repmerge/repmerge/result"
)

// suite is a testsuite or testsuites element. It inherits what it does not say from its parent.
type suite struct {
	name, path          string // path joins the names of the enclosing suites
	file, host, variant string
	isGroup             bool // testsuites
	hasID               bool
	stamp               stamp
	time                time.Duration
	ambiguous           bool // time may be a thousand times as much

	first, last       int // its range in the report's tests
	outputFrom        int // the first test that no suite-level output has been given to
	stated, statedErr int // the header's failures and errors, and its errors alone
	faults, errors    int // the document's counts when it opened
	lastClass         string
	lastFile          string
	failure           *result.Failure
	sharedOutput      bool
	runner            result.Runner // as repmerge's own output states it
}

func (p *parser) suite() *suite {
	if len(p.suites) == 0 {
		return &suite{} // a testcase after the root has ended
	}
	return p.suites[len(p.suites)-1]
}

func (p *parser) startSuite() {
	parent := p.suite()
	s := &suite{
		isGroup: len(p.scanner.Data) == len("testsuites"),
		file:    cmp.Or(parent.file, p.specFile), host: parent.host, variant: parent.variant,
		first: len(p.report.Tests), outputFrom: len(p.report.Tests), faults: p.faults, errors: p.errors,
	}
	var pkg, schema string
	hasID := false
	for _, attribute := range p.scanner.Attributes {
		switch raw := attribute.Value; string(attribute.Name) {
		case "name":
			s.name = p.value(raw, "")
		case "package":
			pkg = p.value(raw, "")
		case "id":
			hasID = true
		case "file", "filepath":
			s.file = result.CleanPath(p.value(raw, ""))
		case "hostname":
			s.host = p.value(raw, parent.host)
		case "timestamp":
			s.stamp = parseStamp(string(raw))
		case "time":
			s.time, s.ambiguous = p.numbers.seconds(raw)
		case "errors":
			s.statedErr = count(raw)
			s.stated += s.statedErr
		case "failures":
			s.stated += count(raw)
		case "xsi:noNamespaceSchemaLocation":
			schema = string(raw)
		}
	}
	if hasID && pkg != "" && !strings.Contains(s.name, ".") { // Ant's aggregate splits the class name
		s.name = pkg + "." + s.name
	}
	p.recogniseProducer(s, parent, hasID, schema)
	if s.path = parent.path; !s.isGroup {
		s.path = joinSuites(parent.path, s.name)
	}
	s.lastClass, s.lastFile = s.name, s.file
	p.suites, p.sawSuite = append(p.suites, s), true
}

func count(raw []byte) int {
	n, _ := strconv.Atoi(string(bytes.TrimSpace(raw)))
	return max(n, 0)
}

func joinSuites(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + result.Separator + inner
}

// property reads the few properties that say what a test is. None is kept, since they may hold secrets.
func (p *parser) property() {
	var name []byte
	for _, attribute := range p.scanner.Attributes {
		if string(attribute.Name) == "name" {
			name = attribute.Value
		}
	}
	if p.inCase {
		p.testcase.askedToSkip = p.testcase.askedToSkip || string(name) == "skip" || string(name) == "fixme"
		return
	}
	switch s := p.suite(); string(name) {
	case "go.version":
		p.runner = result.GoTest
	case "surefire.test.class.path", "surefire.real.class.path":
		p.runner = result.Maven
	case "device", "flavor":
		if strings.HasPrefix(path.Base(p.in.Path), "TEST-") && p.runner == "" && s.host == "" { // Android's Gradle plugin
			s.variant = strings.Trim(s.variant+"/"+p.attribute("value"), "/")
		}
	case "repmerge.variant":
		s.variant = p.attribute("value")
	case "repmerge.suite":
		s.path = p.attribute("value")
	case "repmerge.runner":
		s.runner = result.Runner(p.attribute("value"))
	}
}

// endSuite closes a suite; whole is false if the file ended inside it.
func (p *parser) endSuite(whole bool) {
	s := p.suite()
	switch {
	case s.failure != nil:
		p.addSuiteError(s, s.failure)
	case whole && s.stated > 0 && p.faults == s.faults:
		p.faults++
		p.addSuiteError(s, &result.Failure{Message: "The suite's header counts a failure or error that no test case shows."})
	case whole && s.statedErr > 0 && p.errors == s.errors && strings.HasPrefix(s.name, "rspec"):
		p.addProblem(result.RunStopped, "RSpec met an error outside its examples", "Look for the error in the job's log.")
	}
	if !s.isGroup {
		p.foldSplitRecords(s)
	}
	s.last = len(p.report.Tests)
	if s.name == "Root Suite" {
		p.specFile = s.file
	}
	p.suites, p.closed = p.suites[:len(p.suites)-1], append(p.closed, s)
}

func (p *parser) addSuiteError(s *suite, failure *result.Failure) {
	p.report.Tests = append(p.report.Tests, result.Test{
		Identity: result.Identity{Variant: s.variant, Suite: s.path, File: s.file, Name: result.SuiteErrorName},
		Attempts: []result.Attempt{{Status: result.Failed, Failure: failure, Host: s.host, Untimed: true}},
		Runner:   p.runner, Outcome: result.Failed, SuiteError: true,
	})
}

func (p *parser) addProblem(kind result.ProblemKind, cause, remedy string) {
	p.report.Problems = append(p.report.Problems, result.Problem{Kind: kind, File: p.in.Path, Message: p.in.Path + ": " + cause, Remedy: remedy})
}

// shareOutput gives a suite's own output to the failures before it that have none, as Gradle and
// TestNG record none per case.
func (p *parser) shareOutput(role element, text []byte) {
	s := p.suite()
	var log result.Log
	left := 10 // the page repeats it for each
	for i := s.outputFrom; i < len(p.report.Tests) && left > 0; i++ {
		if test := &p.report.Tests[i]; test.Outcome == result.Failed {
			if stream := streamOf(test.Decisive(), role); stream.Len() == 0 {
				if log.Len() == 0 {
					log = p.in.Spool.Keep(text)
				}
				*stream, left = log, left-1
			}
		}
	}
	s.sharedOutput = true
}
