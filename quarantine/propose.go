package quarantine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

const (
	term        = 90 * day
	renewWithin = 14 * day // of the end, which leaves time to review the change
)

// Options are what a proposal depends on besides the file and the history.
type Options struct {
	Now time.Time
	// Pipeline is the --suite that the records come from. Entries of other pipelines are left alone.
	Pipeline string
	// Owner, if set, names who looks after a test.
	Owner func(*result.Identity) string
	// Pending, if set, is an earlier proposal that still awaits review. Its entries are reused where
	// they still apply, so that its dates and counts do not change every day.
	Pending *File
}

// Decision is what happens to one test, and why.
type Decision struct {
	result.Flakiness
	Reason  string `json:"reason"`
	Owner   string `json:"owner"`
	Expires string `json:"expires"` // YYYY-MM-DD
	// Updated says that a kept entry was renewed, or has gained a signature.
	Updated bool `json:"updated,omitempty"`
}

// Proposal is the next state of a quarantine file.
type Proposal struct {
	Add     []Decision `json:"add"`
	Keep    []Decision `json:"keep"`
	Release []Decision `json:"release"`
	// Content is the whole new file. Unless Changed, it is the old one.
	Content []byte `json:"-"`
	Changed bool   `json:"-"`
}

// Propose decides what to add, keep and release. It leaves the file as it is.
func Propose(file *File, tests []result.Flakiness, options Options) (*Proposal, error) {
	options.Now = options.Now.UTC().Truncate(day)
	p := proposer{Options: options, proposal: Proposal{Add: []Decision{}, Keep: []Decision{}, Release: []Decision{}}}
	if options.Pending != nil {
		p.pending = newIndex(options.Pending.Entries)
	}
	listed, records := newIndex(file.Entries), map[*Entry][]*result.Flakiness{}
	for i := range tests {
		for _, entry := range listed.describing(tests[i].Key, &tests[i].Identity) {
			records[entry] = append(records[entry], &tests[i])
		}
	}
	covered := map[result.Hash]bool{}
	for i := range file.Entries {
		entry := &file.Entries[i]
		covered[entry.ID] = true
		if len(records[entry]) == 1 {
			covered[records[entry][0].Key] = true
		}
		p.review(*entry, records[entry])
	}
	for i := range tests {
		if test := &tests[i]; test.Recommended && !covered[test.Key] {
			p.add(test)
		}
	}

	var err error
	if p.proposal.Content = file.content; p.proposal.Changed {
		p.proposal.Content, err = file.render(p.entries)
	}
	return &p.proposal, err
}

type proposer struct {
	Options
	pending  index
	proposal Proposal
	entries  []Entry // of the next file
}

func (p *proposer) add(test *result.Flakiness) {
	entry := Entry{ID: test.Key, Identity: test.Identity, Runner: test.Runner, Added: p.Now, Managed: true, Pipeline: p.Pipeline}
	p.renew(&entry, test)
	learnSignatures(&entry, test)
	entry.updateNode()
	p.entries = append(p.entries, entry)
	p.proposal.Add = append(p.proposal.Add, decide(&entry, test, test.Why))
	p.proposal.Changed = true
}

