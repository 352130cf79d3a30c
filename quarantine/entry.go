// Package quarantine reads and updates the list of tests whose failures do not fail a run.
//
// [Parse] reads the file, [File.Excuse] applies it to a run, and [Propose] works out its next
// content from the tests' records.
package quarantine

import (
	"cmp"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/repmerge/repmerge/merge"
	"github.com/repmerge/repmerge/result"
)

// Entry is one quarantined test.
type Entry struct {
	// ID is the test's key, or 0 if a person gave only its names.
	ID result.Hash
	result.Identity
	Runner result.Runner
	Reason string
	Owner  string
	// Added and Expires are days in UTC. The entry holds through the whole of Expires.
	Added, Expires time.Time
	// Signatures are the kinds of failure that were known when the entry was last updated.
	Signatures []result.Hash
	// Managed entries are repmerge's to renew and release. It never changes the others.
	Managed bool
	// Pipeline is the --suite whose history justified a managed entry.
	Pipeline string
	// Rate is the flake rate at that time, which sets how many clean runs release the test.
	Rate float64

	node *yaml.Node // as read, with its comments
}

const day = 24 * time.Hour

// Expired reports whether the entry's last day is over.
func (e *Entry) Expired(now time.Time) bool { return !now.Before(e.Expires.Add(day)) }

// describes reports whether nothing that the entry states differs from a test.
func (e *Entry) describes(key result.Hash, test *result.Identity) bool {
	if e.ID != 0 {
		// Reviewers read the names, so they must agree too, less what varies between machines and formats.
		stated := result.Identity{Variant: cmp.Or(e.Variant, test.Variant), Class: cmp.Or(e.Class, test.Class), Name: cmp.Or(e.Name, test.Name)}
		actual := result.Identity{Variant: test.Variant, Class: test.Class, Name: test.Name}
		return e.ID == key && merge.KeyOf(stated) == merge.KeyOf(actual)
	}
	agrees := func(stated, actual string) bool { return stated == "" || stated == actual }
	placed := e.Class != "" || e.File != "" || e.Suite != "" || test.Class == "" && test.File == ""
	return placed && e.Name == test.Name && e.Variant == test.Variant &&
		agrees(e.Class, test.Class) && agrees(e.File, test.File) && agrees(e.Suite, test.Suite)
}

// index finds the entries that describe a test.
type index struct {
	byID   map[result.Hash]*Entry
	byName map[string][]*Entry
}

func newIndex(entries []Entry) index {
	found := index{map[result.Hash]*Entry{}, map[string][]*Entry{}}
	for i := range entries {
		if entry := &entries[i]; entry.ID != 0 {
			found.byID[entry.ID] = entry
		} else {
			found.byName[entry.Name] = append(found.byName[entry.Name], entry)
		}
	}
	return found
}

func (x index) describing(key result.Hash, test *result.Identity) (entries []*Entry) {
	if entry := x.byID[key]; entry != nil && entry.describes(key, test) {
		entries = append(entries, entry)
	}
	for _, entry := range x.byName[test.Name] {
		if entry.describes(key, test) {
			entries = append(entries, entry)
		}
	}
	return entries
}
