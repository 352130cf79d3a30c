package result

import (
	"strings"
	"time"
)

// Run is the merged result of every shard.
type Run struct {
	Info     RunInfo
	Verdict  Verdict
	Counts   Counts
	Problems []Problem
	// Notes are hints and warnings that leave the verdict alone.
	Notes []string
	// Tests are sorted by variant, file, suite and class, and within those as their report had them.
	Tests  []*Test
	Shards []Shard
	// Start is the earliest recorded start, or 0 if the input has no times.
	Start Instant
	// Estimated says that some start times were worked out rather than recorded.
	Estimated bool

	Environment []Property
	Categories  []Category
	Changes     *Changes // nil without a history
}

// RunInfo places a run in its project. Any field but Time may be empty.
type RunInfo struct {
	ID      string `json:"id"`
	Attempt int    `json:"attempt"` // the CI's re-run number, from 1
	// Suite names the pipeline, where one history holds several.
	Suite string    `json:"suite,omitempty"`
	Time  time.Time `json:"time"`
	// Commit is the code that was tested, which for a pull request may be a merge commit.
	Commit        string `json:"commit"`
	HeadCommit    string `json:"head_commit,omitempty"` // a pull request's own head, for links
	Branch        string `json:"branch"`
	DefaultBranch string `json:"default_branch"`
	PullRequest   int    `json:"pull_request,omitempty"`
	// Fork says that Branch belongs to another repository, so it is never the default branch.
	Fork bool `json:"fork,omitempty"`
	// QueueBase is the branch on which a merge queue will land Commit.
	QueueBase string `json:"queue_base,omitempty"`
	URL       string `json:"url,omitempty"`
	CommitURL string `json:"commit_url,omitempty"`
}

// Shard is one part of the run, with its re-runs folded in.
type Shard struct {
	Name     string `json:"name"`
	Files    int    `json:"files"`
	Attempts int    `json:"attempts"`         // how many times CI ran it
	Status   string `json:"status,omitempty"` // its exit-code file
}

// CompareNames orders shards and machines as people count, with shard-2 before shard-10.
func CompareNames(a, b string) int {
	const digits = "0123456789"
	for x, y := a, b; x != "" && y != ""; {
		xDigits, yDigits := len(x)-len(strings.TrimLeft(x, digits)), len(y)-len(strings.TrimLeft(y, digits))
		size := 1
		if xDigits > 0 && yDigits > 0 {
			if size = xDigits; xDigits != yDigits {
				return xDigits - yDigits
			}
		}
		if order := strings.Compare(x[:size], y[:size]); order != 0 {
			return order
		}
		x, y = x[size:], y[size:]
	}
	return len(a) - len(b)
}
