package playwright

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

const newestBlobVersion = 2

// blob replays the events of a run. Ids are held as hashes.
type blob struct {
	run
	tests   map[uint64]int // test id → index in the report
	running map[uint64]*live
	idle    []*live
	begun   int
	ended   bool

	title, subtitle []byte // of the step that is being read
}

func readBlob(in *source.Input, report *result.Report) error {
	b := &blob{run: run{in: in, json: jsonscan.Open(in), report: report}, tests: map[uint64]int{}, running: map[uint64]*live{}}
	for b.json.More() {
		var method string
		for key := range b.json.Members() {
			switch string(key) {
			case "method":
				method = b.json.Shared()
			case "params":
				b.readEvent(method)
			}
		}
	}
	if !b.ended {
		b.json.Fail(io.ErrUnexpectedEOF)
	}
	b.abandonRunning()
	b.nameTests()
	b.finish()
	return b.json.Close()
}

func (b *blob) readEvent(method string) {
	switch method {
	case "onStepBegin":
		b.beginStep()
	case "onStepEnd":
		b.endStep()
	case "onTestBegin":
		b.beginTest()
	case "onTestEnd":
		b.endTest()
	case "onStdIO":
		b.readOutput()
	case "onAttach":
		b.attach()
	case "onBlobReportMetadata":
		b.readMetadata()
	case "onConfigure":
		for range b.json.Member("config") {
			for key := range b.json.Members() {
				b.configMember(key)
			}
		}
	case "onProject":
		b.ended = false
		for range b.json.Member("project") {
			b.readProject()
		}
	case "onError":
		for range b.json.Member("error") {
			b.readRunError()
		}
	case "onEnd":
		for range b.json.Member("result") {
			b.readEnd()
		}
	}
}

func (b *blob) readMetadata() {
	version := 0
	for key := range b.json.Members() {
		switch string(key) {
		case "version":
			version = b.json.Int()
		case "shard":
			b.readShard()
		case "name":
			b.labels = append(b.labels, b.json.String())
		case "userAgent": // such as "Playwright/1.66.1 (x64; debian 12) node/20.20"
			_, platform, _ := strings.Cut(b.json.String(), "(")
			b.report.Platform, _, _ = strings.Cut(platform, ")")
		}
	}
	if version < 1 || version > newestBlobVersion {
		b.json.Fail(&source.Damage{
			Kind:   result.UnknownFormat,
			Err:    fmt.Errorf("the blob report has version %d, and repmerge reads versions 1 to %d", version, newestBlobVersion),
			Remedy: "Upgrade repmerge, or give it the output of Playwright's JSON reporter.",
		})
	}
}

func (b *blob) readEnd() {
	var status string
	var duration time.Duration
	for key := range b.json.Members() {
		switch string(key) {
		case "status":
			status = b.json.String()
		case "startTime":
			b.report.Start = b.json.Instant()
		case "duration":
			duration, _ = b.json.Duration(time.Millisecond)
		}
	}
	if b.ended = !b.json.Failed(); !b.ended {
		return
	}
	if b.report.Start != 0 {
		b.report.End = b.report.Start.Add(duration)
	}
	switch status {
	case "passed":
	case "timedout":
		b.stop("it ran out of time")
	case "interrupted":
		b.stop(wasInterrupted)
	default:
		b.failed = true
	}
}

func (b *blob) readProject() {
	var name string
	first, repeatEach := len(b.report.Tests), 1
	for key := range b.json.Members() {
		switch string(key) {
		case "name":
			name = b.json.String()
		case "repeatEach":
			repeatEach = b.json.Int()
		case "suites":
			b.readEntries(nil)
		}
	}
	for i := first; i < len(b.report.Tests); i++ {
		test := &b.report.Tests[i]
		if test.Variant = name; repeatEach > 1 || test.Repetition > 0 {
			test.Repetition++
		}
	}
}

// readEntries reads suites and tests. Version 1 lists them apart and version 2 together.
func (b *blob) readEntries(parent *suite) {
	for range b.json.Elements() {
		var (
			id       uint64
			test     result.Test
			declared declaration
			self     *suite
		)
		for key := range b.json.Members() {
			switch string(key) {
			case "testId":
				id = b.json.ID()
			case "title":
				if declared.title = b.json.String(); self != nil {
					self.title = declared.title
				}
			case "location":
				declared.file, declared.line = b.readLocation()
			case "tags":
				declared.tags = b.readTags()
			case "repeatEachIndex":
				test.Repetition = int32(b.json.Int())
			case "annotations":
				annotate(&test, b.readAnnotations())
			case "entries", "suites", "tests":
				if self == nil {
					self = &suite{parent: parent, title: declared.title}
				}
				b.readEntries(self)
			}
		}
		if id != 0 && parent != nil && !b.json.Failed() {
			declared.fill(&test)
			b.tests[id] = len(b.report.Tests)
			b.addTest(test, parent)
		}
	}
}
