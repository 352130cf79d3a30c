package chart

import (
	"html/template"
	"math"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
)

// Columns is a chart of stacked columns.
type Columns struct {
	Title, Caption string
	Labels         []string // one for each column
	Series         []Series
	Unit           Unit
	// Most fixes the top of the scale. Without it the tallest column decides.
	Most float64
	// Continuous joins the columns, as slices of time, and lets the reader zoom.
	Continuous bool
}

// Series is one layer of the columns.
type Series struct {
	Name   string
	Mark   Mark
	Values []float64
}

// scale gives the top of the value axis and the distance between its ticks.
func (c *Columns) scale() (top, step float64) {
	top = c.Most
	for i := range c.Labels {
		sum := 0.0
		for _, series := range c.Series {
			sum += series.Values[i]
		}
		if c.Most == 0 {
			top = max(top, sum)
		}
	}
	step = c.Unit.step(top)
	return step * max(1, math.Ceil(top/step)), step
}

// SVG draws the chart.
func (c *Columns) SVG() template.HTML {
	const height, floor, ceiling, left = 220.0, 196.0, 18.0, 0.1
	top, step := c.scale()
	pixels := (floor - ceiling) / top
	var s canvas
	s.open(c.Title, height)
	for value := 0.0; value < top+step/2; value += step {
		y := floor - value*pixels
		s.printf(`<line class="rule" x2="100%%" y1="%.0f" y2="%.0[1]f" stroke="#d9dde5"/>`, y)
		s.tick(0, y-4, c.Unit.format(value))
	}
	width := (1 - left) / float64(len(c.Labels))
	margin, labelEvery := width*0.15, (len(c.Labels)+11)/12
	if c.Continuous {
		margin, labelEvery = 0, (len(c.Labels)+3)/4
	}
	for i, label := range c.Labels {
		from, y := left+float64(i)*width, floor
		for _, series := range c.Series {
			if value := series.Values[i]; value > 0 {
				y -= value * pixels
				s.titled(label+": "+series.Name+", "+c.Unit.format(value), func() {
					s.rect(series.Mark, from+margin, from+width-margin, y, value*pixels)
				})
			}
		}
		if i%labelEvery == 0 {
			s.tick(from+width/2, height-6, label)
		}
	}
	s.printf(`</svg>`)
	return s.markup()
}

// Upgrade gives what the page's script needs to replace the SVG.
func (c *Columns) Upgrade() any {
	top, step := c.scale()
	bar := charts.NewBar()
	bar.SetGlobalOptions(
		charts.WithGridOpts(opts.Grid{Left: "60", Right: "4", Top: "20", Bottom: "26"}),
		charts.WithTooltipOpts(opts.Tooltip{Trigger: "axis"}),
		charts.WithXAxisOpts(opts.XAxis{Type: "category"}),
		charts.WithYAxisOpts(opts.YAxis{Type: "value", Max: top, MinInterval: step, MaxInterval: step}),
	)
	gap := "0%"
	if c.Continuous {
		bar.SetGlobalOptions(charts.WithDataZoomOpts(opts.DataZoom{Type: "inside"}))
	} else {
		gap = "30%"
		bar.XAxisList[0].AxisLabel = &opts.AxisLabel{Interval: "0"}
	}
	bar.SetXAxis(c.Labels)
	marks := make([]Mark, len(c.Series))
	for i, series := range c.Series {
		marks[i] = series.Mark
		data := make([]opts.BarData, len(series.Values))
		for j, value := range series.Values {
			data[j].Value = math.Round(value*1000) / 1000
		}
		bar.AddSeries(series.Name, data, charts.WithBarChartOpts(opts.BarChart{Stack: "all", BarCategoryGap: gap}))
	}
	bar.Validate()
	return map[string]any{"options": bar.JSON(), "unit": c.Unit, "marks": marks}
}
