package allure

import (
	"cmp"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// globals are the errors and attachments of a whole run.
type globals struct {
	errors []item
	detail result.Detail
}

func (p *parser) readGlobals() *globals {
	g := &globals{}
	for key := range p.json.Members() {
		switch string(key) {
		case "attachments":
			p.readAttachments()
		case "errors":
			for range p.json.Elements() {
				var failure item
				for key := range p.json.Members() {
					if string(key) == "timestamp" {
						failure.start = p.json.Instant()
					} else {
						p.detailsMember(key, &failure, true)
					}
				}
				g.errors = append(g.errors, failure)
			}
		}
	}
	g.detail = p.detail
	return g
}

// addGlobals makes a failed test of each error. Adapters also repeat here the error of a hook that
// failed an attempt, as "HOOK failed: MESSAGE"; that attempt, and any retry, already account for it.
func addGlobals(report *result.Report, all []*globals, records []*record) {
	if len(all) == 0 {
		return
	}
	known := map[string]bool{}
	for _, r := range records {
		if failure := r.attempt[0].Failure; failure != nil {
			for message := range strings.SplitSeq(failure.Message, "\n\n") { // adapters join an attempt's errors so
				known[firstLine(message)] = true
			}
		}
	}
	var shared result.Detail
	for _, g := range all {
		shared.Attachments = append(shared.Attachments, g.detail.Attachments...)
	}
	for _, g := range all {
		for _, failure := range g.errors {
			if _, cause, inHook := strings.Cut(failure.message, " failed: "); inHook && known[firstLine(cause)] {
				continue
			}
			attempt := result.Attempt{Status: result.Failed, Start: cmp.Or(failure.start, report.Start), Untimed: true}
			attempt.Failure = &result.Failure{Message: failure.message, Trace: failure.trace, Broken: true}
			addDetail(&attempt, &shared)
			shared = result.Detail{}
			report.Tests = append(report.Tests, result.Test{
				Identity: result.Identity{Name: result.SuiteErrorName}, Attempts: []result.Attempt{attempt}, Outcome: result.Failed, SuiteError: true,
			})
		}
	}
}

func firstLine(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return line
}
