// Package durations estimates how long each file, class or test will take in the next run.
package durations

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/schedule"
	"github.com/repmerge/repmerge/store"
)

const (
	// Window is how many runs are read. Older ones would carry no weight.
	Window = 20
	// retention is how many whole runs may lack an item before it counts as deleted.
	retention = 10
)

// Evidence is the times that the latest runs hold.
type Evidence struct {
	runs    []store.Run
	units   []unit
	samples []sample
}

// Read takes the latest runs of data, and of those one variant, or all if it is empty. The evidence
// is for estimates by test if perTest is set, and else by file or class.
func Read(ctx context.Context, data *analytics.Data, perTest bool, variant string) (e *Evidence, err error) {
	runs := data.Runs()
	e = &Evidence{runs: runs[max(len(runs)-Window, 0):]}
	if e.units, e.samples, err = query(ctx, data.Only(e.runs), perTest); err != nil {
		return nil, err
	}
	e.units, err = ofVariant(e.units, variant)
	return e, err
}

// Result is the estimates, and what they leave out.
type Result struct {
	schedule.Durations
	Tests   int // all that were seen
	Unkeyed int // tests that gave no key
}

// series is one variant of an item.
type series struct {
	name, variant    string
	passes, failures int
	samples          []sample // by run, oldest first; tests is 0 where the run lacks the item
}

// Estimate adds up each item's variants. key names the item that a test belongs to, or gives "" if
// it cannot tell.
func (e *Evidence) Estimate(by schedule.By, key func(*result.Test) string) *Result {
	runs := e.runs
	found := &Result{Durations: schedule.Durations{By: by, Runs: len(runs)}}
	all := found.gather(e.units, e.samples, key)

	oldest := oldestRetained(runs)
	all = slices.DeleteFunc(all, func(s *series) bool {
		return !slices.ContainsFunc(s.samples[oldest:], func(s sample) bool { return s.tests > 0 })
	})
	times := make([][]float64, len(all))
	for i, s := range all {
		times[i] = wholeTimes(s.samples, runs)
	}
	smoother := bestSmoother(times)
	for start, end := 0, 0; start < len(all); start = end {
		estimate := schedule.Estimate{Item: schedule.Item{Name: all[start].name}}
		var seconds float64
		var passes, failures int
		for ; end < len(all) && all[end].name == estimate.Name; end++ {
			seconds += smoother.next(times[end])
			estimate.Runs = max(estimate.Runs, len(times[end]))
			passes, failures = passes+all[end].passes, failures+all[end].failures
		}
		if estimate.Runs > 0 {
			seconds = min(max(seconds, 0.001), schedule.MaxDuration.Seconds())
			estimate.Duration = time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
			estimate.PassRate = float64(passes) / float64(passes+failures)
			found.Items = append(found.Items, estimate)
		}
	}
	return found
}

func ofVariant(units []unit, variant string) ([]unit, error) {
	if variant == "" || len(units) == 0 {
		return units, nil
	}
	others := map[string]bool{}
	units = slices.DeleteFunc(units, func(u unit) bool {
		others[u.test.Variant] = true
		return !u.test.InVariant(variant)
	})
	if len(units) == 0 {
		return nil, fmt.Errorf("no test has the variant %q; the variants are %q", variant, slices.Sorted(maps.Keys(others)))
	}
	return units, nil
}

// gather adds up the units of each item, run by run, and sorts the series by name.
func (r *Result) gather(units []unit, samples []sample, key func(*result.Test) string) []*series {
	byName, byUnit := map[[2]string]*series{}, make(map[int64]*series, len(units))
	for i := range units {
		u := &units[i]
		r.Tests += u.tests
		name := [2]string{key(&u.test), u.test.Variant}
		if name[0] == "" {
			r.Unkeyed += u.tests
			continue
		}
		s := byName[name]
		if s == nil {
			s = &series{name: name[0], variant: name[1], samples: make([]sample, r.Runs)}
			byName[name] = s
		}
		byUnit[u.id], s.passes, s.failures = s, s.passes+u.passes, s.failures+u.failures
	}
	for _, part := range samples {
		if s := byUnit[part.unit]; s != nil {
			sum := &s.samples[part.position-1]
			sum.tests, sum.seconds, sum.measured = sum.tests+part.tests, sum.seconds+part.seconds, sum.measured || part.measured
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *series) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.variant, b.variant))
	})
}

// oldestRetained does not count runs with problems, which may lack an item that still exists.
func oldestRetained(runs []store.Run) int {
	oldest := len(runs)
	for whole := 0; oldest > 0 && whole < retention; {
		if oldest--; len(runs[oldest].Problems) == 0 {
			whole++
		}
	}
	return oldest
}

// wholeTimes gives an item's times, oldest first, from the runs that held all of it. A run that
// stopped early or ran a selection shows as a dip in the number of tests. At the end of the series
// a dip may instead be deleted tests: it is believed if it is small and the run passed, or once it
// has lasted for three runs.
func wholeTimes(samples []sample, runs []store.Run) (times []float64) {
	present := make([]sample, 0, Window)
	for i, s := range samples {
		if s.position = i; s.tests > 0 {
			present = append(present, s)
		}
	}
	most := func(from, to int) (tests int) {
		for _, s := range present[max(from, 0):min(to, len(present))] {
			tests = max(tests, s.tests)
		}
		return tests
	}
	for i, s := range present {
		before := most(i-2, i)
		doubtful := i+2 >= len(present) && (runs[s.position].Verdict != result.VerdictPass || 2*s.tests <= before)
		if dip := s.tests < before && (doubtful || s.tests < most(i+1, i+3)); s.measured && !dip {
			times = append(times, s.seconds)
		}
	}
	return times
}
