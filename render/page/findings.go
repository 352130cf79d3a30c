package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/page/chart"
	"github.com/repmerge/repmerge/schedule"
)

// finding is one reason for the run's length, in words.
type finding struct{ Lead, Detail string }

// balance compares the run with what the scheduler makes of the same work.
type balance struct {
	*survey
	work *schedule.Workload
}

func newBalance(s *survey) balance {
	items := make([]schedule.Item, len(s.pieces))
	for i, p := range s.pieces {
		items[i] = schedule.Item{Name: cmp.Or(p.test.Group(), p.test.Name), Duration: p.duration}
	}
	return balance{s, schedule.NewWorkload(items, schedule.Overhead{})}
}

// on gives the best wall time for a number of machines that have this run's mean number of workers.
func (b balance) on(machines int) time.Duration {
	return b.work.On(max(1, machines*len(b.lanes)/len(b.machines))).Wall
}

// saving says what a better split would have brought.
func (b balance) saving() finding {
	best := b.on(len(b.machines)).Seconds()
	switch saved := b.span() - best; {
	case len(b.lanes) == 1:
		return finding{"One worker ran everything.", "Its tests took " + text.Seconds(best) + "; on two machines they would take " + text.Seconds(b.on(2).Seconds()) + "."}
	case saved < max(b.span()/50, 0.001):
		return finding{"Perfect balance would have saved next to nothing.", "Only more machines or shorter files make this run faster."}
	default:
		return finding{
			"Perfect balance would have saved " + text.Seconds(saved) + ".",
			fmt.Sprintf("Spread evenly over the same %s, with no gaps, this work takes %s instead of %s.",
				text.Count(len(b.lanes), "worker"), text.Seconds(best), text.Seconds(b.span())),
		}
	}
}

// standstill gives the seconds in which the utilization chart shows no work at all.
func (b balance) standstill(utilization *chart.Columns) (seconds float64) {
	for i := range utilization.Labels {
		if !slices.ContainsFunc(utilization.Series, func(s chart.Series) bool { return s.Values[i] > 0 }) {
			seconds += b.span() / float64(len(utilization.Labels))
		}
	}
	return seconds
}

func (b balance) findings(utilization *chart.Columns) []finding {
	var found []finding
	if idle := b.standstill(utilization); idle >= b.span()/4 {
		found = append(found, finding{
			"No test ran for about " + text.Seconds(idle) + ".",
			"That time went to set-up or to waiting, as for a re-run, or else the machines' clocks differ.",
		})
	}
	longest := b.work.Longest()
	found = append(found, b.saving(), finding{
		label(longest.Name) + " bounds the run.",
		"It held one worker for " + text.Seconds(longest.Duration.Seconds()) + ", so no number of machines finishes sooner.",
	})
	if len(b.machines) == 1 {
		return found
	}
	byEnd := func(x, y *machine) int { return cmp.Compare(x.end, y.end) }
	first, last := slices.MinFunc(b.machines, byEnd), slices.MaxFunc(b.machines, byEnd)
	if lead := last.end.Sub(first.end).Seconds(); lead >= b.span()/20 {
		found = append(found, finding{label(last.name) + " finished last.", label(first.name) + " was done " + text.Seconds(lead) + " earlier."})
	}
	if late := slices.MaxFunc(b.machines, func(x, y *machine) int { return cmp.Compare(x.start, y.start) }); b.startedLate(late) {
		found = append(found, finding{label(late.name) + " started late.", "Its first test began " + text.Seconds(b.since(late.start)) + " into the run."})
	}
	return found
}

// whatIf charts the run time against the number of machines.
func (b balance) whatIf() *chart.Columns {
	now := len(b.machines)
	counts := []int{now}
	for _, factor := range []float64{0.25, 0.5, 0.75, 1.25, 1.5, 2, 3, 4} {
		counts = append(counts, int(math.Ceil(factor*float64(now))))
	}
	slices.Sort(counts)
	counts = slices.Compact(counts)
	others, same := make([]float64, len(counts)), make([]float64, len(counts))
	c := &chart.Columns{
		Title: "Run time by number of machines", Unit: chart.Seconds,
		Caption: "With perfect balance and no start-up time. This run took " + text.Seconds(b.span()) + " on " + text.Count(now, "machine") + ".",
		Series:  []chart.Series{{Name: "As in this run: " + text.Number(now), Mark: chart.Accent, Values: same}, {Name: "Fewer or more", Mark: chart.Plain, Values: others}},
	}
	for i, count := range counts {
		values := others
		if count == now {
			values = same
		}
		c.Labels, values[i] = append(c.Labels, strconv.Itoa(count)), b.on(count).Seconds()
	}
	return c
}

// hotSpot names a machine on which failures gather, or is nil. They must span files, since one
// broken file also fails on one machine only.
func (s *survey) hotSpot() *finding {
	if len(s.machines) < 2 {
		return nil
	}
	failing, tests := 0, 0
	for _, m := range s.machines {
		failing, tests = failing+len(m.failing), tests+m.tests
	}
	worst := slices.MaxFunc(s.machines, func(a, b *machine) int { return cmp.Compare(len(a.failing), len(b.failing)) })
	files := map[string]bool{}
	for _, test := range worst.failing {
		files[test.Group()] = true
	}
	here, share := float64(len(worst.failing)), float64(worst.tests)/float64(max(tests, 1))
	expected := share * float64(failing)
	if len(files) < 3 || here < float64(failing)/2 || here-expected <= 3*math.Sqrt(expected*(1-share)) {
		return nil
	}
	return &finding{
		"Failures gather on " + label(worst.name) + ".",
		fmt.Sprintf("It ran %.0f%% of the tests, yet %s of the %s that failed an attempt, across %s. Check that machine first.",
			100*share, text.Number(len(worst.failing)), text.Number(failing), text.Count(len(files), "file")),
	}
}
