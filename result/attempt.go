package result

import (
	"io"
	"strings"
	"time"
)

// Instant is a point in time, in microseconds since 1970 UTC. Zero means unknown.
type Instant int64

// At converts a time.
func At(t time.Time) Instant { return Instant(t.UnixMicro()) }

// Time converts back, in UTC.
func (i Instant) Time() time.Time { return time.UnixMicro(int64(i)).UTC() }

// Add moves the instant.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d.Microseconds()) }

// Sub gives the time since an earlier instant.
func (i Instant) Sub(earlier Instant) time.Duration {
	return time.Duration(i-earlier) * time.Microsecond
}

// Attempt is one execution of a test.
type Attempt struct {
	Start    Instant       // after merging, always set
	Duration time.Duration // 0 when Untimed
	Host     string        // as recorded; may be empty
	Worker   string        // the lane within the machine; merging invents one where attempts overlap
	Source   *Source       // set by merging
	Failure  *Failure      // never nil when Status is Failed, after merging
	Detail   *Detail       // nil for most attempts
	Status   Status
	// Untimed says that the duration is unknown, not zero.
	Untimed bool
	// Estimated says that Start was worked out from the suite's timestamp and earlier durations.
	Estimated bool
	// Unanchored says that not even a suite's timestamp was given, so Start only lays out the
	// timeline and must not be used to recognise the execution. It implies Estimated.
	Unanchored bool
	TimedOut   bool
	// Nested marks a subtest, whose time its parent already includes.
	Nested bool
}

// End is when the attempt finished.
func (a *Attempt) End() Instant { return a.Start.Add(a.Duration) }

// Machine is the host where one is recorded, else the shard.
func (a *Attempt) Machine() string {
	if a.Host != "" {
		return a.Host
	}
	return a.Source.Shard
}

// More returns the attempt's Detail, creating it on first use.
func (a *Attempt) More() *Detail {
	if a.Detail == nil {
		a.Detail = &Detail{}
	}
	return a.Detail
}

// Source says where attempts came from. The attempts of one report share it.
type Source struct {
	Path   string // as given on the command line
	Format string
	Shard  string // a label that is unique in the run, such as "linux/shard-2"
	// Attempt is the N of attempt-N, or the order of a re-run copy of the shard, from 1.
	Attempt int
	// Digest identifies the report's content, whatever its path.
	Digest Hash
}

// Failure is what went wrong. Its texts may hold ANSI escapes.
type Failure struct {
	Type    string
	Message string
	Trace   Log
	Snippet string // source code around the error, where the input has it
	File    string // where the error was raised, if known
	Line    int
	// Broken says that an error ended the test, not an assertion, where the input tells them apart.
	Broken bool
	// Signature is equal for failures that differ only in numbers, ids and the like. Merging sets it.
	Signature Hash
}

// Headline is the first line of the message that holds any text.
func (f *Failure) Headline() string {
	line, _, _ := strings.Cut(strings.TrimSpace(f.Message), "\n")
	return strings.TrimSpace(line)
}

// Detail holds the bulky parts of an attempt.
type Detail struct {
	Reason         string // why it was skipped or has no result
	Stdout, Stderr Log
	// Steps is kept for attempts that failed or hold a failed step; plain passes drop it to save memory.
	Steps       []Step
	Attachments []Attachment // those of steps and fixtures too
	// Secrets are the values of masked parameters. Package ingest blanks them out and drops the list.
	Secrets []string
}

// Step is a node of an attempt's step tree. Hooks and fixtures are steps too.
type Step struct {
	Title    string
	Error    string
	Duration time.Duration
	Failed   bool
	Steps    []Step
}

// Attachment is a file that belongs to an attempt.
type Attachment struct {
	Name      string
	MediaType string
	// Open gives the content. It is nil when the file is missing or lies outside the inputs.
	Open func() (io.ReadCloser, error)
	// Origin, if set, is equal for attachments that open the same file, which is then read only once.
	Origin string
	// Stored is the copy's path within the report, once it is published; empty if unavailable.
	Stored string
	Size   int64
}
