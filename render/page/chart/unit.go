package chart

import (
	"math"

	"github.com/repmerge/repmerge/internal/text"
)

// Unit says what an axis measures.
type Unit string

// The units.
const (
	Seconds Unit = "seconds"
	Percent Unit = "percent"
	Count   Unit = "count"
)

func (u Unit) format(value float64) string {
	switch {
	case u == Percent:
		return text.Percent(value / 100)
	case u == Seconds && value > 0:
		return text.Seconds(value)
	}
	return text.Number(int(math.Round(value)))
}

// step gives a round distance between about four ticks from zero to most.
func (u Unit) step(most float64) float64 {
	rough := max(most/4, 0.001)
	if u == Seconds && rough > 10 {
		for _, step := range []float64{15, 30, 60, 120, 300, 600, 900, 1800} {
			if step >= rough {
				return step
			}
		}
		return 3600 * Count.step(most/3600)
	}
	if u == Count {
		rough = max(rough, 1)
	}
	magnitude := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 2.5, 5} {
		if factor*magnitude >= rough && (factor != 2.5 || magnitude >= 10) {
			return factor * magnitude
		}
	}
	return 10 * magnitude
}
