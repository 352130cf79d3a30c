// Package secrets blanks out the values of masked parameters. It works on all reports at once,
// since another format may carry in a name or a log the value that Allure masks.
package secrets

import (
	"slices"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// Mask stands in for a secret.
const Mask = "******"

// distinctive is the length from which a value is unlikely to turn up by chance.
const distinctive = 6

type testName struct{ class, name string }

// Blank removes each secret from its own test, in every format. A distinctive one also goes from
// the names of its class, where a title may hide which test is the same, and from every other text.
func Blank(reports []*result.Report, spool *source.Spool) {
	own, inClass := map[testName][]string{}, map[string][]string{}
	var everywhere []string
	eachTest(reports, func(test *result.Test) {
		for i := range test.Attempts {
			detail := test.Attempts[i].Detail
			if detail == nil || detail.Secrets == nil {
				continue
			}
			for _, value := range spellings(detail.Secrets) {
				if name := (testName{test.Class, test.Name}); len(value) < distinctive {
					own[name] = append(own[name], value)
				} else {
					inClass[test.Class], everywhere = append(inClass[test.Class], value), append(everywhere, value)
				}
			}
			detail.Secrets = nil
		}
	})
	if len(own)+len(everywhere) == 0 {
		return
	}
	general, classes := newMasker(everywhere), map[string]masker{}
	for class, values := range inClass {
		classes[class] = newMasker(values)
	}
	eachTest(reports, func(test *result.Test) {
		words := own[testName{test.Class, test.Name}]
		names := classes[test.Class].with(words)
		if test.Name = names.mask(test.Name); test.Suite != test.Class {
			test.Suite = names.mask(test.Suite)
		}
		if len(everywhere)+len(words) > 0 {
			general.with(words).blankTest(test, spool)
		}
	})
	for _, report := range reports {
		general.blankProperties(report.Environment)
	}
}

func eachTest(reports []*result.Report, visit func(*result.Test)) {
	for _, report := range reports {
		for i := range report.Tests {
			visit(&report.Tests[i])
		}
	}
}

func (m masker) blankTest(test *result.Test, spool *source.Spool) {
	if meta := test.Meta; meta != nil {
		meta.Description = m.mask(meta.Description)
		meta.Tags = slices.Clone(meta.Tags) // projects share them
		for i, tag := range meta.Tags {
			meta.Tags[i] = m.mask(tag)
		}
		m.blankProperties(meta.Annotations)
		m.blankProperties(meta.Parameters)
		m.blankProperties(meta.Links)
	}
	blankLog := func(log *result.Log) {
		text := log.String()
		if masked := m.mask(text); masked != text {
			*log = spool.Keep([]byte(masked))
		}
	}
	for i := range test.Attempts {
		if failure := test.Attempts[i].Failure; failure != nil {
			failure.Message, failure.Snippet = m.mask(failure.Message), m.mask(failure.Snippet)
			blankLog(&failure.Trace)
		}
		if detail := test.Attempts[i].Detail; detail != nil {
			detail.Reason = m.mask(detail.Reason)
			blankLog(&detail.Stdout)
			blankLog(&detail.Stderr)
			m.blankSteps(detail.Steps)
			for j := range detail.Attachments {
				m.blankAttachment(&detail.Attachments[j])
			}
		}
	}
}

func (m masker) blankProperties(properties []result.Property) {
	for i := range properties {
		properties[i] = result.Property{Name: m.mask(properties[i].Name), Value: m.mask(properties[i].Value)}
	}
}

func (m masker) blankSteps(steps []result.Step) {
	for i := range steps {
		steps[i].Title, steps[i].Error = m.mask(steps[i].Title), m.mask(steps[i].Error)
		m.blankSteps(steps[i].Steps)
	}
}
