package chart

import (
	"html"
	"html/template"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Timeline is a waterfall: a band for each machine, with a row for each of its workers.
type Timeline struct {
	Span  float64 // seconds
	Bands []Band
}

// Band is one machine. Times are seconds from the start of the run.
type Band struct {
	Name  string  `json:"name"`
	Note  string  `json:"note"`
	Slow  bool    `json:"slow"` // it held the run up, so its note stands out
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	// Lanes names the workers to the page's script. Where they outnumber the rows, they share them in turn.
	Lanes []int   `json:"lanes"`
	Rows  [][]Bar `json:"-"`
}

// Bar is an attempt, or a stretch of attempts that are too short to draw apart.
type Bar struct {
	Start, End float64
	Mark       Mark
	Retry      bool
	Title      string // optional
	Link       string // optional
}

type placedBand struct {
	*Band
	Top      float64 `json:"top"` // of the first row, below the label
	RowCount int     `json:"rows"`
}

type layout struct {
	Bands     []placedBand `json:"bands"`
	RowHeight float64      `json:"rowHeight"`
	Height    float64      `json:"height"`
}

const axisHeight, labelHeight = 22, 28

func (t *Timeline) layout() layout {
	rows := 1
	for _, band := range t.Bands {
		rows += len(band.Rows)
	}
	l := layout{RowHeight: float64(min(max(640/rows, 4), 26))}
	for i := range t.Bands {
		band := placedBand{&t.Bands[i], l.Height + labelHeight, len(t.Bands[i].Rows)}
		l.Bands = append(l.Bands, band)
		l.Height = band.Top + l.RowHeight*float64(band.RowCount)
	}
	l.Height += 8
	return l
}

// SVG draws the chart.
func (t *Timeline) SVG() template.HTML {
	l := t.layout()
	var s canvas
	s.open("Timeline of each machine and worker", axisHeight+l.Height)
	for at, step := 0.0, Seconds.step(t.Span); at <= t.Span; at += step {
		s.printf(`<line class="rule" x1="%.2f%%" x2="%.2[1]f%%" y1="%d" y2="100%%" stroke="#d9dde5"/>`, 100*at/t.Span, axisHeight)
		s.tick(at/t.Span, 14, Seconds.format(at))
	}
	for _, band := range l.Bands {
		top := axisHeight + band.Top
		class := "axis"
		if band.Slow {
			class = "alert"
		}
		s.printf(`<text y="%.0f"><tspan font-weight="600">%s</tspan> <tspan class="%s" dx="6">%s</tspan></text>`,
			top-5, html.EscapeString(band.Name), class, html.EscapeString(band.Note))
		s.rect(Track, band.Start/t.Span, band.End/t.Span, top, l.RowHeight*float64(band.RowCount))
		for i, row := range band.Rows {
			for _, bar := range row {
				t.draw(&s, bar, top+float64(i)*l.RowHeight, l.RowHeight)
			}
		}
	}
	s.printf(`</svg>`)
	return s.markup()
}

func (t *Timeline) draw(s *canvas, bar Bar, top, height float64) {
	inset := height * 0.04
	if bar.Mark == Passed { // slimmer, so that trouble stands out by shape too
		inset = height * 0.2
	}
	shape := func() { s.rect(bar.Mark, bar.Start/t.Span, bar.End/t.Span, top+inset, height-2*inset) }
	if bar.Title == "" {
		shape()
		return
	}
	s.printf(`<g data-link="%s">`, html.EscapeString(bar.Link))
	s.titled(bar.Title, shape)
	if bar.Retry && height >= 12 && bar.End-bar.Start >= t.Span/80 {
		s.printf(`<text class="glyph" x="%.2f%%" y="%.0f" text-anchor="middle" fill="#fff" font-weight="700">↻</text>`, 50*(bar.Start+bar.End)/t.Span, top+height/2+4)
	}
	s.printf(`</g>`)
}

// Upgrade gives what the page's script needs to replace the SVG. The script bins the attempts anew
// at each zoom, so the series starts empty.
func (t *Timeline) Upgrade() any {
	l := t.layout()
	custom := charts.NewCustom()
	custom.SetGlobalOptions(
		charts.WithGridOpts(opts.Grid{Left: "2", Right: "2", Top: "62", Bottom: "0"}),
		charts.WithTooltipOpts(opts.Tooltip{Trigger: "item"}),
		charts.WithXAxisOpts(opts.XAxis{Type: "value", Position: "top", Min: 0, Max: t.Span}),
		charts.WithYAxisOpts(opts.YAxis{Type: "value", Show: opts.Bool(false), Inverse: opts.Bool(true), Min: 0, Max: l.Height}),
		charts.WithDataZoomOpts(opts.DataZoom{Type: "inside", FilterMode: "none"}, opts.DataZoom{Type: "slider", FilterMode: "none"}),
	)
	custom.AddSeries("attempts", nil)
	return map[string]any{"options": custom.JSON(), "span": t.Span, "layout": l}
}
