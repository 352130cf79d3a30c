package store

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/result"
)

// Engine does the work on attempts that needs SQL.
type Engine interface {
	// Repeats finds the executions in a file that a selection holds already, and the run of each.
	Repeats(ctx context.Context, path string, stored *Selection) (map[Execution]result.Hash, error)
	// Rewrite writes a selection's attempts as one compact file.
	Rewrite(ctx context.Context, selection *Selection, path string) error
}

// Execution tells one running of a test from every other, wherever its report turns up.
type Execution struct {
	Test         result.Hash
	StartMillis  int64
	Microseconds int64
	Status       string
}

// Added says what became of a run's attempts.
type Added struct {
	Run Run
	// New counts the attempts that were stored, and Known those that the history held already.
	New, Known int
}

// Add records the attempts of a run that the history does not hold yet.
func (h *History) Add(ctx context.Context, engine Engine, run *result.Run) (Added, error) {
	if year := run.Info.Time.UTC().Year(); year < 1 || year > 9999 {
		return Added{}, fmt.Errorf("the run's time is in the year %d; give its true time with --time", year)
	}
	if err := h.checkLayout(ctx); err != nil {
		return Added{}, err
	}
	recording, rows := tabulate(run)
	added := Added{Run: recording.Run, Known: len(rows)}
	pipeline := PipelineOf(run.Info.Suite)
	stored, err := h.search(ctx, reach{pipeline: pipeline, runs: DefaultWindow, run: recording.Key, days: daysOf(recording, rows)})
	if err != nil {
		return added, err
	}
	if recording.join(stored, run) {
		return added, nil
	}
	linkPrevious(rows)
	rows = recording.omitStored(rows, stored)
	if rows, err = h.dropRepeats(ctx, engine, recording, rows, stored); err != nil {
		return added, err
	}
	recording.seal(rows)
	added.New, added.Known = len(rows), added.Known-len(rows)

	partition := Partition{pipeline, recording.Info.Time.Format(monthLayout)}
	return added, h.publish(ctx, newSegment(partition, recording.Info.Time, recording.Key.String()), []*record{recording},
		func(w io.Writer) error { return writeTable(w, attemptColumns(recording), rows, nil) })
}

// publish writes the runs file last, since that is what makes the segment exist.
func (h *History) publish(ctx context.Context, s segment, records []*record, attempts func(io.Writer) error) error {
	if err := h.objects.put(ctx, s.attemptsKey(), attempts); err != nil {
		return err
	}
	return h.objects.put(ctx, s.runsKey(), func(w io.Writer) error { return writeRecords(w, records) })
}

// daysOf gives the days on which another recording of the same run or executions may have begun.
func daysOf(recording *record, rows []row) map[time.Time]bool {
	const microseconds = result.Instant(day / time.Microsecond)
	numbers := map[result.Instant]bool{result.At(recording.Info.Time) / microseconds: true}
	var last result.Instant
	for i := range rows {
		if number := rows[i].attempt.Start / microseconds; number != last && !rows[i].attempt.Unanchored {
			numbers[number], last = true, number
		}
	}
	days := map[time.Time]bool{}
	for number := range numbers {
		date := (number * microseconds).Time()
		days[date], days[date.Add(-day)] = true, true
	}
	return days
}

// join fits a recording to the earlier ones of its run, and reports whether it is one of them.
func (r *record) join(stored []*record, run *result.Run) (known bool) {
	own, failedBefore := r.Sources.addTo(map[result.Hash]bool{}), map[result.Hash]bool{}
	for _, earlier := range slices.Backward(stored) {
		if earlier.Key != r.Key {
			continue
		}
		if earlier.Sources.len() == len(own) && earlier.Sources.within(own) && (len(own) > 0 || earlier.ProblemLines() == r.ProblemLines()) {
			return true
		}
		r.Info.Time = earlier.Info.Time // a re-run keeps the run's place in the history
		if earlier.Info.Attempt < r.Info.Attempt {
			earlier.Failed.addTo(failedBefore)
		}
	}
	for _, test := range run.Tests {
		if test.Outcome == result.Failed {
			r.Failed = r.Failed.with(test.Key)
		} else if failedBefore[test.Key] && (test.Outcome == result.Passed || test.Outcome == result.Flaky) {
			r.Cleared = r.Cleared.with(test.Key)
		}
	}
	for _, shard := range run.Shards {
		r.Shards = append(r.Shards, shard.Name)
	}
	return false
}

