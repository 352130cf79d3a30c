package store

import (
	"context"
	"slices"
	"time"
)

// Retention says which runs to keep. A run stays if either rule keeps it.
type Retention struct {
	// Newest keeps so many runs of each pipeline.
	Newest int
	// Since, unless zero, keeps the runs from that time on.
	Since time.Time
}

// Pruning is what a prune would delete.
type Pruning struct {
	Runs []Run
	// Leftovers are files that killed writers left, and that no reader sees.
	Leftovers []string

	pipelines []string
}

// PlanPrune finds what the retention does not keep, and deletes nothing.
func (h *History) PlanPrune(ctx context.Context, pipelines []string, keep Retention) (*Pruning, error) {
	plan := &Pruning{pipelines: pipelines}
	for _, pipeline := range pipelines {
		all, err := h.Select(ctx, Window{Pipelines: []string{pipeline}})
		if err != nil {
			return nil, err
		}
		for _, run := range all.Runs[:max(len(all.Runs)-keep.Newest, 0)] {
			if keep.Since.IsZero() || run.Info.Time.Before(keep.Since) {
				plan.Runs = append(plan.Runs, run)
			}
		}
		orphans, err := h.orphans(ctx, pipeline)
		if err != nil {
			return nil, err
		}
		plan.Leftovers = append(plan.Leftovers, orphans...)
	}
	unfinished, err := h.objects.list(ctx, unfinishedFolder)
	for _, name := range unfinished {
		if abandoned(name) {
			plan.Leftovers = append(plan.Leftovers, unfinishedFolder+name)
		}
	}
	return plan, err
}

// orphans lists the attempts files whose runs file never came.
func (h *History) orphans(ctx context.Context, pipeline string) (keys []string, err error) {
	partitions, err := h.partitions(ctx, attemptsTable, pipeline)
	if err != nil {
		return nil, err
	}
	for _, partition := range partitions {
		files, err := h.segments(ctx, attemptsTable, partition)
		if err != nil {
			return nil, err
		}
		published, err := h.segments(ctx, runsTable, partition)
		if err != nil {
			return nil, err
		}
		names := map[string]bool{}
		for _, s := range published {
			names[s.name] = true
		}
		for _, s := range files {
			if !names[s.name] && abandoned(s.name) {
				keys = append(keys, s.attemptsKey())
			}
		}
	}
	return keys, nil
}

// abandoned reports whether a file is too old for its writer to be still at work.
func abandoned(name string) bool {
	made, ours := madeAt(name)
	return ours && time.Since(made) > day
}

// Prune deletes what a plan lists. A file that also holds other runs is rewritten without them.
func (h *History) Prune(ctx context.Context, engine Engine, plan *Pruning) error {
	doomed := keysOf(plan.Runs)
	err := h.eachPartition(ctx, plan.pipelines, func(partition Partition) error {
		records, err := h.partitionRecords(ctx, partition)
		if err != nil {
			return err
		}
		for _, segment := range bySegment(records) {
			kept := slices.DeleteFunc(slices.Clone(segment), func(r *record) bool { return doomed[r.Key] })
			if len(kept) == len(segment) {
				continue
			}
			if err := h.replace(ctx, engine, [][]*record{segment}, kept); err != nil {
				return err
			}
		}
		return nil
	})
	for _, key := range plan.Leftovers {
		if err == nil {
			err = h.objects.remove(ctx, key)
		}
	}
	return err
}
