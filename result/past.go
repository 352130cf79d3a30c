package result

// Standing says what the history makes of a test's failure.
type Standing string

// The standings. A test that did not fail has none.
const (
	NewFailure    Standing = "new"
	KnownFlake    Standing = "known-flake"
	AlreadyBroken Standing = "already-broken" // on the default branch
)

// Past is what the history and the quarantine file say of a test.
type Past struct {
	Standing Standing `json:"standing,omitempty"`
	// Why gives the evidence in a sentence.
	Why string `json:"why,omitempty"`
	// Recent holds the outcomes of earlier runs, oldest first.
	Recent []Status `json:"recent,omitempty"`
	// Quarantine says why the failure is excused, or why its entry no longer excuses it.
	Quarantine string `json:"quarantine,omitempty"`
	// NewSignature flags an excused failure that its entry has not seen before.
	NewSignature bool `json:"new_signature,omitempty"`
}

// Changes compares a run with its history.
type Changes struct {
	Runs    int      `json:"runs"` // how many earlier runs were read
	Fixed   []Change `json:"fixed"`
	Added   []Change `json:"added"`
	Removed []Change `json:"removed"`
	Slower  []Change `json:"slower"`
}

// Change is one test in a list of Changes.
type Change struct {
	Key    Hash   `json:"id"`
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
}