// omitStored leaves out the rows of reports that the history holds already.
func (r *record) omitStored(rows []row, stored []*record) []row {
	r.FirstStart, r.LastStart = startRange(rows)
	indexes := map[result.Hash]int32{}
	for index, source := range r.held {
		indexes[source] = index
	}
	holders := map[int32]result.Hash{}
	for _, other := range stored {
		if other.Key != r.Key && !other.overlaps(r) {
			continue
		}
		for _, source := range other.held {
			if index, found := indexes[source]; found {
				holders[index] = other.Key
			}
		}
	}
	r.Omitted = slices.Sorted(maps.Keys(holders))
	if len(holders) == 0 {
		return rows
	}
	return r.without(rows, func(row *row) result.Hash { return holders[row.source] })
}

// dropRepeats leaves out executions that the history holds from other reports, such as last run's
// results in a folder that nobody emptied. Only recordings of the same hours can hold any.
func (h *History) dropRepeats(ctx context.Context, engine Engine, r *record, rows []row, stored []*record) ([]row, error) {
	r.FirstStart, r.LastStart = startRange(rows)
	stored = slices.DeleteFunc(stored, func(other *record) bool { return !other.overlaps(r) })
	if len(stored) == 0 {
		return rows, nil
	}
	path := scratchFile()
	defer os.Remove(path)
	columns := slices.DeleteFunc(attemptColumns(r), func(c column[row]) bool {
		return !slices.Contains([]string{"test_id", "started_at", "duration_us", "status", "unanchored"}, c.field.Name)
	})
	if err := replaceFile(path, scratchFile(), func(file *os.File) error { return writeTable(file, columns, rows, nil) }); err != nil {
		return nil, err
	}
	repeats, err := engine.Repeats(ctx, path, h.selection(stored))
	if err != nil || len(repeats) == 0 {
		return rows, err
	}
	return r.without(rows, func(row *row) result.Hash {
		a := row.attempt
		return repeats[Execution{row.test.Key, row.startMillis(), a.Duration.Microseconds(), a.Status.String()}]
	}), nil
}

// without drops the rows for which holder names a run. What another run holds was no attempt of
// this one, so it neither counts as a try nor makes a test flaky.
func (r *record) without(rows []row, holder func(*row) result.Hash) []row {
	kept := rows[:0]
	for start, end := 0, 0; start < len(rows); start = end {
		test, first := rows[start].test, len(kept)
		var own []result.Attempt
		var foreign int32
		for ; end < len(rows) && rows[end].test == test; end++ {
			current := rows[end]
			run := holder(&current)
			if run != 0 && run != r.Key {
				foreign++
				continue
			}
			own = append(own, *current.attempt)
			if current.number -= foreign; run == 0 {
				kept = append(kept, current)
			}
		}
		for i := first; i < len(kept) && foreign > 0 && test.Outcome == result.Flaky; i++ {
			kept[i].outcome = result.Outcome(own)
		}
	}
	return kept
}

// seal describes the rows that will be stored.
func (r *record) seal(rows []row) {
	r.Attempts = len(rows)
	r.FirstStart, r.LastStart = startRange(rows)
	r.ID = result.Hash(xxh3.Hash(fmt.Appendf(slices.Clone(r.Sources), "%v %v %d %s", r.Key, r.Omitted, r.Attempts, r.ProblemLines())))
}

func (r *record) overlaps(other *record) bool {
	return r.FirstStart != 0 && other.FirstStart != 0 && r.FirstStart/1000 <= other.LastStart/1000 && other.FirstStart/1000 <= r.LastStart/1000
}

func startRange(rows []row) (first, last result.Instant) {
	for i := range rows {
		if attempt := rows[i].attempt; !attempt.Unanchored {
			first, last = min(cmp.Or(first, attempt.Start), attempt.Start), max(last, attempt.Start)
		}
	}
	return first, last
}

// linkPrevious notes the test that ran before each attempt on its worker.
func linkPrevious(rows []row) {
	type lane struct{ shard, machine, worker string }
	lanes := map[lane][]*row{}
	for i := range rows {
		if a := rows[i].attempt; !a.Nested && a.Status != result.Skipped {
			key := lane{a.Source.Shard, a.Machine(), a.Worker}
			lanes[key] = append(lanes[key], &rows[i])
		}
	}
	for _, queue := range lanes {
		slices.SortStableFunc(queue, func(a, b *row) int { return cmp.Compare(a.attempt.Start, b.attempt.Start) })
		for i := 1; i < len(queue); i++ {
			queue[i].previous = queue[i-1].test.Key
		}
	}
}
