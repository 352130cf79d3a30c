package flaky

import (
	"math"

	"github.com/repmerge/repmerge/result"
)

const (
	// lowestRate is the least flake rate that a quarantine waits out.
	lowestRate     = 0.02
	leastCleanRuns = 10
	// changeGain is the gain in log-likelihood at which two rates fit a test better than one.
	changeGain = 7.0
)

// Healed reports whether a test that flaked at this rate would pass so many runs in a row less than
// one time in twenty. That takes 29 runs at 10%, and from 10 to 149 at any rate.
func Healed(rate float64, cleanRuns int) bool {
	return cleanRuns >= leastCleanRuns && math.Pow(1-max(rate, lowestRate), float64(cleanRuns)) < 0.05
}

// share is so many failures in so many runs.
type share struct{ failures, runs int }

func shareOf(trials []trial) (s share) {
	for i := range trials {
		if trial := &trials[i]; len(trial.failures) == 0 {
			s.runs += trial.executions
		} else {
			s = s.plus(share{trial.flakes(), trial.counted()})
		}
	}
	return s
}

func (s share) plus(other share) share {
	return share{s.failures + other.failures, s.runs + other.runs}
}
func (s share) minus(other share) share {
	return share{s.failures - other.failures, s.runs - other.runs}
}
func (s share) rate() float64 { return float64(s.failures) / float64(max(s.runs, 1)) }

// next is the chance that one more fails, by Laplace's rule of succession.
func (s share) next() float64 { return float64(s.failures+1) / float64(s.runs+2) }

func (s share) logLikelihood() float64 {
	if s.failures == 0 || s.failures == s.runs {
		return 0
	}
	return float64(s.failures)*math.Log(s.rate()) + float64(s.runs-s.failures)*math.Log1p(-s.rate())
}

// interval is Wilson's, at 95%.
func (s share) interval() (low, high float64) {
	if s.runs == 0 {
		return 0, 1
	}
	const z = 1.96
	n, rate := float64(s.runs), s.rate()
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return max(0, min(rate, (centre-spread)/(1+z*z/n))), min(1, max(rate, (centre+spread)/(1+z*z/n)))
}

// sinceLastChange drops the trials from before the flake rate last changed, and says which way it went.
func sinceLastChange(trials []trial) ([]trial, result.Trend) {
	trend := result.Steady
	for {
		whole := shareOf(trials)
		var older share
		cut, best, direction := 0, whole.logLikelihood()+changeGain, trend
		for i := 1; i < len(trials) && whole.failures > 0; i++ {
			older = older.plus(shareOf(trials[i-1 : i]))
			if len(trials[i-1].failures)+len(trials[i].failures) == 0 { // the best cut is never between two passes
				continue
			}
			newer := whole.minus(older)
			if fit := older.logLikelihood() + newer.logLikelihood(); fit > best {
				cut, best, direction = i, fit, result.Falling
				if newer.rate() > older.rate() {
					direction = result.Rising
				}
			}
		}
		if cut == 0 {
			return trials, trend
		}
		trials, trend = trials[cut:], direction
	}
}
