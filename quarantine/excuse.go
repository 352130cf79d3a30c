package quarantine

import (
	"fmt"
	"slices"
	"time"

	"github.com/repmerge/repmerge/result"
)

// Excuse returns the failed and flaky tests of a run that the file excuses at this time. It explains
// itself in the Past of each test that has an entry. The broken tests are those that a history shows
// to be failing on the default branch.
func (f *File) Excuse(run *result.Run, now time.Time, broken map[result.Hash]bool) map[*result.Test]bool {
	type match struct {
		test    *result.Test
		entries []*Entry
	}
	var matches []match
	listed, keys, ambiguous := newIndex(f.Entries), map[*Entry]result.Hash{}, map[*Entry]bool{}
	for _, test := range run.Tests {
		entries := listed.describing(test.Key, &test.Identity)
		for _, entry := range entries {
			if key, seen := keys[entry]; seen && key != test.Key {
				ambiguous[entry] = true
			}
			keys[entry] = test.Key
		}
		if misnamed := listed.byID[test.Key]; entries == nil && misnamed != nil {
			entries = []*Entry{misnamed}
		}
		if entries != nil {
			matches = append(matches, match{test, entries})
		}
	}

	excused := map[*result.Test]bool{}
	for _, match := range matches {
		test := match.test
		// Of a test's entries, an exact one decides, and of those the one that lasts longest.
		entry := slices.MaxFunc(match.entries, func(a, b *Entry) int {
			switch {
			case ambiguous[a] == ambiguous[b]:
				return a.Expires.Compare(b.Expires)
			case ambiguous[a]:
				return -1
			}
			return 1
		})
		if test.Past == nil {
			test.Past = &result.Past{}
		}
		if refusal := entry.refusal(test, now, ambiguous[entry], broken[test.Key]); refusal != "" {
			test.Past.Quarantine = fmt.Sprintf("Not excused by line %d of %s: %s.", entry.node.Line, f.Name, refusal)
			continue
		}
		test.Past.Quarantine = entry.summary()
		if test.Outcome != result.Failed && test.Outcome != result.Flaky {
			continue
		}
		excused[test], test.Past.NewSignature = true, entry.surprisedBy(test)
		if entry.Managed && !test.Past.NewSignature && test.Past.Standing == result.NewFailure {
			test.Past.Standing = result.KnownFlake // from before the runs that were read
		}
	}
	return excused
}

// refusal says why the entry cannot excuse the test, if it cannot.
func (e *Entry) refusal(test *result.Test, now time.Time, ambiguous, broken bool) string {
	switch {
	case !e.describes(test.Key, &test.Identity):
		return "the entry has this test's id, but names another"
	case test.SuiteError:
		return "an error outside any test is never excused"
	case test.Attempts[len(test.Attempts)-1].Status == result.Incomplete:
		return "its last attempt has no result"
	case test.Shared:
		return "several tests have this name; rename one, or tell them apart with --variant"
	case ambiguous:
		return "the entry fits several tests; give it the id of one"
	case e.Expired(now):
		return "the entry expired on " + e.Expires.Format(time.DateOnly)
	case broken:
		return "the test counts as broken on the default branch, after three failures in a row there"
	}
	return ""
}

func (e *Entry) surprisedBy(test *result.Test) bool {
	return len(e.Signatures) > 0 && slices.ContainsFunc(test.Attempts, func(attempt result.Attempt) bool {
		return attempt.Status == result.Failed && !slices.Contains(e.Signatures, attempt.Failure.Signature)
	})
}

func (e *Entry) summary() string {
	summary := "Quarantined until " + e.Expires.Format(time.DateOnly)
	if e.Owner != "" {
		summary += ", owned by " + e.Owner
	}
	if e.Reason == "" {
		return summary + "."
	}
	return summary + ": " + e.Reason
}
