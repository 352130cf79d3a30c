package page

import (
	"bufio"
	"errors"
	"html/template"
	"io"

	"github.com/repmerge/repmerge/render/page/chart"
	"github.com/repmerge/repmerge/render/page/web"
	"github.com/repmerge/repmerge/result"
)

const mostRecords = 1000

// dashboard is what the dashboard's template sees.
type dashboard struct {
	*result.Health
	frame
	Listed                              []*result.Flakiness
	Failing, Flaky, Broken, Recommended int // tests
	FlakyRuns                           int
	RetrySeconds                        float64
}

// WriteDashboard renders a suite's health as one file.
func WriteDashboard(w io.Writer, health *result.Health) error {
	pages, err := parseTemplates("dashboard")
	if err != nil {
		return err
	}
	d := &dashboard{Health: health, frame: frame{Title: "Flaky tests", Alone: true}}
	for i := range health.Tests {
		d.add(&health.Tests[i])
	}
	for _, run := range health.Runs {
		d.RetrySeconds += run.RetrySeconds
		d.FlakyRuns += min(run.Flaky, 1)
	}
	buffered := bufio.NewWriter(w)
	return errors.Join(pages.ExecuteTemplate(buffered, "dashboard", d), web.WriteEnd(buffered), buffered.Flush())
}

func (d *dashboard) add(test *result.Flakiness) {
	switch {
	case test.Status == result.ConditionFlaky:
		d.Flaky++
	case test.Status == result.ConditionBroken:
		d.Broken++
	case test.Failures == 0:
		return
	}
	if test.Recommended {
		d.Recommended++
	}
	if d.Failing++; d.Failing <= mostRecords {
		d.Listed = append(d.Listed, test)
	}
}

// Period gives the dates of the first and last run.
func (d *dashboard) Period() string {
	if len(d.Runs) == 0 {
		return ""
	}
	return d.Runs[0].Time.UTC().Format("2 Jan 2006") + " to " + d.Runs[len(d.Runs)-1].Time.UTC().Format("2 Jan 2006")
}

// Charts shows health and duration over time, which takes two runs.
func (d *dashboard) Charts() []*chart.Columns {
	if len(d.Runs) < 2 {
		return nil
	}
	var labels []string
	var failed, flaky, outages, first, retries []float64
	for _, run := range d.Runs {
		labels = append(labels, run.Time.UTC().Format("2 Jan 15:04"))
		first, retries = append(first, run.Seconds-run.RetrySeconds), append(retries, run.RetrySeconds)
		failed, flaky, outages = append(failed, float64(run.Failed)), append(flaky, float64(run.Flaky)), append(outages, 0)
		if last := len(labels) - 1; run.Outage {
			failed[last], flaky[last], outages[last] = 0, 0, failed[last]+flaky[last]
		}
	}
	return []*chart.Columns{{
		Title: "Suite health", Caption: "Tests that failed an attempt, in each run.", Unit: chart.Count, Labels: labels, Continuous: true,
		Series: []chart.Series{
			{Name: "Failed", Mark: chart.Failed, Values: failed},
			{Name: "Passed on a retry", Mark: chart.Retry, Values: flaky},
			{Name: "In a run with an outage", Mark: chart.Plain, Values: outages},
		},
	}, {
		Title: "Duration", Caption: "The time of all attempts, in each run.", Unit: chart.Seconds, Labels: labels, Continuous: true,
		Series: []chart.Series{{Name: "First attempts", Mark: chart.Passed, Values: first}, {Name: "Retries", Mark: chart.Retry, Values: retries}},
	}}
}

// Interval draws a test's rate within its interval.
func (*dashboard) Interval(test *result.Flakiness) template.HTML {
	return chart.Strip(
		chart.Segment{Mark: chart.Plain, From: test.Low, To: test.High},
		chart.Segment{Mark: chart.Accent, From: max(0, test.Rate-0.01), To: min(1, test.Rate+0.01)},
	)
}
