package junit

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// testcase is the open testcase element.
type testcase struct {
	test    result.Test
	main    result.Attempt
	earlier []result.Attempt // flakyFailure and flakyError
	later   []result.Attempt // rerunFailure and rerunError
	current *result.Attempt  // the attempt that output belongs to

	status, reason                 string
	nameless, flaky, skipped, todo bool
	askedToSkip                    bool
}

func (p *parser) startCase() {
	s, c := p.suite(), &p.testcase
	if s.sharedOutput {
		s.sharedOutput, s.outputFrom = false, len(p.report.Tests)
	}
	*c = testcase{earlier: c.earlier[:0], later: c.later[:0], nameless: true}
	c.test.Identity = result.Identity{Variant: s.variant, Suite: s.path, File: s.file}
	c.test.Runner = cmp.Or(s.runner, p.runner)
	c.main.Host, c.main.Untimed, c.current, p.inCase = s.host, true, &c.main, true
	var parameter string
	for _, attribute := range p.scanner.Attributes {
		switch raw := attribute.Value; string(attribute.Name) {
		case "name":
			c.test.Name, c.nameless = p.value(raw, ""), false
		case "classname":
			s.lastClass = p.value(raw, s.lastClass)
			c.test.Class = s.lastClass
		case "class":
			parameter = strings.ReplaceAll(p.value(raw, ""), `\`, ".")
		case "file", "filepath":
			s.lastFile = p.value(raw, s.lastFile)
			c.test.File = result.CleanPath(s.lastFile)
		case "line", "lineno":
			if c.test.Line = int32(min(count(raw), 1<<30)); p.runner == result.Pytest {
				c.test.Line++
			}
		case "time":
			p.setTime(&c.main, raw)
		case "timestamp":
			p.setStart(&c.main, raw)
		case "status":
			c.status = strings.ToLower(p.value(raw, "run"))
		case "result":
			c.skipped = c.skipped || bytes.EqualFold(raw, []byte("skipped")) || bytes.EqualFold(raw, []byte("suppressed"))
		case "flaky":
			c.flaky = bytes.EqualFold(raw, []byte("true"))
		}
	}
	c.test.Class = cmp.Or(c.test.Class, parameter)
}

func (p *parser) startSkip() {
	c := &p.testcase
	c.skipped, c.todo, c.reason = true, p.attribute("type") == "todo", p.attribute("message")
}

func (p *parser) startFault() {
	if p.faults++; len(p.scanner.Data) == len("error") {
		p.errors++
	}
	owner := &p.suite().failure
	if p.inCase {
		owner = &p.testcase.main.Failure
	}
	if *owner == nil {
		*owner = p.newFailure()
	} else if p.trace.Len() == 0 { // a further fault adds its text to the first one's
		_, _ = p.trace.Write([]byte((*owner).Trace.String()))
	}
	if p.fault = *owner; p.trace.Len() > 0 {
		_, _ = p.trace.Write([]byte("\n\n" + p.attribute("message") + "\n"))
	}
}

func (p *parser) newFailure() *result.Failure {
	return &result.Failure{Type: p.attribute("type"), Message: p.attribute("message")}
}

func (p *parser) startRetry() {
	p.faults++
	c := &p.testcase
	list := &c.later
	if p.scanner.Data[0] == 'f' {
		list = &c.earlier
	}
	*list = append(*list, result.Attempt{Status: result.Failed, Host: c.main.Host, Untimed: true, Failure: p.newFailure()})
	c.current = &(*list)[len(*list)-1]
	for _, attribute := range p.scanner.Attributes {
		switch string(attribute.Name) {
		case "time":
			p.setTime(c.current, attribute.Value)
		case "timestamp":
			p.setStart(c.current, attribute.Value)
		}
	}
	p.fault = c.current.Failure
}

func (p *parser) endFault() {
	trace := bytes.TrimSpace(p.trace.Take())
	if bytes.IndexByte(trace, '\r') >= 0 {
		trace = bytes.ReplaceAll(trace, []byte("\r\n"), []byte("\n"))
	}
	if p.fault.Message == "" || p.runner == result.GoTest && p.fault.Message == "Failed" {
		p.fault.Message = source.Message(messageIn(trace, p.runner))
	}
	p.fault.Trace = p.in.Spool.Keep(trace)
	p.fault, p.testcase.current = nil, &p.testcase.main
}

func streamOf(attempt *result.Attempt, role element) *result.Log {
	if role == inStderr {
		return &attempt.More().Stderr
	}
	return &attempt.More().Stdout
}

func (p *parser) endOutput(role element) {
	text := bytes.TrimRight(bytes.TrimLeft(p.output.Take(), "\r\n"), " \t\r\n")
	if len(text) == 0 {
		return
	}
	if !p.inCase {
		p.shareOutput(role, text)
		return
	}
	attempt := p.testcase.current
	if text = p.takeAttachments(attempt, text); len(text) == 0 {
		return
	}
	stream := streamOf(attempt, role)
	if stream.Len() > 0 {
		if stream.Len()+len(text) > source.LogLimit {
			return
		}
		text = append([]byte(stream.String()+"\n"), text...)
	}
	*stream = p.in.Spool.Keep(text)
}

// takeAttachments links the files that [[ATTACHMENT|path]] names, and returns the rest of the text.
func (p *parser) takeAttachments(attempt *result.Attempt, text []byte) []byte {
	var rest []byte
	for {
		before, after, opened := bytes.Cut(text, []byte("[[ATTACHMENT|"))
		if !opened && rest == nil {
			return text
		}
		reference, after, closed := bytes.Cut(after, []byte("]]"))
		if !closed {
			return bytes.TrimSpace(append(rest, text...))
		}
		rest, text = append(append(rest, before...), '\n'), bytes.TrimLeft(after, "\r\n")
		name, _, _ := strings.Cut(result.CleanPath(string(reference)), "|")
		attempt.More().Attachments = append(attempt.More().Attachments,
			result.Attachment{Name: name[strings.LastIndexByte(name, '/')+1:], Open: p.in.Attachment(name)})
	}
}

// endCase closes a testcase; whole is false if the file ended inside it.
func (p *parser) endCase(whole bool) {
	c := &p.testcase
	p.inCase = false
	c.main.Status = c.statusOfMain(whole)
	if c.main.Status == result.Failed && c.main.Failure == nil {
		c.main.Failure = &result.Failure{}
	}
	if c.flaky && c.main.Status == result.Failed && whole { // Flank keeps the failure of an earlier attempt
		c.earlier = append(c.earlier, result.Attempt{Status: result.Failed, Failure: c.main.Failure, Host: c.main.Host, Untimed: true})
		c.main.Status = result.Passed
	}
	if c.main.Status != result.Failed {
		c.main.Failure = nil
	}
	if c.reason != "" {
		c.main.More().Reason = c.reason
	}
	p.applyProducerRules(c)

	attempts := p.newAttempts(len(c.earlier) + 1 + len(c.later))
	c.test.Attempts = append(append(append(attempts, c.earlier...), c.main), c.later...)
	if c.test.Outcome = c.main.Status; c.main.Status == result.Passed {
		c.test.Outcome = result.Outcome(c.test.Attempts)
	}
	if c.flaky && c.test.Outcome == result.Passed {
		c.test.Outcome = result.Flaky
	}
	if p.report.Tests = append(p.report.Tests, c.test); p.numbers.pending {
		p.numbers.pending, p.numbers.doubtful = false, append(p.numbers.doubtful, &c.test.Attempts[len(c.earlier)])
	}
}

func (c *testcase) statusOfMain(whole bool) result.Status {
	switch {
	case c.main.Failure != nil && !c.todo:
		return result.Failed
	case c.skipped && c.status == "notrun" && c.test.Name == c.test.Class && !strings.HasPrefix(c.reason, "SKIP_") && c.reason != "Disabled" && c.reason != "":
		return result.Incomplete // CTest could not start it
	case c.skipped:
		return result.Skipped
	}
	switch c.status {
	case "notrun", "disabled", "skipped", "ignored":
		return result.Skipped
	case "fail", "failed", "failure", "error":
		return result.Failed
	}
	if !whole || c.nameless && c.test.Class == "" {
		return result.Incomplete
	}
	return result.Passed
}

// newAttempts carves a test's attempts from a block, to spare an allocation per test.
func (p *parser) newAttempts(n int) []result.Attempt {
	if len(p.spareAttempts) < n {
		if p.in.Whole {
			return make([]result.Attempt, 0, n)
		}
		p.spareAttempts = make([]result.Attempt, max(n, 256))
	}
	attempts := p.spareAttempts[:0:n]
	p.spareAttempts = p.spareAttempts[n:]
	return attempts
}
