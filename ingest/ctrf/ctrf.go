// Package ctrf reads the Common Test Report Format.
package ctrf

import (
	"fmt"
	"strings"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// Format is CTRF's JSON.
var Format = source.Format{Name: "ctrf", Richness: 20, Claims: claims, Read: read}

// claims also knows the reports that predate the reportFormat member.
func claims(_ string, head []byte) bool {
	if !jsonscan.IsObject(head) {
		return false
	}
	json := jsonscan.Over(head)
	defer json.Close() // the head of a long file is always cut off
	for key := range json.Members() {
		switch string(key) {
		case "reportFormat":
			if strings.EqualFold(json.String(), "CTRF") {
				return true
			}
		case "results":
			found := map[string]bool{}
			for key := range json.Members() {
				found[string(key)] = true
			}
			if found["tests"] && (found["tool"] || found["summary"]) {
				return true
			}
		}
	}
	return false
}

type reader struct {
	in     *source.Input
	json   *jsonscan.Scanner
	report *result.Report
	tool   string
	stated struct{ tests, failed int }
	output source.Clip
	// suites are each test's, outermost first.
	suites [][]string
}

func read(in *source.Input, report *result.Report) error {
	r := &reader{in: in, json: jsonscan.Open(in), report: report}
	for range r.json.Member("results") {
		for key := range r.json.Members() {
			switch string(key) {
			case "tool":
				for range r.json.Member("name") {
					r.tool = strings.ToLower(r.json.String())
				}
			case "summary":
				r.readSummary()
			case "environment":
				for range r.json.Member("buildUrl") {
					report.BuildURL = r.json.String()
				}
			case "tests":
				for range r.json.Elements() {
					r.readTest()
				}
			}
		}
	}
	for i := range report.Tests {
		identify(&report.Tests[i], r.suites[i], r.tool)
	}
	if !r.json.Failed() {
		r.checkSummary()
	}
	return r.json.Finish()
}

func (r *reader) readSummary() {
	for key := range r.json.Members() {
		switch string(key) {
		case "tests":
			r.stated.tests = r.json.Int()
		case "failed":
			r.stated.failed = r.json.Int()
		case "start":
			r.report.Start, _ = r.readTime()
		case "stop":
			r.report.End, _ = r.readTime()
		}
	}
}

// readTime reads milliseconds, as the specification asks, or the whole seconds that some reporters write.
func (r *reader) readTime() (_ result.Instant, exact bool) {
	const year1973 = 1e14
	moment := r.json.Instant()
	if moment < year1973/1000 {
		return 0, false
	} else if moment < year1973 {
		return moment * 1000, false
	}
	return moment, true
}

func (r *reader) checkSummary() {
	var counts result.Counts
	for i := range r.report.Tests {
		counts.Add(r.report.Tests[i].Outcome)
	}
	var cause string
	switch {
	case counts.Tests < r.stated.tests:
		cause = fmt.Sprintf("the summary counts %d tests, and the report lists %d", r.stated.tests, counts.Tests)
	case counts.Failed == 0 && r.stated.failed > 0 && r.tool != "playwright": // whose summary counts expected failures
		cause = "the summary counts a failure that no test shows"
	default:
		return
	}
	r.report.Problems = append(r.report.Problems, result.Problem{
		Kind: result.MissingTests, File: r.report.Path, Message: r.report.Path + ": " + cause, Remedy: "Give repmerge the file as its reporter wrote it.",
	})
}
