package junit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/junit/xmlscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// element is the part that an open element plays.
type element uint8

const (
	inOther element = iota
	inSuite
	inCase
	inFault // failure or error
	inRetry // an earlier or later attempt
	inSkip
	inStdout
	inStderr
	inTrace // holds the text of the fault around it
	inTime
	inProperties
	inProperty
)

func elementOf(name []byte) element {
	switch string(name) {
	case "testcase":
		return inCase
	case "testsuite", "testsuites":
		return inSuite
	case "failure", "error":
		return inFault
	case "flakyFailure", "flakyError", "rerunFailure", "rerunError":
		return inRetry
	case "skipped", "aborted":
		return inSkip
	case "system-out":
		return inStdout
	case "system-err":
		return inStderr
	case "stackTrace":
		return inTrace
	case "time":
		return inTime
	case "properties":
		return inProperties
	case "property":
		return inProperty
	}
	if bytes.ContainsAny(name, "TFE") { // a failure must not be lost to its letter case
		return elementOf(bytes.ToLower(name))
	}
	return inOther
}

// parser holds the buffers that one file after another reuses.
type parser struct {
	document
	scanner  xmlscan.Scanner
	stack    []element
	scratch  []byte
	trace    source.Clip
	output   source.Clip
	testcase testcase
}

// document is the state of one file.
type document struct {
	in     *source.Input
	report *result.Report

	suites        []*suite // the open ones
	closed        []*suite
	fault         *result.Failure // the one whose text is being read
	spareAttempts []result.Attempt
	inCase        bool

	runner    result.Runner
	own       bool
	sawSuite  bool
	otherRoot string
	// mayWrapSuites says that another root is worth reading, since it could hide failures.
	mayWrapSuites bool
	specFile      string // Cypress names it once, on an empty suite before the others
	faults        int    // failure, error and retry elements so far
	errors        int    // error elements so far
	numbers       numberStyle
	unrun         int // Playwright tests that were skipped though nothing asked for it
}

func (p *parser) parse() error {
	p.stack = p.stack[:0]
	p.trace.Take()
	p.output.Take()
	for {
		switch p.scanner.Next() {
		case xmlscan.Start:
			if !p.start() {
				return nil
			}
		case xmlscan.End:
			p.end()
		case xmlscan.Text:
			p.text(true)
		case xmlscan.Literal:
			p.text(false)
		case xmlscan.Comment:
			p.nodeSummary(p.scanner.Data)
		case xmlscan.Done:
			p.abandon()
			return p.scanner.Err()
		}
	}
}

func (p *parser) parent() element {
	if len(p.stack) == 0 {
		return inOther
	}
	return p.stack[len(p.stack)-1]
}

// start reports whether the file is worth reading further.
func (p *parser) start() bool {
	role, parent := elementOf(p.scanner.Data), p.parent()
	if !p.sawSuite && role != inSuite {
		if len(p.stack) == 0 {
			p.otherRoot = string(p.scanner.Data)
		}
		p.stack = append(p.stack, inOther)
		return p.mayWrapSuites
	}
	switch {
	case role == inSuite && !p.inCase:
		p.startSuite()
	case role == inCase && !p.inCase:
		p.startCase()
	case role == inFault && (parent == inSuite || parent == inCase || p.inCase && p.fault == nil && (parent == inOther || parent == inSkip)):
		p.startFault()
	case role == inRetry && parent == inCase:
		p.startRetry()
	case role == inSkip && parent == inCase:
		p.startSkip()
	case role == inProperty:
		p.property()
	case role == inStdout, role == inStderr, role == inProperties, role == inTrace && p.fault != nil, role == inTime && parent == inCase:
	case parent == inFault || parent == inTrace:
		role = inTrace
	default:
		if role == inCase || role == inSuite {
			p.scanner.Flag("<%s> lies inside a testcase", p.scanner.Data)
		}
		role = inOther
	}
	p.stack = append(p.stack, role)
	return true
}

func (p *parser) end() {
	role := p.parent()
	p.stack = p.stack[:len(p.stack)-1]
	switch role {
	case inSuite:
		p.endSuite(true)
	case inCase:
		p.endCase(true)
	case inFault, inRetry:
		p.endFault()
	case inStdout, inStderr:
		p.endOutput(role)
	case inSkip:
		if reason := bytes.TrimSpace(p.output.Take()); p.testcase.reason == "" {
			p.testcase.reason = source.Message(reason)
		}
	case inTime:
		p.setTime(&p.testcase.main, bytes.TrimSpace(p.output.Take()))
	}
}

// abandon closes what a damaged file left open.
func (p *parser) abandon() {
	for len(p.stack) > 0 {
		switch p.parent() {
		case inSuite:
			p.stack = p.stack[:len(p.stack)-1]
			p.endSuite(false)
		case inCase:
			p.stack = p.stack[:len(p.stack)-1]
			p.endCase(false)
		default:
			p.end()
		}
	}
}

func (p *parser) text(escaped bool) {
	text := p.scanner.Data
	var sink *source.Clip
	switch p.parent() {
	case inFault, inRetry, inTrace:
		sink = &p.trace
	case inStdout, inStderr, inSkip, inTime:
		sink = &p.output
	default:
		if len(p.stack) == 0 && slices.ContainsFunc(text, isContent) {
			p.scanner.Flag("there is text outside the root element")
		}
		return
	}
	if escaped {
		text = p.scanner.Unescape(text, &p.scratch)
	}
	_, _ = sink.Write(text)
}

// isContent is false for what may lie between documents. It goes by bytes, since a piece of text can
// end inside a byte order mark.
func isContent(c byte) bool { return strings.IndexByte(" \t\r\n\x00\ufeff", c) < 0 }

// value gives an attribute's text, reusing a string that is likely to be equal.
func (p *parser) value(raw []byte, likely string) string {
	text := p.scanner.Unescape(raw, &p.scratch)
	if string(text) == likely {
		return likely
	}
	return source.Message(text)
}

func (p *parser) attribute(name string) string {
	for _, attribute := range p.scanner.Attributes {
		if string(attribute.Name) == name {
			return p.value(attribute.Value, "")
		}
	}
	return ""
}
