package durations

import "math"

// A smoother predicts a series' next value as an exponentially weighted mean.
type smoother struct {
	weight float64 // of the newest value
	// tame holds each value within a factor of the median of the latest three. It then takes two runs
	// to change an estimate much, so one stall cannot.
	tame bool
}

// smoothers suit suites from steady but noisy to quickly changing. The first wins ties.
var smoothers = []smoother{{0.5, true}, {0.3, true}, {0.5, false}, {0.8, false}}

const (
	tameFactor = 2
	trials     = 5 // how many of the latest values each smoother is tried on
)

// bestSmoother picks the one that would have predicted this suite's latest runs best.
func bestSmoother(series [][]float64) (best smoother) {
	least := math.Inf(1)
	for _, candidate := range smoothers {
		var missed float64
		for _, values := range series {
			for i := max(len(values)-trials, 1); i < len(values); i++ {
				missed += math.Abs(candidate.next(values[:i]) - values[i])
			}
		}
		if missed < least*0.999 { // rounding must not decide
			best, least = candidate, missed
		}
	}
	return best
}

// next takes the values oldest first, and gives 0 for none.
func (s smoother) next(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	low, high := 0.0, math.Inf(1)
	if n := len(values); s.tame && n >= 3 {
		a, b, c := values[n-3], values[n-2], values[n-1]
		median := max(min(a, b), min(max(a, b), c))
		low, high = median/tameFactor, median*tameFactor
	}
	var sum, weights float64
	for _, value := range values {
		sum = sum*(1-s.weight) + min(max(value, low), high)
		weights = weights*(1-s.weight) + 1
	}
	return sum / weights
}
