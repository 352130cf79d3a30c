package page

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/page/chart"
	"github.com/repmerge/repmerge/result"
)

// report is what the report's templates see.
type report struct {
	*result.Run
	frame
	survey  *survey
	reasons reasons

	Sections   []section
	ByCategory []total
	HotSpot    *finding
	Totals     []*totals

	// These are empty for a run without durations.
	Timeline *chart.Timeline
	Charts   []*chart.Columns
	Findings []finding

	Timing   *result.Timing
	Machines []machineRow
}

func newReport(run *result.Run, options Options) *report {
	s := newSurvey(run.Tests)
	r := &report{Run: run, survey: s, reasons: groupReasons(run), HotSpot: s.hotSpot(), Timeline: s.timeline()}
	r.frame = frame{Title: cmp.Or(options.Title, run.Info.Suite, "Test report"), Alone: options.SingleFile}
	r.Sections, r.ByCategory = r.reasons.sections(!r.Alone), r.reasons.categories(run.Categories)
	r.Totals = []*totals{
		totalsBy("variant", run.Tests, func(t *result.Test) string { return t.Variant }),
		totalsBy("shard", run.Tests, func(t *result.Test) string { return t.Attempts[len(t.Attempts)-1].Source.Shard }),
	}
	if r.Timeline != nil {
		b, utilization := newBalance(s), s.utilization()
		r.Charts, r.Findings = []*chart.Columns{utilization, b.whatIf()}, b.findings(utilization)
	}
	return r
}

func (r *report) setTiming(timing *result.Timing) {
	r.Timing, r.Machines = timing, r.survey.machineRows(timing)
}

// MachineCount includes the machines that the page has no room for.
func (r *report) MachineCount() int { return len(r.survey.machines) }

// Headline is the verdict in a word.
func (r *report) Headline() string {
	switch r.Verdict {
	case result.VerdictPass:
		return "Passed"
	case result.VerdictFail:
		return "Failed"
	}
	return "Incomplete"
}

// Summary explains the verdict in a sentence or two.
func (r *report) Summary() string {
	c := r.Counts
	var sentences []string
	switch {
	case c.Failed > 0:
		sentence := text.Number(c.Failed) + " of " + text.Count(c.Tests, "test") + " failed"
		if c.Failed > 1 {
			sentence += ", for " + text.Count(r.Sections[0].Total, "reason")
		}
		sentences = append(sentences, sentence)
		if r.Changes != nil && r.Changes.Runs > 0 {
			fresh := 0
			for _, group := range r.reasons.all {
				if group.outcome == result.Failed {
					fresh += group.Standings[result.NewFailure]
				}
			}
			sentences = append(sentences, "New in this run: "+text.Number(fresh))
		}
	case r.Verdict == result.VerdictIncomplete:
		sentences = append(sentences, "The results are not whole, so this run cannot pass")
	case r.Verdict == result.VerdictFail:
		sentences = append(sentences, text.Count(c.Flaky, "test")+" passed only on a retry, which --fail-on-flaky counts as a failure")
	case c.Flaky > 0:
		sentences = append(sentences, fmt.Sprintf("%s passed, and %s more only on a retry", text.Count(c.Passed, "test"), text.Number(c.Flaky)))
	default:
		sentences = append(sentences, text.Count(c.Passed, "test")+" passed")
	}
	if c.Quarantined > 0 {
		sentences = append(sentences, "Quarantine excuses "+text.Count(c.Quarantined, "failure"))
	}
	if c.Failed > 0 && len(r.Problems) > 0 {
		sentences = append(sentences, "The results also have "+text.Count(len(r.Problems), "problem"))
	}
	return strings.Join(sentences, ". ") + "."
}

type tally struct {
	Status result.Status
	Count  int
	mark   chart.Mark
}

// Tallies lists the counts, leaving out the rare outcomes where there are none.
func (r *report) Tallies() []tally {
	c := r.Counts
	var tallies []tally
	for _, t := range []tally{
		{result.Failed, c.Failed, chart.Failed}, {result.Incomplete, c.Incomplete, chart.Incomplete},
		{result.Flaky, c.Flaky, chart.Retry}, {result.Quarantined, c.Quarantined, chart.Excused},
		{result.Passed, c.Passed, chart.Passed}, {result.Skipped, c.Skipped, chart.Skipped},
	} {
		if t.Count > 0 || t.Status != result.Incomplete && t.Status != result.Quarantined {
			tallies = append(tallies, t)
		}
	}
	return tallies
}

// Proportions draws the counts as one bar.
func (r *report) Proportions() template.HTML {
	var shares []chart.Share
	for _, t := range r.Tallies() {
		shares = append(shares, chart.Share{Mark: t.mark, Amount: float64(t.Count)})
	}
	return chart.Stack(float64(r.Counts.Tests), shares...)
}

// Stretch draws when a machine ran, within the run.
func (r *report) Stretch(m machineRow) template.HTML {
	mark := chart.Plain
	if m.End >= r.Timing.Wall-0.001 {
		mark = chart.Accent
	}
	return chart.Strip(chart.Segment{Mark: mark, From: m.Start / r.Timing.Wall, To: m.End / r.Timing.Wall})
}

type changeList struct {
	Heading string
	Linked  bool
	Changes []result.Change
}

// ChangeLists names the lists of what differs from earlier runs.
func (r *report) ChangeLists() []changeList {
	c := r.Changes
	return []changeList{{"Fixed", true, c.Fixed}, {"Added", true, c.Added}, {"Removed", false, c.Removed}, {"Much slower", true, c.Slower}}
}
