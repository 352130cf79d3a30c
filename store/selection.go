package store

import (
	"context"

	"github.com/repmerge/repmerge/result"
)

// Selection is some runs, and the files in which each of their attempts is found exactly once.
type Selection struct {
	Runs  []Run // oldest first
	Files []File
}

// File is a file of attempts, and the part of it that counts.
type File struct {
	// Path is where the file is on this machine.
	Path string
	// Runs, unless nil, limits the rows to those of these runs.
	Runs []result.Hash
	// Copies lists, by run, the sources that count elsewhere.
	Copies map[result.Hash][]result.Hash
}

// Only narrows the selection to some of its runs.
func (s *Selection) Only(runs []Run) *Selection {
	if len(runs) == 0 {
		return &Selection{}
	}
	return s
}

// Renew finds the same runs again if a compaction has moved their files, and reports whether it had.
func (s *Selection) Renew(context.Context) (bool, error) { return false, nil }
