package allure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/steptree"
	"github.com/repmerge/repmerge/result"
)

// record is one result file: an attempt, and the test that it belongs to.
type record struct {
	result.Identity
	runner     result.Runner
	meta       *result.Meta
	line       int32
	repetition int32
	attempt    [1]result.Attempt // an array, so that a test which ran once needs no copy

	uuid    uint64
	key     uint64 // equal for the attempts of one test; 0 if the file has nothing to tell by
	isRetry bool   // by the adapter's own word
}

// facts are the parts of a result that name its test.
type facts struct {
	name, fullName        string
	historyID, testCaseID uint64
	stage                 string
	titlePath             []string
	parameters            []Parameter

	framework, host, thread      string
	parentSuite, suite, subSuite string
	class, method, titleLabel    string
}

func (p *parser) readResult() *record {
	f, r := &p.facts, &record{}
	*f = facts{titlePath: f.titlePath[:0], parameters: f.parameters[:0]}
	var meta result.Meta
	var outcome item
	p.isTest = true
	for key := range p.json.Members() {
		switch string(key) {
		case "uuid":
			r.uuid = p.json.ID()
		case "historyId":
			f.historyID = p.json.ID()
		case "testCaseId":
			f.testCaseID = p.json.ID()
		case "name":
			f.name = p.json.String()
		case "fullName":
			f.fullName = p.json.String()
		case "stage":
			f.stage = strings.ToLower(p.json.Shared())
		case "description":
			meta.Description = p.json.String()
		case "titlePath":
			for range p.json.Elements() {
				f.titlePath = append(f.titlePath, p.json.Shared())
			}
		case "parameters":
			for range p.json.Elements() {
				f.parameters = append(f.parameters, p.readParameter())
			}
		case "labels":
			for range p.json.Elements() {
				f.addLabel(p.readLabel(), &meta)
			}
		case "links":
			for range p.json.Elements() {
				meta.Links = append(meta.Links, p.readLink())
			}
		default:
			p.itemMember(key, &outcome, steptree.Root)
		}
	}
	if f.name == "" && f.fullName == "" && p.json.Failed() {
		return nil
	}
	f.identify(r, &meta, p.source)
	p.fillAttempt(r, &outcome)
	meta.Tags = append(meta.Tags, outcome.flags...)
	if meta.Description != "" || len(meta.Tags)+len(meta.Annotations)+len(meta.Parameters)+len(meta.Links) > 0 {
		slices.Sort(meta.Tags)
		meta.Tags = slices.Compact(meta.Tags)
		r.meta = new(meta)
	}
	return r
}

func (p *parser) readLabel() (label result.Property) {
	for key := range p.json.Members() {
		switch string(key) {
		case "name":
			label.Name = p.json.Shared()
		case "value":
			label.Value = p.json.Shared()
		}
	}
	return label
}

func (f *facts) addLabel(label result.Property, meta *result.Meta) {
	switch label.Name {
	case "framework":
		f.framework = label.Value
	case "host":
		f.host = label.Value
	case "thread":
		f.thread = label.Value
	case "parentSuite":
		f.parentSuite = label.Value
	case "suite":
		f.suite = label.Value
	case "subSuite":
		f.subSuite = label.Value
	case "testClass":
		f.class = label.Value
	case "testMethod":
		f.method = label.Value
	case "titlePath":
		f.titleLabel = label.Value
	case "tag":
		meta.Tags = append(meta.Tags, strings.TrimPrefix(label.Value, "@"))
	case "", "language", "package", "_fallbackTestCaseId", "junit.platform.uniqueid":
	default:
		meta.Annotations = append(meta.Annotations, label)
	}
}

func (p *parser) readLink() (link result.Property) {
	var kind string
	for key := range p.json.Members() {
		switch string(key) {
		case "name":
			link.Name = p.json.String()
		case "type":
			kind = p.json.Shared()
		case "url":
			link.Value = p.json.String()
		}
	}
	link.Name = cmp.Or(link.Name, kind, "link")
	return link
}

func (p *parser) fillAttempt(r *record, outcome *item) {
	f, attempt := &p.facts, &r.attempt[0]
	*attempt = result.Attempt{Start: outcome.start, Host: f.host, Worker: f.thread, Untimed: !outcome.isTimed()}
	if outcome.isTimed() {
		attempt.Duration = outcome.stop.Sub(outcome.start)
	}
	switch {
	case outcome.status == broken && r.runner == result.Marathon:
		p.detail.Reason = cmp.Or(outcome.message, "Marathon could not complete this attempt.")
	case outcome.hasFailed():
		attempt.Status = result.Failed
		attempt.Failure = &result.Failure{Message: outcome.message, Trace: outcome.trace, Broken: outcome.status == broken}
		if r.runner == result.Playwright && outcome.message == "" {
			attempt.Failure.Message = "The test was interrupted, or it was expected to fail and passed."
		}
		attempt.TimedOut = r.runner == result.Playwright && outcome.status == broken ||
			r.runner == result.Pytest && strings.HasPrefix(outcome.message, "Failed: Timeout")
	case outcome.status == unknown || p.json.Failed():
		p.detail.Reason = "The result has no known status."
	case f.stage == "interrupted":
		p.detail.Reason = "The test was interrupted."
	case outcome.status == skipped:
		attempt.Status, p.detail.Reason = result.Skipped, outcome.message
	default:
		if attempt.Status = result.Passed; r.runner == result.Playwright && outcome.message != "" {
			p.steps.Reset() // it was expected to fail, so its failed step did not recover
		}
	}
	if d := p.detail; d.Reason != "" || d.Stdout.Len()+d.Stderr.Len()+len(d.Attachments)+len(d.Secrets) > 0 {
		attempt.Detail = new(d)
	}
	p.steps.Keep(attempt)
}
