// Package junit reads JUnit XML as its many producers write it.
package junit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/repmerge/repmerge/ingest/junit/xmlscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// Format is JUnit XML. It is the poorest format, since it seldom has start times or attempts.
var Format = source.Format{Name: "junit", Richness: 10, Claims: claims, Read: read}

// claims takes every .xml file, so that a damaged one is noticed, and others by their root.
func claims(name string, head []byte) bool {
	head = bytes.TrimLeft(head, " \t\r\n\x00")
	if len(head) == 0 {
		return false
	}
	if strings.EqualFold(path.Ext(name), ".xml") {
		return head[0] != '{'
	}
	var scanner xmlscan.Scanner
	scanner.ResetBytes(head)
	for head[0] == '<' {
		switch scanner.Next() {
		case xmlscan.Start:
			return elementOf(scanner.Data) == inSuite
		case xmlscan.Done:
			return false
		}
	}
	return false
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func read(in *source.Input, report *result.Report) error {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.document = document{in: in, report: report, mayWrapSuites: bytes.Contains(in.Head, []byte("<testsuite")) && bytes.Contains(in.Head, []byte("<testcase "))}
	if err := p.open(); err != nil {
		return err
	}
	base := path.Base(in.Path)
	report.InFolder = strings.HasPrefix(base, "TEST-") || strings.HasPrefix(base, "TESTS-")
	if base == "marathon_junit_report.xml" {
		p.runner, report.Decides = result.Marathon, true
	}

	err := p.parse()
	p.finishDocument()
	switch {
	case !p.sawSuite && p.otherRoot != "":
		return p.foreignRoot(base)
	case !p.sawSuite && err == nil:
		return io.ErrUnexpectedEOF
	case p.own:
		report.Format, report.Richness = "repmerge", 0
		return &source.Ignored{Reason: "repmerge wrote it", IfNamed: err}
	}
	return err
}

// open starts the scanner in the document's encoding. A byte order mark outranks the declaration,
// and a declaration of UTF-16 that can be read as ASCII is wrong.
func (p *parser) open() error {
	in := p.in
	if len(in.Head) > 1 && (in.Head[0] == 0) != (in.Head[1] == 0) {
		return &source.Damage{Err: errors.New("the text looks like UTF-16 with no byte order mark"), Remedy: "Save it as UTF-8."}
	}
	label := declaredEncoding(in.Head)
	switch {
	case !in.Marked && label != "" && !strings.HasPrefix(label, "utf") && label != "unicode":
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return &source.Damage{Line: 1, Err: fmt.Errorf("the encoding %q is not known", label), Remedy: "Have the runner write UTF-8."}
		}
		p.scanner.Reset(encoding.NewDecoder().Reader(in))
	case in.Whole:
		p.scanner.ResetBytes(in.Head)
		cases := bytes.Count(in.Head, []byte("<testcase"))
		p.report.Tests, p.spareAttempts = make([]result.Test, 0, cases), make([]result.Attempt, cases)
	default:
		p.scanner.Reset(in)
	}
	return nil
}

func declaredEncoding(head []byte) string {
	declaration, _, _ := bytes.Cut(bytes.TrimSpace(head[:min(len(head), 512)]), []byte("?>"))
	_, rest, found := bytes.Cut(declaration, []byte("encoding"))
	if !found || !bytes.HasPrefix(declaration, []byte("<?xml")) {
		return ""
	}
	rest = bytes.TrimLeft(rest, `= "'`)
	return strings.ToLower(string(rest[:max(bytes.IndexAny(rest, `"'`), 0)]))
}

// foreignRoot judges XML that holds no JUnit element.
func (p *parser) foreignRoot(base string) error {
	lower := strings.ToLower(base)
	if p.report.InFolder || strings.HasPrefix(lower, "junit") || strings.HasPrefix(lower, "shard") {
		if root := strings.ToLower(p.otherRoot); root == "html" || root == "error" { // a failed download, saved under the report's name
			return fmt.Errorf("the file holds <%s>, not test results", p.otherRoot)
		}
	}
	switch p.otherRoot {
	case "test-run", "test-results", "assemblies", "TestRun", "testrun", "testng-results", "Catch2TestRun":
		return &source.Ignored{Reason: "its format, <" + p.otherRoot + ">, is not JUnit", IfNamed: source.ErrUnrelated}
	}
	return source.ErrUnrelated
}
