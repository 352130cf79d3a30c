package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

func init() { topics["sizes"] = benchSizes }

// benchSizes times every command, in each of its main outputs, on three runs of a small, a middling
// and a huge suite.
func benchSizes(s *session) {
	const runs = 3
	for _, size := range []struct{ tests, rounds int }{{100, *repeats}, {10_000, 3}, {1_000_000, 1}} {
		s.recordRuns(size.tests, 0, runs)
		next := historyRun(size.tests, runs)
		writeJUnit(s.path("next"), next)
		var items strings.Builder
		for file := range next.files() {
			fmt.Fprintln(&items, file.class())
		}
		writeFile(s.path("items"), []byte(items.String()))

		named := func(args ...string) string { return fmt.Sprintf("%s, %d tests", strings.Join(args, " "), size.tests) }
		var jobs []job
		for _, flags := range []string{"--single-file", "--history history --no-record", ""} {
			args := strings.Fields("next " + flags)
			jobs = append(jobs, s.merge(named(append([]string{"merge"}, args[1:]...)...), args...))
		}
		add := s.repmerge(named("history add"), "history", "add", "next", "--history", "added")
		add.before = func() { check(os.RemoveAll(s.path("added"))) }
		jobs = append(jobs, add)
		for _, line := range []string{
			"history list", "flakes", "flakes --format json", "flakes --format csv", "flakes --format html", "quarantine",
			"durations --by test --format csv", "durations -o durations.json", "plan --target 15m",
		} {
			jobs = append(jobs, s.repmerge(named(line), strings.Fields(line+" --history history")...))
		}
		for _, args := range [][]string{
			{"split", "--shards", "32", "--durations", "durations.json"}, {"rerun", "report", "--for", "maven"}, {"comment", "report", "--dry-run"},
			{"query", "FROM tests", "report", "--format", "csv"}, {"query", "FROM tests", "report", "--format", "json"},
		} {
			j := s.repmerge(named(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "report" })...), args...)
			j.stdin = "items"
			jobs = append(jobs, j)
		}
		s.race(size.rounds, jobs...)
		s.race(1, s.repmerge(named("history compact"), "history", "compact", "--history", "history"),
			s.repmerge(named("history prune"), "history", "prune", "--keep", "2", "--yes", "--history", "history"))
		for _, folder := range []string{"history", "next"} {
			check(os.RemoveAll(s.path(folder)))
		}
	}
}
