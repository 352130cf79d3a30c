package junit

import (
	"math"
	"slices"
	"time"

	"github.com/repmerge/repmerge/result"
)

// layOut estimates start times from the suites' timestamps, and sets the report's own span.
func (p *parser) layOut() {
	report := p.report
	if n := len(p.closed); p.runner == result.Playwright && n > 1 { // its suites all carry the run's start
		p.closed[n-1].stamp = p.closed[0].stamp
		p.closed = p.closed[n-1:]
	}
	for _, s := range p.closed { // inner suites come first
		if s.stamp.start == 0 {
			if s.isGroup && report.Start != 0 {
				report.End = max(report.End, report.Start.Add(s.time))
			}
			continue
		}
		start := s.stamp.start
		if s.stamp.marksEnd {
			start = start.Add(-max(s.time, 0))
		}
		end := estimateStarts(report.Tests[s.first:s.last], start, s.time)
		if report.Start == 0 || start < report.Start {
			report.Start = start
		}
		report.End = max(report.End, end, start.Add(s.time))
		report.Zoneless = report.Zoneless || s.stamp.zoneless
	}
}

// estimateStarts puts the tests that have no start one after another. Where they took longer than
// their suite, they ran in parallel, and are dealt to as many lanes as would explain that.
func estimateStarts(tests []result.Test, start result.Instant, wall time.Duration) (end result.Instant) {
	var work time.Duration
	for i := range tests {
		for j := range tests[i].Attempts {
			if attempt := &tests[i].Attempts[j]; !attempt.Nested {
				work += attempt.Duration
			}
		}
	}
	const mostLanes, tolerance = 64, 0.1
	lanes := []result.Instant{start}
	if wall > 0 && work > wall+time.Second/10 {
		lanes = slices.Repeat(lanes, int(min(math.Ceil(float64(work)/float64(wall)-tolerance), mostLanes)))
	}
	for i := range tests {
		free := &lanes[slices.Index(lanes, slices.Min(lanes))]
		for j := range tests[i].Attempts {
			if attempt := &tests[i].Attempts[j]; attempt.Start == 0 {
				if attempt.Start, attempt.Estimated = *free, true; !attempt.Nested {
					*free = attempt.End()
				}
			}
		}
	}
	return slices.Max(lanes)
}
