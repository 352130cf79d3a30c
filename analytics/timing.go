package analytics

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/result"
)

const (
	slowestCount = 20
	// Below this many tests, starting DuckDB would add a third or more to the whole merge.
	fewestForEngine = 20_000
)

// Expect starts DuckDB in the background, if timing a run of so many tests will need it.
func (e *Engine) Expect(tests int) {
	if tests >= fewestForEngine {
		e.start()
	}
}

// Timing says where a run's time went. stored waits for the file that store.WriteRun makes of it.
func (e *Engine) Timing(ctx context.Context, run *result.Run, stored func() (path string, err error)) (*result.Timing, error) {
	if len(run.Tests) < fewestForEngine {
		return listSpending(run).timing(run), nil
	}
	db, err := e.database()
	if err != nil {
		return nil, err
	}
	path, err := stored()
	if err != nil {
		return nil, err
	}
	s, err := groupSpending(ctx, db, path)
	if err != nil {
		return nil, err
	}
	return s.timing(run), nil
}

func (s spending) timing(run *result.Run) *result.Timing {
	named := make(map[result.Hash]*result.Test, len(s.tests))
	for _, test := range run.Tests {
		if s.tests[test.Key] > 0 {
			named[test.Key] = test
		}
	}
	whole := &tally{}
	for i := range s.lanes {
		whole.add(&s.lanes[i])
	}
	timing := &result.Timing{
		Wall: inSeconds(whole.end - whole.start), TestTime: inSeconds(whole.busy), Estimated: run.Estimated,
		Shards:       usages(s.lanes, whole, func(l *lane) string { return l.shard }),
		Machines:     usages(s.lanes, whole, func(l *lane) string { return l.machine }),
		SlowestFiles: slowest(s.files, func(file string) string { return file }),
		SlowestTests: slowest(s.tests, func(key result.Hash) string { return named[key].Title() }),
	}
	for _, machine := range timing.Machines {
		timing.MachineTime += machine.End - machine.Start
	}
	toMicroseconds(&timing.MachineTime)
	return timing
}

func slowest[K cmp.Ordered](busy map[K]int64, nameOf func(K) string) []result.Slow {
	type item struct {
		key  K
		busy int64
	}
	var items []item
	for key, microseconds := range busy {
		if microseconds > 0 {
			items = append(items, item{key, microseconds})
		}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Or(cmp.Compare(b.busy, a.busy), cmp.Compare(a.key, b.key)) })
	slow := make([]result.Slow, min(len(items), slowestCount))
	for i := range slow {
		slow[i] = result.Slow{Name: nameOf(items[i].key), Seconds: inSeconds(items[i].busy)}
	}
	slices.SortFunc(slow, func(a, b result.Slow) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), strings.Compare(a.Name, b.Name))
	})
	return slow
}

// ran says that the attempts occupied their worker.
func (l *lane) ran() bool {
	return !l.nested && (l.lasted || l.status == result.Passed.String() || l.status == result.Failed.String())
}

// tally is the sum of some lanes. Its times mean nothing until it has a worker.
type tally struct {
	attempts, failures         int
	start, end, busy, retrying int64
	workers                    map[[2]string]bool
}

func (t *tally) add(l *lane) {
	if t.attempts += l.attempts; l.status == result.Failed.String() {
		t.failures += l.attempts
	}
	if !l.ran() {
		return
	}
	if t.workers == nil {
		t.start, t.end, t.workers = l.start, l.end, map[[2]string]bool{}
	}
	t.start, t.end, t.workers[[2]string{l.machine, l.worker}] = min(t.start, l.start), max(t.end, l.end), true
	if t.busy += l.busy; l.retry {
		t.retrying += l.busy
	}
}

// usages adds up the lanes of each shard or machine.
func usages(lanes []lane, whole *tally, nameOf func(*lane) string) []result.Usage {
	sums := map[string]*tally{}
	for i := range lanes {
		name := nameOf(&lanes[i])
		if sums[name] == nil {
			sums[name] = &tally{start: whole.start, end: whole.start}
		}
		sums[name].add(&lanes[i])
	}
	all := make([]result.Usage, 0, len(sums))
	for name, sum := range sums {
		count := max(len(sum.workers), 1)
		busy := sum.busy / int64(count)
		all = append(all, result.Usage{
			Name: name, Workers: count, Attempts: sum.attempts, Failures: sum.failures,
			Start: inSeconds(sum.start - whole.start), End: inSeconds(sum.end - whole.start),
			Busy: inSeconds(busy), Retrying: inSeconds(sum.retrying / int64(count)),
			Idle: inSeconds(max(whole.end-whole.start-busy, 0)),
		})
	}
	slices.SortFunc(all, func(a, b result.Usage) int { return result.CompareNames(a.Name, b.Name) })
	return all
}

func inSeconds(microseconds int64) float64 { return float64(microseconds) / 1e6 }

func toMicroseconds(seconds *float64) { *seconds = math.Round(*seconds*1e6) / 1e6 }
