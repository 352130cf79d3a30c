package playwright

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/repmerge/repmerge/ingest/steptree"
	"github.com/repmerge/repmerge/result"
)

var errStrayResult = errors.New("a result belongs to no test that the blob lists")

// live is an attempt that has begun. The events of several workers' attempts interleave.
type live struct {
	execution
	order int
	test  int
	open  map[uint64]int // step id → the number of a step that has not ended
}

func (b *blob) newLive() *live {
	var attempt *live
	if last := len(b.idle) - 1; last >= 0 {
		attempt, b.idle = b.idle[last], b.idle[:last]
	} else {
		attempt = &live{}
	}
	if attempt.open == nil || len(attempt.open) > 0 {
		attempt.open = map[uint64]int{}
	}
	attempt.reset()
	b.begun++
	attempt.order = b.begun
	return attempt
}

func (b *blob) beginTest() {
	var id uint64
	attempt, listed := b.newLive(), false
	for key := range b.json.Members() {
		switch string(key) {
		case "testId":
			attempt.test, listed = b.tests[b.json.ID()]
		case "result":
			for key := range b.json.Members() {
				if string(key) == "id" {
					id = b.json.ID()
				} else {
					b.resultMember(key, &attempt.execution)
				}
			}
		}
	}
	if !listed {
		b.json.Fail(errStrayResult)
	}
	if !b.json.Failed() {
		b.running[id] = attempt
	}
}

func (b *blob) endTest() {
	var (
		id          uint64
		expected    string
		annotations []result.Property
		attempt     *live
	)
	for key := range b.json.Members() {
		if string(key) != "test" && string(key) != "result" {
			continue
		}
		for key := range b.json.Members() {
			switch string(key) {
			case "expectedStatus":
				expected = b.json.Shared()
			case "annotations":
				if listed := b.readAnnotations(); len(listed) > 0 {
					annotations = listed
				}
			case "id": // which comes before the rest of the result
				id = b.json.ID()
				attempt = b.running[id]
			default:
				if attempt != nil {
					b.resultMember(key, &attempt.execution)
				}
			}
		}
	}
	if attempt == nil {
		b.json.Fail(errStrayResult)
	}
	if b.json.Failed() {
		return
	}
	test := &b.report.Tests[attempt.test]
	annotate(test, annotations)
	b.conclude(&attempt.execution, test, expected)
	delete(b.running, id)
	b.idle = append(b.idle, attempt)
}

// abandonRunning keeps the attempts that a time-out or damage left open.
func (b *blob) abandonRunning() {
	for _, attempt := range slices.SortedFunc(maps.Values(b.running), func(x, y *live) int { return x.order - y.order }) {
		attempt.status = ""
		b.conclude(&attempt.execution, &b.report.Tests[attempt.test], "")
	}
}

func (b *blob) beginStep() {
	var attempt *live
	var id, parentID uint64
	b.title, b.subtitle = b.title[:0], b.subtitle[:0]
	for key := range b.json.Members() {
		switch string(key) {
		case "resultId":
			attempt = b.running[b.json.ID()]
		case "step":
			for key := range b.json.Members() {
				switch string(key) {
				case "id":
					id = b.json.ID()
				case "parentStepId":
					parentID = b.json.ID()
				case "title":
					b.title = append(b.title[:0], b.json.Bytes()...)
				case "subtitle":
					b.subtitle = append(b.subtitle[:0], b.json.Bytes()...)
				}
			}
		}
	}
	if attempt == nil {
		return
	}
	parent, nested := attempt.open[parentID]
	if !nested {
		parent = steptree.Root
	}
	step := attempt.steps.Add(parent)
	attempt.steps.Name(step, b.title)
	attempt.steps.Name(step, b.subtitle)
	attempt.open[id] = step
}

func (b *blob) endStep() {
	var (
		attempt  *live
		id       uint64
		duration time.Duration
		message  string
		failed   bool
	)
	for key := range b.json.Members() {
		switch string(key) {
		case "resultId":
			attempt = b.running[b.json.ID()]
		case "step":
			for key := range b.json.Members() {
				switch string(key) {
				case "id":
					id = b.json.ID()
				case "duration":
					duration, _ = b.json.Duration(time.Millisecond)
				case "error":
					message, failed = b.readStepError()
				}
			}
		}
	}
	if attempt == nil {
		return
	}
	if step, open := attempt.open[id]; open {
		delete(attempt.open, id)
		if attempt.steps.Time(step, duration); failed {
			attempt.steps.Fail(step, message)
		}
	}
}

func (b *blob) readOutput() {
	var attempt *live
	var isStderr, isBase64 bool
	for key := range b.json.Members() {
		switch string(key) {
		case "resultId":
			attempt = b.running[b.json.ID()]
		case "type":
			isStderr = string(b.json.Bytes()) == "stderr"
		case "data":
			b.json.Copy(&b.chunk)
		case "isBase64":
			isBase64 = b.json.Bool()
		}
	}
	switch {
	case attempt == nil: // printed outside tests
		b.chunk.Take()
	case isStderr:
		b.print(&attempt.stderr, isBase64)
	default:
		b.print(&attempt.stdout, isBase64)
	}
}

func (b *blob) attach() {
	var attempt *live
	for key := range b.json.Members() {
		switch {
		case string(key) == "resultId":
			attempt = b.running[b.json.ID()]
		case string(key) == "attachments" && attempt != nil:
			b.readAttachments(&attempt.attempt)
		}
	}
}
