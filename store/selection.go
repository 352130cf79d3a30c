package store

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/repmerge/repmerge/result"
)

// Selection is some runs, and the files in which each of their attempts is found exactly once.
type Selection struct {
	Runs []Run // oldest first

	history *History
	parts   []part
	// report is the one file of a selection that has no history.
	report string
	// fetched are the copies on this machine that Fetch last gave.
	fetched []File
}

// part is a recording, less the sources that an earlier one holds too.
type part struct {
	*record
	copies []int32
}

// File is a file of attempts, and the rows of it that count.
type File struct {
	Partition
	Name string
	// Path is where the file is on this machine, once it has been fetched.
	Path string
	// Recordings, unless nil, limits the rows to those of these recordings.
	Recordings []result.Hash
	// Since, unless zero, limits them to the runs from that time on, which a reader can seek.
	Since time.Time
	// Copies lists, by recording, the sources that count elsewhere.
	Copies map[result.Hash][]int32
}

// selection gives each source to the first of the records that holds it.
func (h *History) selection(records []*record) *Selection {
	claimed, entangled := map[result.Hash]struct{}{}, mayShareSources(records)
	parts := make([]part, len(records))
	for i, r := range records {
		if parts[i].record = r; !entangled[r] {
			continue
		}
		for index, source := range r.held {
			before := len(claimed)
			if claimed[source] = struct{}{}; len(claimed) == before {
				parts[i].copies = append(parts[i].copies, index)
			}
		}
	}
	return &Selection{Runs: foldRuns(records), history: h, parts: parts}
}

// mayShareSources picks the records that belong to one run, or whose times overlap. No others can
// hold the same report, and most are neither.
func mayShareSources(records []*record) map[*record]bool {
	picked, ofRun := map[*record]bool{}, map[result.Hash]*record{}
	var longest *record // of those that began earlier, the one that ended last
	for _, r := range slices.SortedFunc(slices.Values(records), func(a, b *record) int { return cmp.Compare(a.FirstStart, b.FirstStart) }) {
		if other := ofRun[r.Key]; other != nil {
			picked[r], picked[other] = true, true
		}
		if ofRun[r.Key] = r; longest != nil && r.overlaps(longest) {
			picked[r], picked[longest] = true, true
		}
		if longest == nil || r.LastStart > longest.LastStart {
			longest = r
		}
	}
	return picked
}

// Only narrows the selection to some of its runs.
func (s *Selection) Only(runs []Run) *Selection {
	keys := keysOf(runs)
	narrow := &Selection{
		history: s.history,
		Runs:    slices.DeleteFunc(slices.Clone(s.Runs), func(run Run) bool { return !keys[run.Key] }),
		parts:   slices.DeleteFunc(slices.Clone(s.parts), func(p part) bool { return !keys[p.Key] }),
	}
	if len(narrow.Runs) > 0 {
		narrow.report = s.report
	}
	return narrow
}

// Pieced lists the runs whose own Tests and Attempts do not tell what the selection holds of them,
// because they were recorded in parts or repeat another run.
func (s *Selection) Pieced() []Run {
	seen, pieced := map[result.Hash]bool{}, map[result.Hash]bool{}
	for _, p := range s.parts {
		pieced[p.Key] = seen[p.Key] || len(p.copies) > 0
		seen[p.Key] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Runs), func(run Run) bool { return !pieced[run.Key] })
}

// Files lists the files, without fetching them.
func (s *Selection) Files() []File {
	if s.report != "" {
		return []File{{Path: s.report}}
	}
	var names []string
	bySegment := map[string][]part{}
	for _, p := range s.parts {
		if bySegment[p.segment.name] == nil {
			names = append(names, p.segment.name)
		}
		bySegment[p.segment.name] = append(bySegment[p.segment.name], p)
	}
	var files []File
	for _, name := range names {
		if parts := bySegment[name]; slices.ContainsFunc(parts, func(p part) bool { return p.Attempts > 0 }) {
			files = append(files, fileOf(parts))
		}
	}
	return files
}

// fileOf describes some recordings of one segment, with as little filtering as will do.
func fileOf(parts []part) File {
	oldest := slices.MinFunc(parts, func(a, b part) int { return a.older - b.older })
	file := File{Partition: oldest.segment.Partition, Name: oldest.segment.name, Copies: map[result.Hash][]int32{}}
	if oldest.older > 0 {
		file.Since = oldest.Info.Time
	}
	for _, p := range parts {
		if len(parts) < oldest.siblings-oldest.older {
			file.Recordings = append(file.Recordings, p.ID)
		}
		if len(p.copies) > 0 {
			file.Copies[p.ID] = p.copies
		}
	}
	return file
}

// Fetch lists the files, and downloads those of a bucket that the cache lacks.
func (s *Selection) Fetch(ctx context.Context) ([]File, error) {
	files := s.Files()
	s.fetched = nil
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for i := range files {
		if file := &files[i]; file.Path == "" {
			group.Go(func() (err error) {
				file.Path, err = s.history.objects.fetch(ctx, attemptsTable+file.folder()+file.Name)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	s.fetched = files
	return files, nil
}

// Renew finds the same recordings again if their files have moved, and reports whether they had.
func (s *Selection) Renew(ctx context.Context) (moved bool, err error) {
	byPartition := map[Partition][]*part{}
	for i := range s.parts {
		p := &s.parts[i]
		byPartition[p.segment.Partition] = append(byPartition[p.segment.Partition], p)
	}
	for partition, parts := range byPartition {
		present, err := s.history.segments(ctx, attemptsTable, partition)
		if err != nil {
			return false, err
		}
		names := map[string]bool{}
		for _, segment := range present {
			names[segment.name] = true
		}
		if lost := slices.DeleteFunc(parts, func(p *part) bool { return names[p.segment.name] }); len(lost) > 0 {
			if err := s.history.relocate(ctx, partition, lost); err != nil {
				return false, err
			}
			moved = true
		}
	}
	return moved || s.evicted(), nil
}

// evicted reports whether another process has trimmed a file of the selection from the cache.
func (s *Selection) evicted() bool {
	return s.report == "" && slices.ContainsFunc(s.fetched, func(file File) bool {
		_, err := os.Stat(file.Path)
		return os.IsNotExist(err)
	})
}

func (h *History) relocate(ctx context.Context, partition Partition, parts []*part) error {
	records, err := h.partitionRecords(ctx, partition)
	if err != nil {
		return err
	}
	byID := map[result.Hash]*record{}
	for _, r := range distinct(records) {
		byID[r.ID] = r
	}
	for _, p := range parts {
		switch now := byID[p.ID]; {
		case now == nil:
			return fmt.Errorf("run %s was pruned from %s while it was being read: %w", p.Info.ID, h, ErrMoved)
		case now.segment.name == p.segment.name:
			return fmt.Errorf("%s/%s is missing; restore it, or delete %s to go on without its runs", h, p.segment.attemptsKey(), p.segment.runsKey())
		default:
			p.record = now
		}
	}
	return nil
}
