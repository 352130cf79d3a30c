package result

import "time"

// Condition is what a history makes of a test today.
type Condition string

// The conditions.
const (
	ConditionStable Condition = "stable"
	ConditionFlaky  Condition = "flaky"
	ConditionBroken Condition = "broken" // on the default branch
)

// Trend says how a test's flake rate has moved within the runs that were read.
type Trend string

// The trends.
const (
	Steady  Trend = "steady"
	Rising  Trend = "rising"
	Falling Trend = "falling"
)

// Flakiness is one test's record over the runs that were read.
type Flakiness struct {
	Key Hash `json:"id"`
	Identity
	Runner Runner    `json:"runner,omitempty"`
	Status Condition `json:"status"`
	// Failures of Runs first attempts failed, and Low and High bound that Rate at about 95%. They
	// leave out outages, breakage and the time before the rate last changed. For a broken test they
	// cover the default-branch runs since it broke.
	Runs     int     `json:"runs"`
	Failures int     `json:"failures"`
	Rate     float64 `json:"rate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
	// Why gives the evidence in a sentence or two.
	Why   string `json:"why"`
	Trend Trend  `json:"trend"`
	// Confidence is the probability that the test is flaky now.
	Confidence float64 `json:"confidence"`
	// Proven counts the Failures after which the same commit passed.
	Proven int `json:"proven"`
	// Ambiguous counts the failures that were set aside because they cannot be tied to one test.
	Ambiguous int `json:"ambiguous,omitempty"`
	// CleanRuns counts the runs since the last flake.
	CleanRuns int `json:"clean_runs"`
	// RetryFailureRate estimates how often a retry of a flake fails again.
	RetryFailureRate float64 `json:"retry_failure_rate"`
	// RetrySeconds is the time that its retries took, over all the runs that were read.
	RetrySeconds float64   `json:"retry_seconds"`
	FirstSeen    time.Time `json:"first_seen,omitzero"`
	LastSeen     time.Time `json:"last_seen,omitzero"`
	FirstFlake   time.Time `json:"first_flake,omitzero"`
	LastFlake    time.Time `json:"last_flake,omitzero"`
	// FirstFailingCommit is where a broken test's failures on the default branch begin.
	FirstFailingCommit string `json:"first_failing_commit,omitempty"`
	// Message is the first line of its latest flake or, if it is broken, of its latest failure.
	Message string `json:"message,omitempty"`
	// Signatures are those of its flakes, sorted.
	Signatures []Hash  `json:"signatures,omitempty"`
	Causes     []Cause `json:"causes,omitempty"`
	// Recent holds the latest outcomes, oldest first, of a test that failed at least once.
	Recent []Status `json:"recent,omitempty"`
	// Recommended says that the evidence is enough for quarantine.
	Recommended bool `json:"recommended"`
	// Healed says that the test has passed for too long to be flaking at its earlier rate.
	Healed bool `json:"-"`
}

// Cause is a place to look for the reason behind a flake.
type Cause struct {
	// Kind is machine, variant, after, beside, timeout, network or shared-data.
	Kind string `json:"kind"`
	// Text is a sentence with the counts.
	Text string `json:"text"`
}

// Health is what `repmerge flakes` reports, in every format.
type Health struct {
	// Runs are those that were read, oldest first.
	Runs []RunHealth `json:"runs"`
	// Tests has the broken tests, then the flaky ones from the highest rate down, then the stable ones.
	Tests []Flakiness `json:"tests"`
	// Steps are those at which flakes failed, the most frequent first.
	Steps []FlakyStep `json:"steps"`
}

// RunHealth is one point of the suite's health over time.
type RunHealth struct {
	ID      string    `json:"run_id"`
	Commit  string    `json:"commit"`
	Branch  string    `json:"branch"`
	Time    time.Time `json:"time"`
	Default bool      `json:"default_branch"`
	Tests   int       `json:"tests"`  // those that passed or failed
	Failed  int       `json:"failed"` // on every attempt
	Flaky   int       `json:"flaky"`  // passed on a retry
	// Outage says that a shard failed so widely that its results count for nothing.
	Outage bool `json:"outage"`
	// Seconds sums every attempt; RetrySeconds is the part spent on retries.
	Seconds      float64 `json:"test_seconds"`
	RetrySeconds float64 `json:"retry_seconds"`
}

// FlakyStep is a step at which flakes failed. Covered and SavedSeconds add up down the ranking.
type FlakyStep struct {
	Title  string `json:"step"`
	Flakes int    `json:"flakes"`
	Tests  int    `json:"tests"`
	// Covered is the share of all flakes that retrying this step and those above it would cover.
	Covered float64 `json:"covered"`
	// SavedSeconds is the time that doing so would have saved against retrying whole tests.
	SavedSeconds float64 `json:"saved_seconds"`
}
