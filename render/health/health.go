// Package health writes flake records and quarantine proposals as tables.
package health

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

// topSteps is how much of the ranking of steps is worth reading.
const topSteps = 10

// section is a table under a heading. One with no rows is left out.
type section struct {
	heading string
	table   text.Table
}

// Document is a summary and its tables, for a terminal or for Markdown.
type Document struct {
	summary  string
	sections []section
}

// WriteAligned writes the document for a terminal.
func (d *Document) WriteAligned(w io.Writer) error {
	return d.write(w, "\n%s\n", (*text.Table).WriteAligned)
}

// WriteMarkdown writes the document as GitHub-flavoured Markdown.
func (d *Document) WriteMarkdown(w io.Writer) error {
	return d.write(w, "\n### %s\n\n", (*text.Table).WriteMarkdown)
}

func (d *Document) write(w io.Writer, heading string, writeTable func(*text.Table, io.Writer) error) error {
	if _, err := fmt.Fprintln(w, d.summary); err != nil {
		return err
	}
	for _, section := range d.sections {
		if len(section.table.Rows) == 0 {
			continue
		}
		if _, err := fmt.Fprintf(w, heading, section.heading); err != nil {
			return err
		}
		if err := writeTable(&section.table, w); err != nil {
			return err
		}
	}
	return nil
}

// Flakes lays out the broken and flaky tests, with the stable ones too if all is set.
func Flakes(health *result.Health, all bool) *Document {
	broken := text.Table{Header: []string{"Test", "Evidence", "Failure"}}
	flaky := text.Table{Header: []string{"Test", "Failed", "Rate", "Interval", "Trend", "Last flake", "Retry time", "Evidence"}}
	stable := text.Table{Header: []string{"Test", "Last seen", "Evidence"}}
	causes := text.Table{Header: []string{"Test", "Cause", "Evidence"}}
	for i := range health.Tests {
		switch test := &health.Tests[i]; {
		case test.Status == result.ConditionBroken:
			broken.Add(test.Title(), test.Why, text.Shorten(test.Message, 100))
		case test.Status == result.ConditionFlaky:
			_, evidence, _ := strings.Cut(test.Why, ". ") // the columns give the first sentence
			flaky.Add(test.Title(), fmt.Sprintf("%d of %d", test.Failures, test.Runs), text.Percent(test.Rate),
				text.Percent(test.Low)+" to "+text.Percent(test.High), string(test.Trend),
				test.LastFlake.UTC().Format(time.DateOnly), text.Seconds(test.RetrySeconds), evidence)
			for _, cause := range test.Causes {
				causes.Add(test.Title(), cause.Kind, cause.Text)
			}
		case all:
			stable.Add(test.Title(), test.LastSeen.UTC().Format(time.DateOnly), test.Why)
		}
	}
	steps := text.Table{Header: []string{"Step", "Flakes", "Tests", "Retrying down to here covers", "and saves"}}
	for _, step := range health.Steps[:min(len(health.Steps), topSteps)] {
		steps.Add(step.Title, text.Number(step.Flakes), text.Number(step.Tests), text.Percent(step.Covered)+" of flakes", text.Seconds(step.SavedSeconds))
	}
	return &Document{summarise(health, len(broken.Rows), len(flaky.Rows)), []section{
		{"Broken", broken}, {"Flaky", flaky}, {"Where to look", causes}, {"Steps at which flakes fail", steps}, {"Stable", stable}}}
}

func summarise(health *result.Health, broken, flaky int) string {
	summary := fmt.Sprintf("%s in %s: %s broken, %s flaky, %s stable.", text.Count(len(health.Tests), "test"),
		text.Count(len(health.Runs), "run"), text.Number(broken), text.Number(flaky), text.Number(len(health.Tests)-broken-flaky))
	outages, retrying := 0, 0.0
	for _, run := range health.Runs {
		if retrying += run.RetrySeconds; run.Outage {
			outages++
		}
	}
	if retrying > 0 {
		summary += " Retries took " + text.Seconds(retrying) + "."
	}
	if outages > 0 {
		summary += " " + text.Count(outages, "run") + " had an outage or a sweeping breakage, which does not count as flakes."
	}
	ambiguous := 0
	for i := range health.Tests {
		ambiguous += health.Tests[i].Ambiguous
	}
	if ambiguous > 0 {
		summary += " Not counted: " + text.Count(ambiguous, "failure") + " under a name that several tests share. " +
			"Pass `--repeats retries` if those are attempts, or `--variant` if they are different tests."
	}
	return summary
}

// Records gives a row for each test, with the fields named as in JSON.
func Records(tests []result.Flakiness) *text.Table {
	table := &text.Table{Header: []string{"id", "variant", "suite", "file", "classname", "name", "status", "runs", "failures",
		"rate", "low", "high", "trend", "confidence", "recommended", "retry_seconds", "first_seen", "last_seen", "last_flake",
		"first_failing_commit", "message", "causes", "why"}}
	decimal := func(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }
	instant := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format(time.RFC3339)
	}
	for i := range tests {
		t := &tests[i]
		var causes []string
		for _, cause := range t.Causes {
			causes = append(causes, cause.Text)
		}
		table.Add(t.Key.String(), t.Variant, t.Suite, t.File, t.Class, t.Name, string(t.Status), strconv.Itoa(t.Runs),
			strconv.Itoa(t.Failures), decimal(t.Rate), decimal(t.Low), decimal(t.High), string(t.Trend), decimal(t.Confidence),
			strconv.FormatBool(t.Recommended), decimal(t.RetrySeconds), instant(t.FirstSeen), instant(t.LastSeen),
			instant(t.LastFlake), t.FirstFailingCommit, t.Message, strings.Join(causes, " "), t.Why)
	}
	return table
}

// WriteJSON writes the whole report.
func WriteJSON(w io.Writer, health *result.Health) error {
	frame := *health
	frame.Tests = []result.Flakiness{}
	return text.WriteLongJSON(w, frame, "tests", health.Tests)
}
