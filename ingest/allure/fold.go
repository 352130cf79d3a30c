package allure

import (
	"slices"

	"github.com/repmerge/repmerge/result"
)

// series is the attempts that are taken to be one test's, in order.
type series []*record

// fold decides which results are retries. Allure marks none, and a folder may hold two runs, or two
// platforms. So results with one identity are attempts of one test only if they do not overlap and
// no test in the folder ran again after it passed. Two producers say more: Marathon repeats tests by
// design, and allure-playwright names its process and, lately, marks retries.
func fold(records []*record) []result.Test {
	groups := groupByKey(records)
	repeated := map[int][]series{}
	for i, group := range groups {
		if len(group) > 1 {
			repeated[i] = markedSeries(group)
		}
	}
	// Shards in one folder each run the setup project, which casts no doubt on each shard's retries.
	joinUnlessPassesRepeat(repeated, processOf)
	joinUnlessPassesRepeat(repeated, func(*record) process { return process{} })

	tests := make([]result.Test, 0, len(groups))
	for i, group := range groups {
		if len(group) == 1 {
			tests = append(tests, group.test())
		}
		for _, attempts := range repeated[i] {
			tests = append(tests, attempts.test())
		}
	}
	return tests
}

func groupByKey(records []*record) []series {
	groups := make([]series, 0, len(records))
	index := make(map[uint64]int, len(records))
	for i, r := range records {
		if known, found := index[r.key]; found && r.key != 0 {
			groups[known] = append(groups[known], r)
		} else {
			index[r.key] = len(groups)
			groups = append(groups, records[i:i+1:i+1])
		}
	}
	return groups
}

// markedSeries joins only what the producer says belongs together.
func markedSeries(group series) (all []series) {
	latest := map[process]int{}
	for _, r := range group {
		if i, found := latest[processOf(r)]; found && (r.isRetry || r.runner == result.Marathon) {
			all[i] = append(all[i], r)
		} else {
			latest[processOf(r)] = len(all)
			all = append(all, series{r})
		}
	}
	return all
}

// joinUnlessPassesRepeat joins each test's series that lie in one scope.
func joinUnlessPassesRepeat(repeated map[int][]series, scopeOf func(*record) process) {
	joined := make(map[int][]series, len(repeated))
	for i, all := range repeated {
		for _, scoped := range byScope(all, scopeOf) {
			if slices.ContainsFunc(scoped[:len(scoped)-1], series.endsInPass) {
				return
			}
			if attempts := slices.Concat(scoped...); attempts.isSequential() {
				scoped = []series{attempts}
			}
			joined[i] = append(joined[i], scoped...)
		}
	}
	for i, all := range joined {
		slices.SortStableFunc(all, func(a, b series) int { return int(a[0].attempt[0].Start - b[0].attempt[0].Start) })
		repeated[i] = all
	}
}

func byScope(all []series, scopeOf func(*record) process) (scopes [][]series) {
	index := map[process]int{}
	for _, attempts := range all {
		scope := scopeOf(attempts[0])
		if _, found := index[scope]; !found {
			index[scope], scopes = len(scopes), append(scopes, nil)
		}
		scopes[index[scope]] = append(scopes[index[scope]], attempts)
	}
	return scopes
}

func (s series) endsInPass() bool { return s[len(s)-1].attempt[0].Status == result.Passed }

// isSequential reports whether each attempt is known to have begun after the one before had ended.
func (s series) isSequential() bool {
	for i := 1; i < len(s); i++ {
		earlier, later := &s[i-1].attempt[0], &s[i].attempt[0]
		sameLane := earlier.Host == later.Host && earlier.Worker == later.Worker
		if earlier.Start == 0 || later.Start < earlier.End() || later.Start == earlier.Start && !sameLane {
			return false
		}
	}
	return true
}

func (s series) test() result.Test {
	last := s[len(s)-1]
	test := result.Test{Identity: last.Identity, Runner: last.runner, Meta: last.meta, Line: last.line, Repetition: last.repetition, Attempts: last.attempt[:]}
	if len(s) > 1 {
		test.Attempts = make([]result.Attempt, len(s))
		for i, r := range s {
			test.Attempts[i] = r.attempt[0]
		}
	}
	// For these two, any pass counts: Marathon's attempts race, and a serial group runs its passes again.
	anyOrder := last.runner == result.Marathon || last.isRetry
	hasPassed := slices.ContainsFunc(test.Attempts, func(attempt result.Attempt) bool { return attempt.Status == result.Passed })
	if test.Outcome = result.Outcome(test.Attempts); test.Outcome == result.Failed && hasPassed && anyOrder {
		test.Outcome = result.Flaky
	}
	return test
}
