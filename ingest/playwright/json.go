package playwright

import (
	"strings"
	"time"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/ingest/steptree"
	"github.com/repmerge/repmerge/result"
)

// document reads the JSON reporter's tree of suites, specs, tests and results.
type document struct {
	run
	repeats     repeats
	executions  []*execution // of the test that is being read; reused for the next
	stated      int          // how many tests the statistics count
	interrupted bool
}

func readJSON(in *source.Input, report *result.Report) error {
	d := &document{run: run{in: in, json: jsonscan.Open(in), report: report}}
	skipPreamble(d.json, in.Head)
	hasSuites := false
	for key := range d.json.Members() {
		switch string(key) {
		case "config":
			d.readConfig()
		case "suites":
			hasSuites = true
			d.readSuites(nil)
		case "errors":
			for range d.json.Elements() {
				d.readRunError()
			}
		case "stats":
			d.readStats()
		}
	}
	err := d.json.Finish()
	if err == nil && !hasSuites {
		return source.ErrUnrelated
	}
	if len(report.Tests) < d.stated {
		d.problem(result.MissingTests, "the report counts more tests than it lists", "Give repmerge the file as Playwright wrote it.")
	}
	if d.interrupted {
		d.stop(wasInterrupted)
	}
	report.Platform = platformOf(d.rootDir)
	d.nameTests()
	d.repeats.number(report)
	d.finish()
	return err
}

// platformOf goes by the root's first folder, such as /home, /Users or a container's /__w, since
// this format names no operating system.
func platformOf(rootDir string) string {
	if strings.HasPrefix(rootDir, "//") || len(rootDir) > 1 && rootDir[1] == ':' {
		return "Windows"
	}
	if below, absolute := strings.CutPrefix(rootDir, "/"); absolute {
		first, _, _ := strings.Cut(below, "/")
		return "/" + first
	}
	return ""
}

func (d *document) readConfig() {
	for key := range d.json.Members() {
		if string(key) == "projects" {
			d.repeats.readProjects(d.json)
		} else {
			d.configMember(key)
		}
	}
}

func (d *document) readStats() {
	var duration time.Duration
	for key := range d.json.Members() {
		switch string(key) {
		case "startTime":
			d.report.Start = d.json.Instant()
		case "duration":
			duration, _ = d.json.Duration(time.Millisecond)
		case "expected", "flaky", "skipped":
			d.stated += d.json.Int()
		case "unexpected":
			count := d.json.Int()
			d.stated, d.failed = d.stated+count, d.failed || count > 0
		}
	}
	if d.report.Start != 0 {
		d.report.End = d.report.Start.Add(duration)
	}
}

func (d *document) readSuites(parent *suite) {
	for range d.json.Elements() {
		self := &suite{parent: parent}
		for key := range d.json.Members() {
			switch string(key) {
			case "title":
				self.title = d.json.String()
			case "suites":
				d.readSuites(self)
			case "specs":
				for range d.json.Elements() {
					d.readSpec(self)
				}
			}
		}
	}
}

// readSpec reads one declaration, with a test for each project and repetition.
func (d *document) readSpec(parent *suite) {
	var declared declaration
	var id string
	first := len(d.report.Tests)
	for key := range d.json.Members() {
		switch string(key) {
		case "title":
			declared.title = d.json.String()
		case "file":
			declared.file = d.json.Shared()
		case "line":
			declared.line = d.json.Int()
		case "tags":
			declared.tags = d.readTags()
		case "id":
			if d.repeats.inUse() {
				id = d.json.String()
			}
		case "tests":
			for range d.json.Elements() {
				d.addTest(d.readTest(), parent)
			}
		}
	}
	d.repeats.noteID(first, id)
	for i := first; i < len(d.report.Tests); i++ {
		declared.fill(&d.report.Tests[i])
	}
}

func (d *document) readTest() (test result.Test) {
	var expected string
	count := 0
	for key := range d.json.Members() {
		switch string(key) {
		case "projectName":
			test.Variant = d.json.Shared()
		case "expectedStatus":
			expected = d.json.Shared()
		case "annotations":
			annotate(&test, d.readAnnotations())
		case "status":
			d.failed = d.json.Shared() == "unexpected" || d.failed
		case "results":
			for range d.json.Elements() {
				if count == len(d.executions) {
					d.executions = append(d.executions, &execution{})
				}
				d.readResult(d.executions[count])
				count++
			}
		}
	}
	for _, e := range d.executions[:count] {
		if d.conclude(e, &test, expected); e.status == "interrupted" {
			d.interrupted = true
		}
	}
	return test
}

func (d *document) readResult(e *execution) {
	var first testError
	e.reset()
	for key := range d.json.Members() {
		switch string(key) {
		case "error":
			first = d.readError()
		case "stdout":
			d.readOutput(&e.stdout)
		case "stderr":
			d.readOutput(&e.stderr)
		case "steps":
			d.readSteps(&e.steps, steptree.Root)
		default:
			d.resultMember(key, e)
		}
	}
	// The list has each error formatted for a terminal. Only the first also comes in its parts.
	if first.message != "" {
		e.errors = append([]testError{first}, e.errors[min(1, len(e.errors)):]...)
	}
}

func (d *document) readOutput(output *source.Clip) {
	for range d.json.Elements() {
		for key := range d.json.Members() {
			if isBase64 := string(key) == "buffer"; isBase64 || string(key) == "text" {
				d.json.Copy(&d.chunk)
				d.print(output, isBase64)
			}
		}
	}
}

func (d *document) readSteps(steps *steptree.Builder, parent int) {
	for range d.json.Elements() {
		step := steps.Add(parent)
		for key := range d.json.Members() {
			switch string(key) {
			case "title", "subtitle":
				steps.Name(step, d.json.Bytes())
			case "duration":
				duration, _ := d.json.Duration(time.Millisecond)
				steps.Time(step, duration)
			case "error":
				if message, failed := d.readStepError(); failed {
					steps.Fail(step, message)
				}
			case "steps":
				d.readSteps(steps, step)
			}
		}
	}
}
