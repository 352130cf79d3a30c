package merge

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/repmerge/repmerge/result"
)

// layOutTimeline gives every attempt a start and a lane.
func layOutTimeline(run *result.Run) {
	attempts := make([]*result.Attempt, 0, len(run.Tests)+len(run.Tests)/16)
	var unplaced []*result.Attempt
	for _, test := range run.Tests {
		for i := range test.Attempts {
			attempt := &test.Attempts[i]
			if attempts = append(attempts, attempt); attempt.Start == 0 {
				unplaced = append(unplaced, attempt)
			} else if run.Start == 0 || attempt.Start < run.Start {
				run.Start = attempt.Start
			}
			run.Estimated = run.Estimated || attempt.Estimated || attempt.Start == 0 && attempt.Duration > 0
		}
	}
	if len(unplaced) > 0 {
		appendUnplaced(attempts, unplaced, cmp.Or(run.Start, 1))
	}
	assignLanes(attempts)
}

// appendUnplaced puts the attempts with no time at all one after another, behind their shard's others.
func appendUnplaced(attempts, unplaced []*result.Attempt, runStart result.Instant) {
	ends := map[string]result.Instant{}
	for _, sameSource := range runsOf(attempts, func(a, b *result.Attempt) bool { return a.Source == b.Source }) {
		end := max(ends[sameSource[0].Source.Shard], runStart)
		for _, attempt := range sameSource {
			if attempt.Start != 0 {
				end = max(end, attempt.End())
			}
		}
		ends[sameSource[0].Source.Shard] = end
	}
	for _, sameSource := range runsOf(unplaced, func(a, b *result.Attempt) bool { return a.Source == b.Source }) {
		end := ends[sameSource[0].Source.Shard]
		for _, attempt := range sameSource {
			if attempt.Start, attempt.Estimated, attempt.Unanchored = end, true, true; !attempt.Nested {
				end = attempt.End()
			}
		}
		ends[sameSource[0].Source.Shard] = end
	}
}

// assignLanes invents workers for the attempts that have none, so that no lane overlaps itself.
// Attempts that follow each other without a gap stay together.
func assignLanes(attempts []*result.Attempt) {
	attempts = slices.DeleteFunc(attempts, func(a *result.Attempt) bool { return a.Worker != "" })
	blocks := runsOf(attempts, func(a, b *result.Attempt) bool {
		return a.Source == b.Source && a.Host == b.Host && !a.Nested && !b.Nested && a.End() == b.Start
	})
	const mostLanes = 256
	for _, machine := range groupBy(blocks, func(block []*result.Attempt) string { return block[0].Machine() }) {
		slices.SortStableFunc(machine, func(a, b []*result.Attempt) int { return cmp.Compare(a[0].Start, b[0].Start) })
		free := []result.Instant{0}
		for _, block := range machine {
			start, end, lane := block[0].Start, block[len(block)-1].End(), 0
			if end > start && !block[0].Nested {
				if lane = slices.IndexFunc(free, func(at result.Instant) bool { return at <= start }); lane < 0 && len(free) < mostLanes {
					lane, free = len(free), append(free, 0)
				} else if lane < 0 {
					lane = slices.Index(free, slices.Min(free))
				}
				free[lane] = max(free[lane], end)
			}
			worker := strconv.Itoa(lane)
			for _, attempt := range block {
				attempt.Worker = worker
			}
		}
	}
}
