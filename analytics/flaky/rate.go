package flaky

import "math"

// lowestRate is the least flake rate that is worth a quarantine.
const lowestRate = 0.02

// Healed reports whether a test that flaked at this rate would pass so many runs in a row less than
// one time in twenty. That takes 29 runs at 10%, and never more than 149.
func Healed(rate float64, cleanRuns int) bool {
	return math.Pow(1-max(rate, lowestRate), float64(cleanRuns)) < 0.05
}
