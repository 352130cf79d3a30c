// Package gotest reads the events of go test -json, which gotestsum's --jsonfile also holds.
package gotest

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// Format is a stream with one event to a line.
var Format = source.Format{Name: "go-test", Richness: 25, Claims: claims, Read: read}

// claims looks for an event on any line, since standard error may have gone to the same file.
func claims(_ string, head []byte) bool {
	for line := range bytes.Lines(head) {
		if line[0] == '{' && bytes.Contains(line, []byte(`"Action"`)) && isEvent(line) {
			return true
		}
	}
	return false
}

func isEvent(line []byte) bool {
	json := jsonscan.Over(line)
	defer json.Close() // the line may be cut off
	hasAction, hasSubject := false, false
	for key := range json.Members() {
		switch string(key) {
		case "Action":
			hasAction = slices.Contains(openingActions, json.String())
		case "Package", "ImportPath", "Test", "Output":
			hasSubject = true
		}
	}
	return hasAction && (hasSubject || json.Failed())
}

var openingActions = []string{"start", "run", "output", "pass", "fail", "skip", "build-output", "build-fail"}

type event struct {
	action, pkg, test string
	build             string // the import path of a build, in its own events and in those of the packages that needed it
	time              result.Instant
	elapsed           time.Duration
	attribute         result.Property
	output            source.Clip
}

type reader struct {
	in       *source.Input
	json     *jsonscan.Scanner
	report   *result.Report
	event    event
	packages map[string]*binary      // those that are running
	builds   map[string]*source.Clip // the compiler's output by import path, or under "" where it was plain text
	unbuilt  map[string]bool         // builds that failed, and whether a package has said so since
}

func read(in *source.Input, report *result.Report) error {
	r := &reader{in: in, json: jsonscan.Open(in), report: report}
	r.packages, r.builds, r.unbuilt = map[string]*binary{}, map[string]*source.Clip{}, map[string]bool{}
	for r.json.AtLineStart('{') || r.json.More() {
		if r.json.Peek() != '{' {
			r.onText(r.json.TextLine())
		} else if r.readEvent(); !r.json.Failed() {
			r.onEvent(&r.event)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.packages)) {
		r.json.Fail(io.ErrUnexpectedEOF)
		r.packages[name].abandon(r)
	}
	for _, build := range slices.Sorted(maps.Keys(r.unbuilt)) {
		if name, _, _ := strings.Cut(build, " "); !r.unbuilt[build] {
			r.addSuiteError(name, report.Start, r.buildOutput(build))
		}
	}
	return r.json.Close()
}

func (r *reader) readEvent() {
	e := &r.event
	e.output.Take()
	*e = event{output: e.output}
	for key := range r.json.Members() {
		switch string(key) {
		case "Time":
			e.time = r.json.Instant()
		case "Action":
			e.action = r.json.Shared()
		case "Package":
			e.pkg = r.json.Shared()
		case "Test":
			e.test = r.json.Shared()
		case "ImportPath", "FailedBuild":
			e.build = r.json.Shared()
		case "Elapsed":
			e.elapsed, _ = r.json.Duration(time.Second)
		case "Output":
			r.json.Copy(&e.output)
		case "Key":
			e.attribute.Name = r.json.Shared()
		case "Value":
			e.attribute.Value = r.json.String()
		}
	}
}

func (r *reader) onEvent(e *event) {
	if e.time != 0 {
		if r.report.End = max(r.report.End, e.time); r.report.Start == 0 {
			r.report.Start = e.time
		}
	}
	switch e.action {
	case "":
	case "build-output":
		r.buildLog(e.build).Drain(&e.output)
	case "build-fail":
		r.unbuilt[e.build] = false
	default:
		b := r.packages[e.pkg]
		if b != nil && e.action == "start" { // a second stream follows one that was cut off
			r.addProblem(result.DamagedFile, "package "+e.pkg+" starts again before it has ended")
			b.abandon(r)
			b = nil
		}
		if b == nil {
			b = &binary{name: e.pkg, start: e.time, running: map[string]*running{}}
			r.packages[e.pkg] = b
		}
		if ended := b.onEvent(r, e); ended {
			delete(r.packages, e.pkg)
		}
	}
}

// onText takes a line that is not JSON. Before Go 1.24, that is how a failed build was reported.
func (r *reader) onText(line []byte) {
	rest, isFailure := bytes.CutPrefix(line, []byte("FAIL\t"))
	name, cause, _ := bytes.Cut(rest, []byte(" "))
	if isFailure && bytes.HasSuffix(cause, []byte(" failed]")) && r.packages[string(name)] == nil {
		r.addSuiteError(string(name), r.report.End, append(r.buildLog("").Take(), line...))
		return
	}
	_, _ = r.buildLog("").Write(append(line, '\n'))
}

func (r *reader) buildLog(build string) *source.Clip {
	if r.builds[build] == nil {
		r.builds[build] = &source.Clip{}
	}
	return r.builds[build]
}

// buildOutput gives the compiler's output, which every package that needed the build shows.
func (r *reader) buildOutput(build string) []byte {
	log := r.buildLog(build)
	text := bytes.Clone(log.Take())
	_, _ = log.Write(text)
	return text
}

// addSuiteError names a package's failure outside its tests as gotestsum's JUnit does.
func (r *reader) addSuiteError(pkg string, start result.Instant, output []byte) {
	r.report.Tests = append(r.report.Tests, result.Test{
		Identity: result.Identity{Suite: pkg, Class: pkg, Name: "TestMain"},
		Runner:   result.GoTest, Outcome: result.Failed, SuiteError: true,
		Attempts: []result.Attempt{{Status: result.Failed, Start: start, Untimed: true, Failure: failureOf(output, r.in.Spool)}},
	})
}

func (r *reader) addProblem(kind result.ProblemKind, cause string) {
	r.report.Problems = append(r.report.Problems, result.Problem{
		Kind: kind, File: r.report.Path, Message: r.report.Path + ": " + cause, Remedy: "Run that package's tests again.",
	})
}
