package allure

import (
	"strings"
	"sync"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/ingest/steptree"
	"github.com/repmerge/repmerge/result"
)

type status uint8

const (
	unknown status = iota
	passed
	failed
	broken
	skipped
)

func statusOf(word string) status {
	switch strings.ToLower(word) {
	case "passed":
		return passed
	case "failed":
		return failed
	case "broken":
		return broken
	case "skipped":
		return skipped
	}
	return unknown
}

// parser reads one JSON file. A run has many small ones, so parsers and their buffers are reused.
type parser struct {
	in     *source.Input
	json   *jsonscan.Scanner
	steps  steptree.Builder
	detail result.Detail // gathers the attachments and secrets of the item and of its steps
	source string        // of an attachment
	isTest bool          // and not a fixture or the run

	facts  facts
	output source.Clip
	buffer [32 << 10]byte
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(in *source.Input) *parser {
	p := parsers.Get().(*parser)
	p.in, p.json, p.detail, p.source, p.isTest = in, jsonscan.Open(in), result.Detail{}, "", false
	p.steps.Reset()
	return p
}

func (p *parser) finish() error {
	defer parsers.Put(p)
	return p.json.Finish()
}

// item is what results, steps and fixtures have in common.
type item struct {
	status      status
	start, stop result.Instant
	message     string
	trace       result.Log
	flags       []string // flaky, muted and known, which change no status
}

func (i *item) hasFailed() bool { return i.status == failed || i.status == broken }

func (i *item) isTimed() bool { return i.start != 0 && i.stop >= i.start }

// itemMember reads a member of an item whose steps go beneath the given one.
func (p *parser) itemMember(key []byte, i *item, step int) {
	switch string(key) {
	case "status":
		i.status = statusOf(p.json.Shared())
	case "start":
		i.start = p.json.Instant()
	case "stop":
		i.stop = p.json.Instant()
	case "statusDetails":
		for key := range p.json.Members() {
			p.detailsMember(key, i, step == steptree.Root)
		}
	case "steps":
		for range p.json.Elements() {
			p.readStep(step)
		}
	case "attachments":
		p.readAttachments()
	}
}

func (p *parser) detailsMember(key []byte, i *item, keepTrace bool) {
	switch string(key) {
	case "message":
		i.message = p.json.String()
	case "trace":
		if keepTrace {
			i.trace = p.in.Spool.Keep(p.json.Long())
		}
	case "flaky", "muted", "known":
		if flag := string(key); p.json.Bool() {
			i.flags = append(i.flags, flag)
		}
	}
}

func (p *parser) readStep(parent int) (i item) {
	step := p.steps.Add(parent)
	for key := range p.json.Members() {
		switch string(key) {
		case "name":
			p.steps.Name(step, p.json.Bytes())
		case "parameters":
			for range p.json.Elements() {
				p.readParameter()
			}
		default:
			p.itemMember(key, &i, step)
		}
	}
	if i.isTimed() {
		p.steps.Time(step, i.stop.Sub(i.start))
	}
	if i.hasFailed() {
		p.steps.Fail(step, i.message)
	}
	return i
}

func (p *parser) readParameter() Parameter {
	parameter := ReadParameter(p.json)
	// JUnit 5's adapter hides each invocation's id only to keep it out of the way.
	if parameter.Secret && (parameter.Name != "UniqueId" || !strings.HasPrefix(parameter.Value, "[engine:")) {
		p.detail.Secrets = append(p.detail.Secrets, parameter.Value)
	}
	return parameter
}
