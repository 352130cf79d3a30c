package junit

import (
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// foldSplitRecords joins the cases that a known producer writes for one test. It never removes a
// failure. Any other repeated name stays a test of its own.
func (p *parser) foldSplitRecords(s *suite) {
	tests := p.report.Tests[s.first:]
	isConsole := strings.HasPrefix(s.name, "JUnit ")
	if len(tests) < 2 || p.runner != result.Pytest && !isConsole && tests[0].Class != jestLoadFailure {
		return
	}
	groups := groupByName(tests)
	if len(groups) == len(tests) {
		return
	}
	evenly := !slices.ContainsFunc(groups, func(group []int) bool { return len(group) != len(groups[0]) })
	kept := make([]result.Test, 0, len(tests))
	for _, group := range groups {
		switch first := &tests[group[0]]; {
		case len(group) > 1 && (p.runner == result.Pytest || first.Class == jestLoadFailure):
			kept = append(kept, joinEntries(tests, group, !evenly))
			continue
		case len(group) > 1 && isConsole:
			for _, i := range group {
				tests[i].Suite = joinSuites(tests[i].Suite, uniqueID(&tests[i]))
			}
		}
		for _, i := range group {
			kept = append(kept, tests[i])
		}
	}
	p.report.Tests = append(p.report.Tests[:s.first], kept...)
	p.closed = slices.DeleteFunc(p.closed, func(inner *suite) bool { return inner.last > s.first })
}

// numberRepetitions marks Playwright's repeated names. It forbids equal titles, so they are repeat-each.
func numberRepetitions(tests []result.Test) {
	for _, group := range groupByName(tests) {
		for n := 0; n < len(group) && len(group) > 1; n++ {
			tests[group[n]].Repetition = int32(n + 1)
		}
	}
}

// groupByName lists the positions of each name, in the order of first appearance.
func groupByName(tests []result.Test) [][]int {
	type name struct{ variant, class, name string }
	groups, positions := make([][]int, 0, len(tests)), make([]int, len(tests))
	seen := make(map[name]int, len(tests))
	for i := range tests {
		key := name{tests[i].Variant, tests[i].Class, tests[i].Name}
		if group, repeated := seen[key]; repeated && key.name != "" {
			groups[group] = append(groups[group], i)
			continue
		}
		seen[key], positions[i] = len(groups), i
		groups = append(groups, positions[i:i+1:i+1])
	}
	return groups
}

// joinEntries makes one test of several cases. With reruns, pytest-rerunfailures has written each
// failed attempt as a bare case.
func joinEntries(tests []result.Test, group []int, reruns bool) result.Test {
	test := tests[group[0]]
	test.Attempts = nil
	failed := false
	for n, i := range group {
		entry := &tests[i]
		failed, test.Outcome = failed || entry.Outcome == result.Failed, entry.Outcome
		if n > 0 && entry.Outcome == result.Failed && tests[group[n-1]].Outcome == result.Failed {
			joinFailure(&test.Attempts[len(test.Attempts)-1], entry.Decisive())
			continue
		}
		if reruns && entry.Outcome == result.Passed && n < len(group)-1 {
			entry.Attempts[0].Status, entry.Attempts[0].Failure = result.Failed, &result.Failure{}
		}
		test.Attempts = append(test.Attempts, entry.Attempts...)
	}
	if failed {
		test.Outcome = result.Failed
	} else if test.Outcome == result.Passed {
		test.Outcome = result.Outcome(test.Attempts)
	}
	return test
}

// joinFailure adds a second fault of the same attempt, such as an error in teardown.
func joinFailure(attempt, second *result.Attempt) {
	if first := attempt.Failure; first != nil && second.Failure != nil && first.Trace.Len() < source.LogLimit {
		first.Trace = result.LogOf(first.Trace.String() + "\n\n" + second.Failure.Message + "\n" + second.Failure.Trace.String())
	}
	if attempt.Detail == nil {
		attempt.Detail = second.Detail
	}
	attempt.Duration += second.Duration
}

// uniqueID finds the identity that the JUnit console prints in each case's output.
func uniqueID(test *result.Test) string {
	if detail := test.Decisive().Detail; detail != nil {
		if _, rest, found := strings.Cut(detail.Stdout.String(), "unique-id: "); found {
			id, _, _ := strings.Cut(rest, "\n")
			return strings.TrimSpace(id)
		}
	}
	return ""
}
