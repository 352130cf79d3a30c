package store

import (
	"cmp"
	"slices"

	"github.com/repmerge/repmerge/result"
)

// foldRuns makes one run of the recordings that share a key, and returns the runs oldest first.
// The records are sorted and distinct.
func foldRuns(records []*record) []Run {
	byRun := map[result.Hash][]*record{}
	for _, r := range records {
		byRun[r.Key] = append(byRun[r.Key], r)
	}
	runs := make([]Run, 0, len(byRun))
	for _, parts := range byRun {
		runs = append(runs, foldRun(parts))
	}
	slices.SortFunc(runs, func(a, b Run) int {
		return cmp.Or(a.Info.Time.Compare(b.Info.Time), result.CompareNames(a.Info.ID, b.Info.ID), cmp.Compare(a.Key, b.Key))
	})
	return runs
}

// foldRun judges a run whose shards or re-runs may have been recorded one at a time.
func foldRun(parts []*record) Run {
	run := parts[0].Run
	if len(parts) == 1 {
		return run
	}
	run.Verdict, run.Problems = result.VerdictPass, nil
	arrived := map[string]bool{}
	for _, part := range parts {
		run.Info.Attempt = max(run.Info.Attempt, part.Info.Attempt)
		for _, shard := range part.Shards {
			arrived[shard] = true
		}
	}
	failed := false
	for i, part := range parts {
		if superseded(i, parts) {
			continue
		}
		cleared, redone := reruns(part, parts)
		if part.Verdict == result.VerdictFail && (!part.Failed.within(cleared) || part.Failed.len() == 0 && !redone) {
			failed = true
		}
		for _, problem := range part.Problems {
			known := slices.ContainsFunc(run.Problems, func(p result.Problem) bool { return p.Message == problem.Message })
			if !known && !redone && !supplied(problem, arrived) {
				run.Problems = append(run.Problems, problem)
			}
		}
	}
	if failed {
		run.Verdict = result.VerdictFail
	} else if len(run.Problems) > 0 {
		run.Verdict = result.VerdictIncomplete
	}
	return run
}

// superseded reports whether another recording saw all the reports of parts[i].
func superseded(i int, parts []*record) bool {
	own := parts[i].Sources
	for j, other := range parts {
		fuller := other.Sources.len() > own.len() || other.Sources.len() == own.len() && j > i
		// A recording with no reports, such as that of a shard that crashed, is not made good by any other.
		if fuller && own.len() > 0 && own.within(other.Sources.addTo(map[result.Hash]bool{})) {
			return true
		}
	}
	return false
}

// reruns gives the tests that CI attempts after a part's ran again, and whether they redid the part.
func reruns(part *record, parts []*record) (cleared map[result.Hash]bool, redone bool) {
	cleared = map[result.Hash]bool{}
	shards, alone := map[string]bool{}, true
	for _, other := range parts {
		if other.Info.Attempt > part.Info.Attempt {
			other.Cleared.addTo(cleared)
			for _, shard := range other.Shards {
				shards[shard] = true
			}
		} else if other != part && other.Info.Attempt == part.Info.Attempt {
			alone = false
		}
	}
	return cleared, len(shards) > 0 && (alone || allIn(part.Shards, shards))
}

// supplied reports whether a problem is only that of shards which other recordings brought.
func supplied(problem result.Problem, arrived map[string]bool) bool {
	return problem.Kind == result.MissingShard && allIn(problem.Shards, arrived)
}

func allIn(names []string, set map[string]bool) bool {
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !set[name] })
}
