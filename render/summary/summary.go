// Package summary is the short account of a run, as summary.json and as Markdown.
package summary

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/render/reportdir"
	"github.com/repmerge/repmerge/result"
)

const (
	schema = 1
	// mostListed bounds each list of tests. The counts and run.parquet have them all.
	mostListed     = 1000
	longestMessage = 1000
)

// Summary is the content of summary.json.
type Summary struct {
	Schema      int              `json:"schema"`
	Verdict     result.Verdict   `json:"verdict"`
	Counts      result.Counts    `json:"counts"`
	Problems    []result.Problem `json:"problems"`
	Notes       []string         `json:"notes"`
	Run         result.RunInfo   `json:"run"`
	Shards      []result.Shard   `json:"shards"`
	Timing      *result.Timing   `json:"timing"`
	Failed      []Test           `json:"failed"` // new failures first
	Incomplete  []Test           `json:"incomplete"`
	Flaky       []Test           `json:"flaky"`
	Quarantined []Test           `json:"quarantined"`
	Changes     *result.Changes  `json:"changes,omitempty"`
}

// Test is a test that did not simply pass or get skipped.
type Test struct {
	ID result.Hash `json:"id"`
	result.Identity
	Line       int         `json:"line,omitempty"`
	SuiteError bool        `json:"suite_error,omitempty"`
	Attempts   int         `json:"attempts"`
	Shard      string      `json:"shard"`
	Machine    string      `json:"machine"`
	Message    string      `json:"message"` // without escape sequences
	Signature  result.Hash `json:"signature,omitzero"`
	// ErrorFile and ErrorLine are where the error was raised, if the input says.
	ErrorFile string `json:"error_file,omitempty"`
	ErrorLine int    `json:"error_line,omitempty"`
	result.Past
}

// Of summarises a judged run, but for its Timing.
func Of(run *result.Run) *Summary {
	byOutcome := map[result.Status][]*result.Test{}
	for _, test := range run.Tests {
		if test.Outcome != result.Passed && test.Outcome != result.Skipped {
			byOutcome[test.Outcome] = append(byOutcome[test.Outcome], test)
		}
	}
	return &Summary{
		Schema: schema, Verdict: run.Verdict, Counts: run.Counts, Run: run.Info, Changes: run.Changes,
		Problems: append([]result.Problem{}, run.Problems...), Notes: append([]string{}, run.Notes...),
		Shards: append([]result.Shard{}, run.Shards...),
		Failed: list(byOutcome[result.Failed]), Incomplete: list(byOutcome[result.Incomplete]),
		Flaky: list(byOutcome[result.Flaky]), Quarantined: list(byOutcome[result.Quarantined]),
	}
}

func list(tests []*result.Test) []Test {
	isKnown := func(test *result.Test) int {
		if test.Past != nil && test.Past.Standing != "" && test.Past.Standing != result.NewFailure {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(tests, func(a, b *result.Test) int { return isKnown(a) - isKnown(b) })
	listed := make([]Test, min(len(tests), mostListed))
	for i := range listed {
		test := tests[i]
		attempt := test.Decisive()
		listed[i] = Test{
			ID: test.Key, Identity: test.Identity, Line: int(test.Line), SuiteError: test.SuiteError,
			Attempts: len(test.Attempts), Shard: attempt.Source.Shard, Machine: attempt.Machine(),
		}
		if failure := attempt.Failure; failure != nil {
			listed[i].Message, listed[i].Signature = cmp.Or(failure.Message, failure.Type), failure.Signature
			listed[i].ErrorFile, listed[i].ErrorLine = failure.File, failure.Line
		} else if attempt.Detail != nil {
			listed[i].Message = attempt.Detail.Reason
		}
		listed[i].Message = text.Shorten(strings.TrimSpace(text.Plain(listed[i].Message)), longestMessage)
		if test.Past != nil {
			listed[i].Past = *test.Past
		}
	}
	return listed
}

// Headline is the first line of the test's message.
func (t *Test) Headline() string {
	line, _, _ := strings.Cut(t.Message, "\n")
	return line
}

// Groups gathers tests that failed for one reason, the largest group first.
func Groups(tests []Test) (groups [][]Test) {
	positions := map[result.Hash]int{}
	for _, test := range tests {
		if _, known := positions[test.Signature]; !known {
			positions[test.Signature], groups = len(groups), append(groups, nil)
		}
		groups[positions[test.Signature]] = append(groups[positions[test.Signature]], test)
	}
	slices.SortStableFunc(groups, func(a, b []Test) int { return len(b) - len(a) })
	return groups
}

// Tally gives the counts in words: "60 tests: 5 failed, 3 flaky, 48 passed, 4 skipped".
func (s *Summary) Tally() string {
	var parts []string
	for _, count := range []struct {
		n      int
		status result.Status
	}{
		{s.Counts.Failed, result.Failed}, {s.Counts.Incomplete, result.Incomplete}, {s.Counts.Quarantined, result.Quarantined},
		{s.Counts.Flaky, result.Flaky}, {s.Counts.Passed, result.Passed}, {s.Counts.Skipped, result.Skipped},
	} {
		if count.n > 0 {
			parts = append(parts, text.Number(count.n)+" "+count.status.String())
		}
	}
	return strings.TrimSuffix(text.Count(s.Counts.Tests, "test")+": "+strings.Join(parts, ", "), ": ")
}

// Pace gives the time in words: "4 shards, 2m 05s (7m 12s of machine time)".
func (s *Summary) Pace() string {
	pace := text.Count(len(s.Shards), "shard")
	if s.Timing == nil || s.Timing.Wall == 0 {
		return pace
	}
	if pace += ", "; s.Timing.Estimated {
		pace += "about "
	}
	if pace += text.Seconds(s.Timing.Wall); len(s.Timing.Machines) > 1 {
		pace += " (" + text.Seconds(s.Timing.MachineTime) + " of machine time)"
	}
	return pace
}

// Read reads a report's summary, from its folder or from the file itself.
func Read(path string) (*Summary, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		path = filepath.Join(path, reportdir.Summary)
	}
	const largest = 64 << 20 // a fork's workflow may have made it
	if info, err := os.Stat(path); err == nil && info.Size() > largest {
		return nil, fmt.Errorf("%s is larger than %d MB, which no summary is", path, largest>>20)
	}
	content, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist: name the folder that a finished 'repmerge merge' wrote", path)
	} else if err != nil {
		return nil, err
	}
	var s Summary
	if err := json.Unmarshal(content, &s); err != nil {
		return nil, fmt.Errorf("%s is damaged, so merge again: %w", path, err)
	}
	switch {
	case s.Schema > schema:
		return nil, fmt.Errorf("%s has schema %d, and this repmerge reads up to %d: upgrade it", path, s.Schema, schema)
	case s.Verdict != result.VerdictPass && s.Verdict != result.VerdictFail && s.Verdict != result.VerdictIncomplete:
		return nil, fmt.Errorf("%s holds no verdict, so repmerge did not write it", path)
	}
	return &s, nil
}
