package store

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/repmerge/repmerge/result"
)

// segmentRows bounds a compacted file, so that a window need not fetch, nor a compaction sort, a
// whole month of a large project.
const segmentRows = 4_000_000

// Compacted counts the segments that a compaction read and wrote.
type Compacted struct{ Read, Written int }

// Compact joins the segments of each month of the pipelines into few, small files.
func (h *History) Compact(ctx context.Context, engine Engine, pipelines []string) (done Compacted, err error) {
	err = h.eachPartition(ctx, pipelines, func(partition Partition) error {
		records, err := h.partitionRecords(ctx, partition)
		if err != nil {
			return err
		}
		for _, batch := range batches(bySegment(records)) {
			if len(batch) == 1 && batch[0][0].segment.compacted() {
				continue
			}
			if err := h.replace(ctx, engine, batch, distinct(slices.Concat(batch...))); err != nil {
				return err
			}
			done.Read += len(batch)
			done.Written++
		}
		return nil
	})
	return done, err
}

// eachPartition starts its work on a partition afresh if another compaction gets in between.
func (h *History) eachPartition(ctx context.Context, pipelines []string, work func(Partition) error) error {
	if err := h.checkLayout(ctx); err != nil {
		return err
	}
	for _, pipeline := range pipelines {
		partitions, err := h.partitions(ctx, runsTable, pipeline)
		if err != nil {
			return err
		}
		for _, partition := range partitions {
			if _, err := settled(ctx, func() (any, error) { return nil, work(partition) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// bySegment groups records by their file, oldest first.
func bySegment(records []*record) [][]*record {
	slices.SortFunc(records, compareRecords)
	var groups [][]*record
	indexes := map[string]int{}
	for _, r := range records {
		index := cmp.Or(indexes[r.segment.name], len(groups)+1)
		if indexes[r.segment.name] = index; index > len(groups) {
			groups = append(groups, nil)
		}
		groups[index-1] = append(groups[index-1], r)
	}
	return groups
}

// batches packs segments up to segmentRows. Copies take no room, so they join their originals.
func batches(segments [][]*record) (packed [][][]*record) {
	var rows int
	var held map[result.Hash]bool
	for _, records := range segments {
		fresh := 0
		for _, r := range records {
			if !held[r.ID] {
				fresh += r.Attempts
			}
		}
		if len(packed) == 0 || fresh > 0 && rows+fresh > segmentRows {
			packed, rows, held = append(packed, nil), 0, map[result.Hash]bool{}
		}
		packed[len(packed)-1] = append(packed[len(packed)-1], records)
		for _, r := range records {
			if !held[r.ID] {
				held[r.ID], rows = true, rows+r.Attempts
			}
		}
	}
	return packed
}

// replace publishes the kept records as one segment, and only then deletes the old segments.
func (h *History) replace(ctx context.Context, engine Engine, old [][]*record, kept []*record) error {
	if len(kept) > 0 {
		// Every row of a recording is carried over, so that a compaction changes no answer.
		selection := &Selection{Runs: foldRuns(kept), history: h}
		for _, r := range kept {
			selection.parts = append(selection.parts, part{record: r})
		}
		path := scratchFile()
		defer os.Remove(path)
		if err := engine.Rewrite(ctx, selection, path); err != nil {
			moved, failure := selection.Renew(ctx)
			if moved {
				return ErrMoved
			}
			return cmp.Or(failure, err)
		}
		newest := kept[len(kept)-1]
		if err := h.publish(ctx, newSegment(newest.segment.Partition, newest.Info.Time, manyRuns), kept, copyFile(path)); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for _, records := range old {
		group.Go(func() error {
			if err := h.objects.remove(ctx, records[0].segment.runsKey()); err != nil {
				return err
			}
			return h.objects.remove(ctx, records[0].segment.attemptsKey())
		})
	}
	return group.Wait()
}
