// Package chart holds the report's charts. Each has two renderers: static SVG, which needs neither
// scripts nor styles, and go-echarts options, with which the page's script makes it interactive.
package chart

import (
	"fmt"
	"html"
	"html/template"
	"strconv"
)

// Mark is what a shape stands for. The page's styles and script know marks by these names.
type Mark string

// The marks.
const (
	Passed     Mark = "passed"
	Retry      Mark = "retry"
	Failed     Mark = "failed"
	Incomplete Mark = "incomplete"
	Skipped    Mark = "skipped"
	Excused    Mark = "quarantined"
	Plain      Mark = "plain"
	Accent     Mark = "accent"
	Track      Mark = "track"
)

// fill is the paint that applies where styles are blocked. Patterns come from [Patterns].
func (m Mark) fill() string {
	switch m {
	case Passed:
		return "#35995f"
	case Retry, Failed, Incomplete:
		return "url(#pattern-" + string(m) + ")"
	case Excused:
		return "#8b6fd6"
	case Accent:
		return "#3563e9"
	case Track:
		return "#eceef2"
	}
	return "#a3adbd"
}

// Patterns defines the hatchings that tell marks apart without colour. A page needs it once.
func Patterns() template.HTML {
	var s canvas
	s.printf(`<svg class="patterns" width="0" height="0" aria-hidden="true"><defs>`)
	for _, p := range []struct {
		mark         Mark
		colour, path string
	}{
		{Failed, "#d92d3a", "M-1 7L7-1M-1 1L1-1M5 7L7 5"},
		{Retry, "#e09b13", "M2 3h2"},
		{Incomplete, "#c2611b", "M0 3h6"},
	} {
		s.printf(`<pattern id="pattern-%s" width="6" height="6" patternUnits="userSpaceOnUse">`+
			`<rect class="ink-%[1]s" width="6" height="6" fill="%s"/>`+
			`<path d="%s" stroke="#fff" stroke-opacity=".35" stroke-width="1.4"/></pattern>`, p.mark, p.colour, p.path)
	}
	s.printf(`</defs></svg>`)
	return s.markup()
}

// Swatch draws a mark for a legend.
func Swatch(mark Mark) template.HTML {
	var s canvas
	s.printf(`<svg class="swatch" width="14" height="14" aria-hidden="true">`)
	s.rect(mark, 0, 1, 0, 14)
	s.printf(`</svg>`)
	return s.markup()
}

// Segment is a part of a [Strip], placed by shares of its width.
type Segment struct {
	Mark     Mark
	From, To float64
}

// Strip draws one decorative bar. The figures that it stands for belong beside it.
func Strip(segments ...Segment) template.HTML {
	var s canvas
	s.printf(`<svg class="strip" width="100%%" height="10" aria-hidden="true">`)
	s.rect(Track, 0, 1, 0, 10)
	for _, segment := range segments {
		if segment.To > segment.From {
			s.rect(segment.Mark, segment.From, segment.To, 0, 10)
		}
	}
	s.printf(`</svg>`)
	return s.markup()
}

// Share is an amount of one mark.
type Share struct {
	Mark   Mark
	Amount float64
}

// Stack draws shares end to end, in a strip that stands for total.
func Stack(total float64, shares ...Share) template.HTML {
	var segments []Segment
	at := 0.0
	for _, share := range shares {
		if total > 0 {
			segments = append(segments, Segment{share.Mark, at, at + share.Amount/total})
			at += share.Amount / total
		}
	}
	return Strip(segments...)
}

// canvas collects SVG. Horizontal positions are shares of the width and vertical ones are pixels,
// so a chart fits any screen while its text keeps its size.
type canvas []byte

func (s *canvas) markup() template.HTML { return template.HTML(*s) }

func (s *canvas) printf(format string, args ...any) { *s = fmt.Appendf(*s, format, args...) }

func (s *canvas) open(label string, height float64) {
	s.printf(`<svg class="static" width="100%%" height="%.0f" role="img" aria-label="%s" font-size="12">`, height, html.EscapeString(label))
}

// thinnest keeps an instant visible.
const thinnest = 0.0015

func (s *canvas) rect(mark Mark, from, to, top, height float64) {
	*s = append(append(append(*s, `<rect class="mark-`...), mark...), `" fill="`...)
	*s = append(*s, mark.fill()...)
	s.number(`" x="`, 100*min(from, 1-thinnest))
	s.number(`%" width="`, 100*max(to-from, thinnest))
	s.number(`%" y="`, top)
	s.number(`" height="`, height)
	*s = append(*s, `"/>`...)
}

func (s *canvas) number(before string, value float64) {
	*s = strconv.AppendFloat(append(*s, before...), float64(int64(value*100))/100, 'f', -1, 64)
}

// titled gives the shapes that draw adds a tooltip.
func (s *canvas) titled(title string, draw func()) {
	s.printf(`<g><title>%s</title>`, html.EscapeString(title))
	draw()
	*s = append(*s, `</g>`...)
}

// tick labels a position, keeping the text inside the chart.
func (s *canvas) tick(at, baseline float64, label string) {
	anchor := "middle"
	if at < 0.01 {
		anchor = "start"
	} else if at > 0.97 {
		anchor = "end"
	}
	s.printf(`<text class="axis" x="%.2f%%" y="%.0f" text-anchor="%s">%s</text>`, 100*at, baseline, anchor, html.EscapeString(label))
}
