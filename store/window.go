package store

import (
	"context"
	"slices"
	"time"

	"github.com/repmerge/repmerge/result"
)

// DefaultWindow is how many runs the statistics look back over.
const DefaultWindow = 200

// Window picks the newest runs of some pipelines.
type Window struct {
	Pipelines []string
	// Runs is the most to take from each pipeline, or 0 for all.
	Runs int
	// Except leaves out the run with this key.
	Except result.Hash
}

// Select finds the runs in a window. It reads only their records, however old the history is.
func (h *History) Select(ctx context.Context, window Window) (*Selection, error) {
	if err := h.checkLayout(ctx); err != nil {
		return nil, err
	}
	var chosen []*record
	for _, pipeline := range window.Pipelines {
		records, err := h.search(ctx, reach{pipeline: pipeline, runs: window.Runs, run: window.Except})
		if err != nil {
			return nil, err
		}
		records = slices.DeleteFunc(records, func(r *record) bool { return r.Key == window.Except })
		if runs := foldRuns(records); window.Runs > 0 && len(runs) > window.Runs {
			newest := keysOf(runs[len(runs)-window.Runs:])
			records = slices.DeleteFunc(records, func(r *record) bool { return !newest[r.Key] })
		}
		chosen = append(chosen, records...)
	}
	return h.selection(chosen), nil
}

// Prefetch reads the records of a window, which the history then remembers. Select meets any error again.
func (h *History) Prefetch(ctx context.Context, window Window) {
	for _, pipeline := range window.Pipelines {
		_, _ = h.search(ctx, reach{pipeline: pipeline, runs: window.Runs})
	}
}

// reach says which records a search must find. It may find more.
type reach struct {
	pipeline string
	// runs asks for so many of the newest runs, or for all if it is 0.
	runs int
	// run is wanted besides those.
	run result.Hash
	// days asks for the runs of these days too, however old.
	days map[time.Time]bool
}

const (
	day = 24 * time.Hour
	// longestRun is how far apart the shards of one run are expected to begin.
	longestRun = day
)

func (r *reach) wantsMonth(month string) bool {
	for date := range r.days {
		if date.Format(monthLayout) == month {
			return true
		}
	}
	return false
}

func (r *reach) wantsDayOf(s segment) bool {
	if !s.compacted() {
		return r.days[s.newest.Truncate(day)]
	}
	for date := range r.days {
		if date.Format(monthLayout) == s.Month && !date.After(s.newest) {
			return true
		}
	}
	return false
}

// search returns distinct records in the order of compareRecords.
func (h *History) search(ctx context.Context, reach reach) ([]*record, error) {
	return settled(ctx, func() ([]*record, error) {
		partitions, err := h.partitions(ctx, runsTable, reach.pipeline)
		if err != nil {
			return nil, err
		}
		s := searcher{history: h, reach: reach, times: map[result.Hash]time.Time{}}
		for _, partition := range partitions {
			month, _ := time.Parse(monthLayout, partition.Month)
			if s.lacking(month.AddDate(0, 1, 0).Add(longestRun)) > 0 || reach.wantsMonth(partition.Month) {
				if err := s.read(ctx, partition); err != nil {
					return nil, err
				}
			}
		}
		return distinct(s.found), nil
	})
}

func distinct(records []*record) []*record {
	slices.SortFunc(records, compareRecords)
	seen := make(map[result.Hash]bool, len(records))
	return slices.DeleteFunc(records, func(r *record) bool {
		again := seen[r.ID]
		seen[r.ID] = true
		return again
	})
}

// searcher walks a pipeline from its newest segment backwards.
type searcher struct {
	history *History
	reach   reach
	found   []*record
	times   map[result.Hash]time.Time // of each run found
}

// lacking says how many more runs are needed, if all that is unread is older than the limit.
func (s *searcher) lacking(limit time.Time) int {
	if s.reach.runs == 0 {
		return 1 << 30
	}
	lacking := s.reach.runs
	for run, began := range s.times {
		if !began.Before(limit) && run != s.reach.run {
			lacking--
		}
	}
	return lacking
}

func (s *searcher) read(ctx context.Context, partition Partition) error {
	listed, err := s.history.segments(ctx, runsTable, partition)
	if err != nil {
		return err
	}
	for unread := listed; ; {
		var next []segment
		if next, unread = s.choose(unread); len(next) == 0 {
			return s.history.confirm(ctx, partition, listed)
		}
		if err := s.take(ctx, next); err != nil {
			return err
		}
	}
}

// choose picks what to read next from segments that are sorted newest first.
func (s *searcher) choose(unread []segment) (next, rest []segment) {
	if len(unread) == 0 {
		return nil, nil
	}
	if count := min(s.lacking(unread[0].newest.Add(time.Second)), len(unread)); count > 0 {
		if i := slices.IndexFunc(unread[:count], segment.compacted); i >= 0 {
			count = i + 1 // it may hold all that is lacking
		}
		return unread[:count], unread[count:]
	}
	// Shards that were added at the same moment each gave their run its own time, so older
	// segments may hold more of the runs that were found.
	found := map[string]bool{s.reach.run.String(): true}
	for run := range s.times {
		found[run.String()] = true
	}
	for _, other := range unread {
		if found[other.run] || s.reach.wantsDayOf(other) || other.compacted() && s.lacking(other.newest.Add(longestRun)) > 0 {
			next = append(next, other)
		} else {
			rest = append(rest, other)
		}
	}
	return next, rest
}

func (s *searcher) take(ctx context.Context, segments []segment) error {
	records, err := s.history.load(ctx, segments)
	for _, r := range records {
		if began, known := s.times[r.Key]; !known || r.Info.Time.Before(began) {
			s.times[r.Key] = r.Info.Time
		}
	}
	s.found = append(s.found, records...)
	return err
}

func keysOf(runs []Run) map[result.Hash]bool {
	keys := make(map[result.Hash]bool, len(runs))
	for i := range runs {
		keys[runs[i].Key] = true
	}
	return keys
}
