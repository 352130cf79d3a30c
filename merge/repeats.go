package merge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// foldRepeatedNames takes repeated names in one suite for attempts, when the user has said so. It
// folds only failures followed by at most one pass, which is what retrying leaves.
func (m *merger) foldRepeatedNames() {
	if !m.RepeatsAreRetries {
		return
	}
	type goTest struct {
		part        *part
		class, name string
	}
	top := func(e entry) goTest {
		name, _, _ := strings.Cut(e.Name, "/")
		return goTest{e.part, e.Class, name}
	}
	failedTop, counted := map[goTest]bool{}, map[*part]bool{}
	m.eachInOneReport(func(entries []entry) {
		if first := entries[0]; first.Runner == result.GoTest && !strings.Contains(first.Name, "/") {
			// A test that never failed had no reason to run again, so go test was given -count.
			failedTop[top(first)] = slices.ContainsFunc(entries, hasFailed)
			counted[first.part] = counted[first.part] || !failedTop[top(first)]
		}
	})
	m.eachInOneReport(func(entries []entry) {
		first := entries[0]
		failures := len(entries)
		if i := slices.IndexFunc(entries, func(e entry) bool { return !hasFailed(e) }); i >= 0 {
			failures = i
		}
		// Go runs a test again for each of its failed subtests, so it may pass several times.
		viaSubtests := failedTop[top(first)] && !slices.ContainsFunc(entries[failures:], hasFailed)
		if !counted[first.part] && (viaSubtests || failures > 0 && failures >= len(entries)-1) {
			for _, later := range entries[1:] {
				first.Repetition = 0
				m.foldAttempts(first.Test, later.Test, false)
			}
		}
	})
	m.rewriteRepeats(func([]entry) {})
}

func (m *merger) eachInOneReport(visit func(entries []entry)) {
	for _, group := range m.repeats {
		for _, entries := range runsOf(group, func(a, b entry) bool { return a.part == b.part }) {
			if len(entries) > 1 {
				visit(entries)
			}
		}
	}
}

func hasFailed(e entry) bool { return e.Outcome == result.Failed }

// foldSetupProjects makes one test of a Playwright setup project's, which runs in every shard. It
// keeps the worst outcome, since one shard's pass does nothing for another.
func (m *merger) foldSetupProjects() {
	severity := []result.Status{result.Skipped, result.Passed, result.Flaky, result.Incomplete, result.Failed}
	m.rewriteRepeats(func(group []entry) {
		if group[0].Runner != result.Playwright {
			return
		}
		for _, entries := range groupBy(group, func(e entry) *shardSet { return e.part.leader().member }) {
			shards := groupBy(entries, func(e entry) int { return e.part.leader().number })
			if len(shards) != len(entries) || slices.ContainsFunc(entries, func(e entry) bool { return !mayBeSetup(e) }) {
				continue
			}
			first := entries[0]
			for _, other := range entries[1:] {
				if slices.Index(severity, other.Outcome) > slices.Index(severity, first.Outcome) {
					first.Outcome = other.Outcome
				}
				first.Attempts, m.gone[other.Test] = append(slices.Clip(first.Attempts), other.Attempts...), true
			}
		}
	})
}

// mayBeSetup rules out repetitions, which JUnit does not mark: there, a report that holds no second
// project cannot hold a setup project.
func mayBeSetup(e entry) bool {
	tests := e.part.Tests
	return e.part.leader().numbered && e.Repetition == 0 && !e.SuiteError &&
		(e.part.Shards > 0 || e.part.IsFolder || tests[0].Variant != tests[len(tests)-1].Variant)
}

// numberOccurrences tells apart the tests that still share a key, and hints at the options that
// apply where one name both failed and passed.
func (m *merger) numberOccurrences() {
	var inOneReport, acrossReports []entry
	for _, group := range m.repeats {
		shared := !areRepetitions(group)
		for i, e := range group {
			e.Occurrence, e.Shared = int32(i), shared
		}
		failed, passed := slices.IndexFunc(group, hasFailed), slices.IndexFunc(group, func(e entry) bool { return e.Outcome == result.Passed })
		switch {
		case !shared || failed < 0 || passed < 0:
		case group[failed].part == group[passed].part:
			inOneReport = append(inOneReport, group[failed])
		default:
			acrossReports = append(acrossReports, group[failed])
		}
	}
	if !m.RepeatsAreRetries {
		m.hint(inOneReport, "in one suite", "If your runner writes each retry as a test of its own, pass --repeats retries.")
	}
	m.hint(acrossReports, "in different reports", "If those are platforms or browsers, label them with --variant. "+
		"If one is a re-run, name it with --retry or put attempt-N in its path.")
}

// areRepetitions reports whether a key's tests are deliberate repeats of one test. Playwright deals
// those to several shards, and never runs two tests of one name.
func areRepetitions(group []entry) bool {
	set := group[0].part.leader().member
	return !slices.ContainsFunc(group, func(e entry) bool { return e.Repetition == 0 || e.part != group[0].part }) ||
		set != nil && !slices.ContainsFunc(group, func(e entry) bool { return e.Runner != result.Playwright || e.part.leader().member != set })
}

func (m *merger) hint(entries []entry, where, advice string) {
	if len(entries) == 0 {
		return
	}
	others := ""
	if len(entries) > 1 {
		others = fmt.Sprintf(" (like %d more)", len(entries)-1)
	}
	m.run.Notes = append(m.run.Notes,
		fmt.Sprintf("%q%s both failed and passed %s, and nothing marks a retry, so the failure stands. %s", entries[0].Title(), others, where, advice))
}
