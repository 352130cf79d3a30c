package store

import (
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

// Version numbers the layout and the columns of stored files, whose footers hold it under VersionKey.
const (
	Version    = 1
	VersionKey = "repmerge.schema"
)

// textLimit bounds the messages and step titles that are stored.
const textLimit = 300

// row is one attempt of a test.
type row struct {
	test     *result.Test
	attempt  *result.Attempt
	previous result.Hash
	source   int32
	number   int32
	rerun    int32
	outcome  result.Status
}

// attemptColumns is the one schema of run.parquet and of a history's attempts.
func attemptColumns(run *record) []column[row] {
	return []column[row]{
		ordinal("run_key", bigint, func(*row) int64 { return int64(run.Key) }),
		label("run_id", func(*row) string { return run.Info.ID }),
		ordinal("run_attempt", integer, func(r *row) int32 { return r.rerun }),
		ordinal("run_time", timestamp, func(*row) int64 { return run.Info.Time.UnixMicro() }),
		label("commit_sha", func(*row) string { return run.Info.Commit }),
		label("branch", func(*row) string { return run.Info.Branch }),

		number("test_id", bigint, func(r *row) int64 { return int64(r.test.Key) }),
		label("variant", func(r *row) string { return r.test.Variant }),
		label("suite", func(r *row) string { return r.test.Suite }),
		label("file", func(r *row) string { return r.test.File }),
		label("classname", func(r *row) string { return r.test.Class }),
		prose("name", func(r *row) string { return r.test.Name }),
		label("test_group", func(r *row) string { return r.test.Group() }),
		label("runner", func(r *row) string { return string(r.test.Runner) }),
		ordinal("line", integer, func(r *row) int32 { return r.test.Line }),
		ordinal("occurrence", integer, func(r *row) int32 { return r.test.Occurrence }),
		ordinal("repetition", integer, func(r *row) int32 { return r.test.Repetition }),
		flag("shared", func(r *row) bool { return r.test.Shared }),
		flag("suite_error", func(r *row) bool { return r.test.SuiteError }),

		ordinal("attempt", integer, func(r *row) int32 { return r.number }),
		label("status", func(r *row) string { return r.attempt.Status.String() }),
		label("outcome", func(r *row) string { return r.outcome.String() }),
		ordinal("recording", bigint, func(*row) int64 { return int64(run.ID) }),
		ordinal("source", integer, func(r *row) int32 { return r.source }),
		label("shard", func(r *row) string { return r.attempt.Source.Shard }),
		label("machine", func(r *row) string { return r.attempt.Machine() }),
		label("worker", func(r *row) string { return r.attempt.Worker }),
		optional("previous_test", func(r *row) (int64, bool) { return int64(r.previous), r.previous != 0 }),
		number("started_at", roughTimestamp, (*row).startMillis),
		flag("estimated", func(r *row) bool { return r.attempt.Estimated }),
		flag("unanchored", func(r *row) bool { return r.attempt.Unanchored }),
		optional("duration_us", func(r *row) (int64, bool) { return r.attempt.Duration.Microseconds(), !r.attempt.Untimed }),
		flag("timed_out", func(r *row) bool { return r.attempt.TimedOut }),
		flag("nested", func(r *row) bool { return r.attempt.Nested }),

		optional("signature", func(r *row) (int64, bool) { return int64(r.failure().Signature), r.attempt.Failure != nil }),
		note("failure_type", func(r *row) string { return stored(r.failure().Type) }),
		note("message", func(r *row) string { return stored(r.failure().Headline()) }),
		note("step", func(r *row) string { return stored(r.failingStep().Title) }),
		optional("step_us", func(r *row) (int64, bool) {
			step := r.failingStep()
			return step.Duration.Microseconds(), step.Failed
		}),
		note("recovered_steps", (*row).recoveredSteps),
	}
}

var (
	noFailure result.Failure
	noStep    result.Step
)

func (r *row) startMillis() int64 { return int64(r.attempt.Start) / 1000 }

func (r *row) failure() *result.Failure {
	if r.attempt.Failure == nil {
		return &noFailure
	}
	return r.attempt.Failure
}

// failingStep is the innermost step behind a failed attempt.
func (r *row) failingStep() *result.Step {
	if r.attempt.Status != result.Failed || r.attempt.Detail == nil {
		return &noStep
	}
	// A failed step inside one that passed was recovered from, so it is not the cause.
	step := &noStep
	for steps, i := r.attempt.Detail.Steps, 0; i < len(steps); i++ {
		if steps[i].Failed {
			step, steps, i = &steps[i], steps[i].Steps, -1
		}
	}
	return step
}

// recoveredSteps lists the innermost steps that failed in an attempt that passed, one to a line.
func (r *row) recoveredSteps() string {
	if r.attempt.Status != result.Passed || r.attempt.Detail == nil {
		return ""
	}
	return strings.Join(appendFailedSteps(nil, r.attempt.Detail.Steps), "\n")
}

func appendFailedSteps(titles []string, steps []result.Step) []string {
	const most = 20
	for i := 0; i < len(steps) && len(titles) < most; i++ {
		before := len(titles)
		if titles = appendFailedSteps(titles, steps[i].Steps); len(titles) == before && steps[i].Failed {
			titles = append(titles, stored(steps[i].Title))
		}
	}
	return titles
}

// stored makes a text one short line.
func stored(s string) string {
	if s == "" {
		return ""
	}
	return text.Shorten(strings.Join(strings.Fields(text.Plain(text.Shorten(s, 4*textLimit))), " "), textLimit)
}

// Column is a column's name and its type in SQL.
type Column struct{ Name, Type string }

// AttemptColumns describes the attempts table.
func AttemptColumns() []Column {
	var described []Column
	for _, c := range attemptColumns(&record{}) {
		described = append(described, Column{c.field.Name, sqlType(c.field.Type)})
	}
	return described
}
