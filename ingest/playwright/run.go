package playwright

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

const wasInterrupted = "it was interrupted"

// run is what the two formats have in common: one process of the runner.
type run struct {
	in     *source.Input
	json   *jsonscan.Scanner
	report *result.Report

	rootDir     string
	labels      []string // of the environment
	failOnFlaky bool
	parents     []*suite // of each test in the report
	errors      []testError
	stopped     string // why the run ended early, if it did
	failed      bool   // by the runner's own account

	chunk source.Clip
	trace source.Clip
}

// configMember reads the few settings that matter. The rest may hold secrets, and is never kept.
func (r *run) configMember(key []byte) {
	switch string(key) {
	case "rootDir":
		r.rootDir = result.CleanPath(r.json.String())
	case "shard":
		r.readShard()
	case "tags":
		r.labels = append(r.labels, r.readTags()...)
	case "failOnFlakyTests":
		r.failOnFlaky = r.json.Bool()
	}
}

func (r *run) readShard() {
	for key := range r.json.Members() {
		switch string(key) {
		case "current":
			r.report.Shard = r.json.Int()
		case "total":
			r.report.Shards = r.json.Int()
		}
	}
}

// readRunError reads an error outside tests, or one of the notices that come in the same list.
func (r *run) readRunError() {
	failure := r.readError()
	notice := strings.TrimSuffix(strings.TrimPrefix(failure.message, "\x1b[31m"), "\x1b[39m") // it is red on a terminal
	switch {
	case r.json.Failed():
	case strings.HasPrefix(notice, "Testing stopped early"), strings.HasPrefix(notice, "Timed out waiting") && strings.HasSuffix(notice, " to run"):
		r.stop(strings.TrimSuffix(notice, "."))
	default:
		r.errors = append(r.errors, failure)
	}
}

func (r *run) stop(why string) { r.stopped = cmp.Or(r.stopped, why) }

// finish decides each test's outcome, and checks the whole against the runner's own verdict.
func (r *run) finish() {
	report := r.report
	slices.Sort(r.labels)
	report.Set = strings.Join(slices.Compact(r.labels), " ")
	for _, failure := range r.errors {
		report.Tests = append(report.Tests, r.suiteError(failure))
	}
	var counts result.Counts
	for i := range report.Tests {
		settle(&report.Tests[i])
		counts.Add(report.Tests[i].Outcome)
	}
	switch {
	case r.stopped != "":
		r.problem(result.RunStopped, "Playwright did not finish: "+r.stopped, "Run the shard again, and let it reach its end.")
	case counts.Failed > 0:
	case r.failOnFlaky && counts.Flaky > 0:
		r.problem(result.RunnerStatus, "Playwright failed the run for its flaky tests, as failOnFlakyTests asks",
			"Use --fail-on-flaky to fail here too, or turn that setting off.")
	case r.failed:
		r.problem(result.RunnerStatus, "Playwright failed the run, yet no test in it failed",
			"Look in the shard's log for an error in a worker or a reporter.")
	}
}

func (r *run) problem(kind result.ProblemKind, cause, remedy string) {
	r.report.Problems = append(r.report.Problems, result.Problem{Kind: kind, File: r.report.Path, Message: r.report.Path + ": " + cause, Remedy: remedy})
}

// suiteError belongs to the whole shard, not to the file that raised it: Playwright loads every file
// in every shard, so any whole re-run of the shard has got past it.
func (r *run) suiteError(failure testError) result.Test {
	test := result.Test{Identity: result.Identity{Name: result.SuiteErrorName}, Runner: result.Playwright, SuiteError: true}
	if failure.file != "" {
		file, within := strings.CutPrefix(failure.file, r.rootDir+"/")
		if !within {
			file = path.Base(file) // the folders above the root differ between machines
		}
		test.Name += " " + file
	}
	test.Attempts = []result.Attempt{{Status: result.Failed, Start: r.report.Start, Untimed: true, Failure: r.failureOf([]testError{failure})}}
	return test
}

// settle follows the runner, for which the order of attempts means nothing: in a serial group a
// test that has passed runs again, and may then fail.
func settle(test *result.Test) {
	if len(test.Attempts) > 1 {
		first := test.Attempts[0]
		if test.Attempts = slices.DeleteFunc(test.Attempts, neverRan); len(test.Attempts) == 0 {
			test.Attempts = append(test.Attempts, first)
		}
	}
	var seen [result.Skipped + 1]bool
	for i := range test.Attempts {
		seen[test.Attempts[i].Status] = true
	}
	test.Outcome = result.Outcome(test.Attempts)
	if seen[result.Failed] && (seen[result.Passed] || seen[result.Skipped]) {
		test.Outcome = result.Flaky
	}
}

func neverRan(attempt result.Attempt) bool {
	return attempt.Status == result.Incomplete && attempt.Detail != nil && attempt.Detail.Reason == reasonNotRun
}