// review decides on an entry, given the records of the tests that it describes.
func (p *proposer) review(entry Entry, records []*result.Flakiness) {
	test := &result.Flakiness{Key: entry.ID, Identity: entry.Identity, Runner: entry.Runner, Status: "unknown",
		High: 1, Trend: result.Steady, Why: "No test in this history fits the entry."}
	if len(records) == 1 {
		test = records[0]
	} else if len(records) > 1 {
		test.Why = fmt.Sprintf("The entry fits %d tests, so it excuses none; give it an id.", len(records))
	}
	lastDay := entry.Expires.Format(time.DateOnly)
	// Once the flakes have left the window, only the entry remembers their rate.
	healed := test.Healed || test.Status == result.ConditionStable && test.LastFlake.IsZero() && flaky.Healed(entry.Rate, test.CleanRuns)

	switch {
	case !entry.Managed && entry.Expired(p.Now):
		p.keep(entry, test, "Your own entry, which expired on "+lastDay+" and excuses nothing; renew or remove it. "+test.Why, false)
	case !entry.Managed:
		p.keep(entry, test, "Your own entry. "+test.Why, false)
	case entry.Pipeline != p.Pipeline:
		p.keep(entry, test, fmt.Sprintf("It was added for another pipeline (--suite %q).", entry.Pipeline), false)
	case test.Status == result.ConditionBroken:
		p.release(entry, test, "It is broken, not flaky. "+test.Why)
	case healed:
		p.release(entry, test, "It has healed, with no flake in its last "+text.Count(test.CleanRuns, "run")+".")
	case test.Recommended && entry.Expires.Sub(p.Now) <= renewWithin:
		p.renew(&entry, test)
		learnSignatures(&entry, test)
		p.keep(entry, test, "Renewed. "+test.Why, true)
	case entry.Expired(p.Now):
		p.release(entry, test, "It expired on "+lastDay+", and the evidence does not renew it. "+test.Why)
	case learnSignatures(&entry, test):
		p.keep(entry, test, "It has flaked in a new way. "+test.Why, true)
	case test.Status == result.ConditionStable:
		p.keep(entry, test, "It has not yet passed for long enough. "+test.Why, false)
	default:
		p.keep(entry, test, test.Why, false)
	}
}

func (p *proposer) keep(entry Entry, test *result.Flakiness, reason string, updated bool) {
	decision := decide(&entry, test, reason)
	if updated {
		entry.updateNode()
		decision.Updated, p.proposal.Changed = true, true
	}
	p.entries = append(p.entries, entry)
	p.proposal.Keep = append(p.proposal.Keep, decision)
}

func (p *proposer) release(entry Entry, test *result.Flakiness, reason string) {
	p.proposal.Release = append(p.proposal.Release, decide(&entry, test, reason))
	p.proposal.Changed = true
}

// renew starts a term. A reason that a person has reworded stays.
func (p *proposer) renew(entry *Entry, test *result.Flakiness) {
	reason := fmt.Sprintf(reasonFormat, test.Failures, test.Runs)
	entry.Expires, entry.Rate = p.Now.Add(term), test.Rate
	if earlier := p.pending.byID[test.Key]; earlier != nil && earlier.Expires.Sub(p.Now) > renewWithin {
		entry.Added, entry.Expires, entry.Rate, reason = earlier.Added, earlier.Expires, earlier.Rate, earlier.Reason
	}
	var failures, runs int
	_, _ = fmt.Sscanf(entry.Reason, reasonFormat, &failures, &runs) // the comparison below tells whether it fitted
	if entry.Reason == "" || entry.Reason == fmt.Sprintf(reasonFormat, failures, runs) {
		entry.Reason = reason
	}
	if p.Owner != nil {
		entry.Owner = cmp.Or(entry.Owner, p.Owner(&test.Identity))
	}
}

const reasonFormat = "Flaky, failed %d of %d runs"

// learnSignatures adds those of the test's flakes, and reports whether any was new.
func learnSignatures(entry *Entry, test *result.Flakiness) bool {
	known := len(entry.Signatures)
	entry.Signatures = slices.Clone(entry.Signatures)
	for _, signature := range test.Signatures {
		if len(entry.Signatures) < maxSignatures && !slices.Contains(entry.Signatures, signature) {
			entry.Signatures = append(entry.Signatures, signature)
		}
	}
	return len(entry.Signatures) > known
}

// maxSignatures stops a test whose every failure differs from changing the file for ever.
const maxSignatures = 8

func decide(entry *Entry, test *result.Flakiness, reason string) Decision {
	return Decision{Flakiness: *test, Reason: reason, Owner: entry.Owner, Expires: entry.Expires.Format(time.DateOnly)}
}
