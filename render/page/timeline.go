package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/page/chart"
	"github.com/repmerge/repmerge/result"
)

const (
	mostMachines = 200  // that the page lists and draws
	mostRows     = 1024 // in the timeline; further workers share rows
	mostBars     = 1500 // that the static timeline draws one by one
	mostCells    = 24000
)

// marksByWeight is the order in which marks win a cell that several attempts touch.
var marksByWeight = []chart.Mark{"", chart.Passed, chart.Retry, chart.Incomplete, chart.Failed}

func (p placed) weight() uint8 {
	switch {
	case p.Status == result.Failed:
		return 4
	case p.Status == result.Incomplete:
		return 3
	case p.retry:
		return 2
	}
	return 1
}

// shownMachines keeps those that finished last, where there are too many to show.
func (s *survey) shownMachines() []*machine {
	if len(s.machines) <= mostMachines {
		return s.machines
	}
	latest := slices.Clone(s.machines)
	slices.SortStableFunc(latest, func(a, b *machine) int { return cmp.Compare(b.end, a.end) })
	return latest[:mostMachines]
}

// timeline is nil for a run without durations.
func (s *survey) timeline() *chart.Timeline {
	if s.span() == 0 || !slices.ContainsFunc(s.pieces, func(p piece) bool { return p.duration > 0 }) {
		return nil
	}
	t := &chart.Timeline{Span: s.span()}
	shown := s.shownMachines()
	rowOf := make([]*[]chart.Bar, len(s.lanes))
	rows := 0
	for _, m := range shown {
		band := chart.Band{
			Name: label(m.name), Note: s.note(m), Start: s.since(m.start), End: s.since(m.end), Lanes: m.lanes,
			Slow: s.startedLate(m) || s.finishedLast(m),
			Rows: make([][]chart.Bar, min(len(m.lanes), mostRows/len(shown))),
		}
		for i, lane := range m.lanes {
			rowOf[lane] = &band.Rows[i%len(band.Rows)]
		}
		rows += len(band.Rows)
		t.Bands = append(t.Bands, band)
	}
	if len(s.laneOf) <= mostBars {
		s.drawEach(rowOf)
	} else {
		s.drawBinned(rowOf, min(max(mostCells/rows, 40), 600))
	}
	return t
}

// note says what is remarkable about a machine's time.
func (s *survey) note(m *machine) string {
	notes := []string{text.Count(m.tests, "test") + " in " + text.Seconds(m.end.Sub(m.start).Seconds())}
	if s.startedLate(m) {
		notes = append(notes, "started "+text.Seconds(s.since(m.start))+" late")
	}
	if s.finishedLast(m) {
		notes = append(notes, "finished last")
	}
	return strings.Join(notes, " · ")
}

func (s *survey) finishedLast(m *machine) bool { return m.end == s.end && len(s.machines) > 1 }

func (s *survey) startedLate(m *machine) bool { return s.since(m.start) >= max(1, s.span()/10) }

func (s *survey) drawEach(rowOf []*[]chart.Bar) {
	for a := range s.attempts() {
		if row := rowOf[a.lane]; row != nil {
			*row = append(*row, chart.Bar{
				Start: s.since(a.Start), End: s.since(a.End()), Mark: marksByWeight[a.weight()], Retry: a.retry, Link: link(a.test),
				Title: fmt.Sprintf("%s: %s in %s", label(a.test.Title()), a.Status, text.Seconds(a.Duration.Seconds())),
			})
		}
	}
}

// drawBinned paints each row as cells, which needs no sorting, and joins equal neighbours.
func (s *survey) drawBinned(rowOf []*[]chart.Bar, width int) {
	cellsOfRow, cellsOfLane := map[*[]chart.Bar][]uint8{}, make([][]uint8, len(rowOf))
	for lane, row := range rowOf {
		if row != nil && cellsOfRow[row] == nil {
			cellsOfRow[row] = make([]uint8, width)
		}
		cellsOfLane[lane] = cellsOfRow[row]
	}
	perSecond := float64(width) / s.span()
	for a := range s.attempts() {
		cells, weight := cellsOfLane[a.lane], a.weight()
		last := min(int(s.since(a.End())*perSecond), len(cells)-1)
		for i := min(int(s.since(a.Start)*perSecond), width-1); i <= last; i++ {
			cells[i] = max(cells[i], weight)
		}
	}
	for row, cells := range cellsOfRow {
		for from, to := 0, 0; from < width; from = to {
			for to < width && cells[to] == cells[from] {
				to++
			}
			if cells[from] != 0 {
				*row = append(*row, chart.Bar{Start: float64(from) / perSecond, End: float64(to) / perSecond, Mark: marksByWeight[cells[from]]})
			}
		}
	}
}

// utilization charts the share of workers that were busy over time.
func (s *survey) utilization() *chart.Columns {
	const columns = 60
	width := s.span() / columns
	first, retries := make([]float64, columns), make([]float64, columns)
	percent := 100 / (width * float64(len(s.lanes)))
	for a := range s.attempts() {
		values, from, to := first, s.since(a.Start), s.since(a.End())
		if a.retry {
			values = retries
		}
		for i := int(from / width); i < columns && float64(i)*width < to; i++ {
			values[i] += percent * (min(to, float64(i+1)*width) - max(from, float64(i)*width))
		}
	}
	c := &chart.Columns{
		Title: "Utilization over time", Unit: chart.Percent, Most: 100, Continuous: true,
		Caption: "How busy the run's " + text.Count(len(s.lanes), "worker") + " were.",
		Series:  []chart.Series{{Name: "Busy", Mark: chart.Passed, Values: first}, {Name: "Retrying", Mark: chart.Retry, Values: retries}},
	}
	for i := range columns {
		c.Labels = append(c.Labels, text.Seconds(float64(i)*width))
	}
	return c
}
