package flaky

import (
	"fmt"
	"strings"
	"time"

	"github.com/repmerge/repmerge/render/text"
	"github.com/repmerge/repmerge/result"
)

func (s share) String() string { return text.Number(s.failures) + " of " + text.Count(s.runs, "run") }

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

func (l *timeline) why(record *result.Flakiness, unlistable bool, obstacle string) string {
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
	switch {
	case record.Failures == 0:
	case record.Proven == record.Failures:
		first += "; each time the same commit also passed"
	case record.Proven > 0:
		first += fmt.Sprintf("; in %d of them the same commit also passed", record.Proven)
	default:
		first += ", on and off as a flake does, though no commit both failed and passed"
	}
	sentences := []string{first + "."}
	if record.Healed {
		sentences = append(sentences, fmt.Sprintf("It last flaked on %s, and has passed %s since.",
			record.LastFlake.UTC().Format(time.DateOnly), text.Count(record.CleanRuns, "run")))
	}
	if aside := l.setAside(unlistable); aside != "" {
		sentences = append(sentences, "Not counted: "+aside+".")
	}
	if obstacle != "" {
		sentences = append(sentences, obstacle)
	}
	return strings.Join(sentences, " ")
}

// setAside lists the failures that are not flakes.
func (l *timeline) setAside(unlistable bool) string {
	outages, faults := 0, 0
	for i := range l.trials {
		outages, faults = outages+l.trials[i].count(outage), faults+l.trials[i].count(breakage)
	}
	var parts []string
	if outages > 0 {
		parts = append(parts, text.Count(outages, "failure")+" during an outage")
	}
	if faults > 0 && unlistable {
		parts = append(parts, text.Count(faults, "failure")+" that cannot be tied to one test")
	} else if faults > 0 {
		parts = append(parts, text.Count(faults, "failure")+" that looked real")
	}
	return strings.Join(parts, " and ")
}
