package flaky

import (
	"fmt"
	"strings"
	"time"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

func (s share) String() string { return text.Number(s.failures) + " of " + text.Count(s.runs, "run") }

const hasNotRun = "It has not run lately."

func neverFailed(runs int) string { return "Failed " + share{0, runs}.String() + "." }

func whyBroken(record *result.Flakiness, standalone bool) string {
	why := "Failed " + share{record.Failures, record.Runs}.String()
	if standalone {
		return why + ", and never passed."
	}
	why += " on the default branch"
	if commit := record.FirstFailingCommit; commit != "" {
		why += fmt.Sprintf(" since commit %.10s", commit)
	}
	return why + ", with no pass in between."
}

func (l *timeline) why(record *result.Flakiness, obstacle string) string {
	first := "Failed " + share{record.Failures, record.Runs}.String()
	if record.Failures > 0 {
		first += fmt.Sprintf(" (%s, roughly %s to %s)", text.Percent(record.Rate), text.Percent(record.Low), text.Percent(record.High))
	}
	switch record.Trend {
	case result.Rising:
		first += " since its rate rose"
	case result.Falling:
		first += " since its rate fell"
	}
	sentences := []string{first + "."}
	switch {
	case record.Failures == 0:
	case record.Proven == record.Failures:
		sentences = append(sentences, "Each time, the same commit also passed.")
	case record.Proven > 0:
		sentences = append(sentences, fmt.Sprintf("In %d of those, the same commit also passed.", record.Proven))
	default:
		sentences = append(sentences, "It fails on and off as a flake does, though no commit both failed and passed.")
	}
	if record.Healed {
		sentences = append(sentences, fmt.Sprintf("It last flaked on %s, and has passed %s since.",
			record.LastFlake.UTC().Format(time.DateOnly), text.Count(record.CleanRuns, "run")))
	}
	if aside := l.setAside(); aside != "" {
		sentences = append(sentences, "Not counted: "+aside+".")
	}
	if obstacle != "" {
		sentences = append(sentences, obstacle)
	}
	return strings.Join(sentences, " ")
}

// setAside lists the failures that are not flakes.
func (l *timeline) setAside() string {
	var parts []string
	for k, description := range []string{outage: " during an outage", ambiguous: " that cannot be tied to one test", breakage: " that looked real"} {
		if failures := l.count(kind(k)); failures > 0 && description != "" {
			parts = append(parts, text.Count(failures, "failure")+description)
		}
	}
	return strings.Join(parts, " and ")
}
