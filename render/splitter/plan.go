package splitter

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/schedule"
)

// PlanFormats are the formats of Plan.Write.
var PlanFormats = []string{"text", "json", "marathon", "flank"}

// Plan is everything that `repmerge plan` advises.
type Plan struct {
	*schedule.Plan
	Inventory *schedule.Inventory
	Retries   []schedule.Retry
}

// Write takes one of PlanFormats.
func (p *Plan) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return p.writeJSON(w)
	case "marathon":
		return p.writeMarathon(w)
	case "flank":
		return p.writeFlank(w)
	}
	return p.writeText(w)
}

type outlook struct {
	Machines       int     `json:"machines"`
	Seconds        float64 `json:"seconds"`
	MachineMinutes float64 `json:"machine_minutes"`
}

func outlookOf(o schedule.Outlook) outlook {
	return outlook{o.Machines, schedule.Seconds(o.Wall), math.Round(o.MachineTime.Minutes()*100) / 100}
}

func (p *Plan) longest() string { return p.Inventory.Given([]schedule.Item{p.Longest})[0] }

func (p *Plan) writeJSON(w io.Writer) error {
	type item struct {
		Name    string  `json:"name"`
		Seconds float64 `json:"seconds"`
	}
	whatIf := make([]outlook, len(p.WhatIf))
	for i, o := range p.WhatIf {
		whatIf[i] = outlookOf(o)
	}
	return text.WriteJSON(w, struct {
		outlook
		TargetMet  bool             `json:"target_met"`
		Why        string           `json:"why"`
		Longest    item             `json:"longest"`
		WhatIf     []outlook        `json:"what_if"`
		BatchesWhy string           `json:"batches_why"`
		Batches    []Shard          `json:"batches"`
		Retries    []schedule.Retry `json:"retries"`
	}{outlookOf(p.Outlook), p.Met(), p.Why, item{p.longest(), schedule.Seconds(p.Longest.Duration)},
		whatIf, p.BatchesWhy, Numbered(p.Batches, 1, p.Inventory), p.Retries})
}

// batchSizes gives the seconds of the shortest and the longest batch, and the most items in one.
func (p *Plan) batchSizes() (shortest, longest float64, items int) {
	shortest = math.Inf(1)
	for _, batch := range p.Batches {
		shortest, longest = min(shortest, batch.Duration.Seconds()), max(longest, batch.Duration.Seconds())
		items = max(items, len(batch.Items))
	}
	return shortest, longest, items
}

func (p *Plan) writeText(w io.Writer) error {
	shortest, longest, _ := p.batchSizes()
	_, err := fmt.Fprintf(w, "Machines      %d (%s)\nExpected      %s for %s, in %.1f machine-minutes\nLongest item  %s (%s)\nBatches       %d of %s to %s (%s)\n\n",
		p.Machines, p.Why, text.Seconds(p.Wall.Seconds()), text.Count(p.Items, "item"), p.MachineTime.Minutes(),
		text.Line(p.longest()), text.Seconds(p.Longest.Duration.Seconds()),
		len(p.Batches), text.Seconds(shortest), text.Seconds(longest), p.BatchesWhy)
	if err != nil {
		return err
	}
	table := text.Table{Header: []string{"Machines", "Time", "Machine-minutes"}}
	for _, o := range p.WhatIf {
		minutes := fmt.Sprintf("%.1f", o.MachineTime.Minutes())
		if o.Machines == p.Machines {
			minutes += " (this plan)"
		}
		table.Add(text.Number(o.Machines), text.Seconds(o.Wall.Seconds()), minutes)
	}
	if err := table.WriteAligned(w); err != nil || len(p.Retries) == 0 {
		return err
	}
	table = text.Table{Header: []string{"Attempts", "Flaky test", "Why"}}
	shown := min(len(p.Retries), retriesShown)
	for _, retry := range p.Retries[:shown] {
		table.Add(text.Number(retry.Attempts), retry.Title(), retry.Why)
	}
	fmt.Fprintln(w)
	if err = table.WriteAligned(w); err == nil && shown < len(p.Retries) {
		_, err = fmt.Fprintf(w, "and %s more, which --format json lists\n", text.Number(len(p.Retries)-shown))
	}
	return err
}

const retriesShown = 20

// retryComments gives the most retries that a test needs, their sum, and YAML comments with the reasons.
func (p *Plan) retryComments() (most, total int, comments string) {
	if len(p.Retries) == 0 {
		return 0, 0, "# No test is known to need a retry.\n"
	}
	var lines strings.Builder
	for _, retry := range p.Retries {
		most, total = max(most, retry.Attempts-1), total+retry.Attempts-1
		fmt.Fprintf(&lines, "# %d attempts for %s: %s\n", retry.Attempts, text.Line(retry.Title()), retry.Why)
	}
	return most, total, lines.String()
}

func (p *Plan) writeMarathon(w io.Writer) error {
	_, longest, items := p.batchSizes()
	most, total, comments := p.retryComments()
	settings := fmt.Sprintf(`# Use %s: %s.
sortingStrategy:
  type: execution-time
  percentile: 50.0
  timeLimit: -P30D
# Batches: %d, %s.
batchingStrategy:
  type: fixed-size
  size: %d
  durationMillis: %.0f
  percentile: 50.0
  timeLimit: -P30D
`, text.Count(p.Machines, "device"), p.Why, len(p.Batches), p.BatchesWhy, items, math.Ceil(longest*1000)) + comments
	if most > 0 {
		settings += fmt.Sprintf(`flakinessStrategy:
  type: probability-based
  minSuccessRate: %g
  maxCount: %d
  timeLimit: -P30D
retryStrategy:
  type: fixed-quota
  retryPerTestQuota: %[2]d
  totalAllowedRetryQuota: %d
`, 1-schedule.AcceptedRisk, most, total)
	}
	_, err := io.WriteString(w, settings)
	return err
}

func (p *Plan) writeFlank(w io.Writer) error {
	_, longest, _ := p.batchSizes()
	most, _, comments := p.retryComments()
	_, err := fmt.Fprintf(w, `%sgcloud:
  num-flaky-test-attempts: %d
flank:
  # Shards: %s.
  max-test-shards: %d
  shard-time: %.0f
`, comments, most, p.Why, p.Machines, math.Ceil(longest))
	return err
}
