package result

import (
	"fmt"
	"slices"
)

// Status is how an attempt or a test ended. The zero value is Incomplete, so that a result which
// nobody filled in can never read as a pass.
type Status uint8

// An attempt has one of the first four statuses; a test may have any.
const (
	Incomplete Status = iota
	Passed
	Failed
	Skipped
	Flaky
	Quarantined
)

var statusNames = []string{"incomplete", "passed", "failed", "skipped", "flaky", "quarantined"}

func (s Status) String() string { return statusNames[s] }

// MarshalText writes the status by name.
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText writes.
func (s *Status) UnmarshalText(name []byte) error {
	index := slices.Index(statusNames, string(name))
	if index < 0 {
		return fmt.Errorf("unknown status %q", name)
	}
	*s = Status(index)
	return nil
}

// Outcome folds attempts that are known to be retries of one test. The last attempt that passed or
// failed decides, so neither a skipped nor an unfinished retry clears a failure.
func Outcome(attempts []Attempt) Status {
	outcome := Incomplete
	for i := range attempts {
		switch status := attempts[i].Status; {
		case status == Failed:
			outcome = Failed
		case status == Passed && (outcome == Failed || outcome == Flaky):
			outcome = Flaky
		case status == Passed:
			outcome = Passed
		case status == Skipped && outcome == Incomplete:
			outcome = Skipped
		}
	}
	return outcome
}

// Verdict is the judgement of a whole run.
type Verdict string

// The verdicts, as summary.json spells them.
const (
	VerdictPass       Verdict = "pass"
	VerdictFail       Verdict = "fail"
	VerdictIncomplete Verdict = "incomplete"
)

// Counts tallies tests by outcome. Tests is the sum of the others.
type Counts struct {
	Tests       int `json:"tests"`
	Passed      int `json:"passed"`
	Flaky       int `json:"flaky"`
	Failed      int `json:"failed"`
	Skipped     int `json:"skipped"`
	Incomplete  int `json:"incomplete"`
	Quarantined int `json:"quarantined"`
}

// Add counts one more test.
func (c *Counts) Add(outcome Status) {
	c.Tests++
	switch outcome {
	case Passed:
		c.Passed++
	case Flaky:
		c.Flaky++
	case Failed:
		c.Failed++
	case Skipped:
		c.Skipped++
	case Incomplete:
		c.Incomplete++
	case Quarantined:
		c.Quarantined++
	}
}
