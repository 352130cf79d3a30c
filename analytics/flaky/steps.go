package flaky

import (
	"cmp"
	"slices"

	"github.com/repmerge/repmerge/result"
)

// Steps ranks the steps at which flakes failed. Call it after Assess.
func (h *History) Steps() []result.FlakyStep {
	steps, flakes := []result.FlakyStep{}, 0
	positions, lastTest := map[string]int{}, map[string]*Test{}
	for _, test := range h.Tests {
		for i := range test.Failures {
			failure := &test.Failures[i]
			if !failure.IsFlake() {
				continue
			}
			if flakes++; failure.Step == "" {
				continue
			}
			if lastTest[failure.Step] == nil {
				positions[failure.Step] = len(steps)
				steps = append(steps, result.FlakyStep{Title: failure.Step})
			}
			step := &steps[positions[failure.Step]]
			if lastTest[failure.Step] != test {
				lastTest[failure.Step] = test
				step.Tests++
			}
			step.Flakes++
			step.SavedSeconds += failure.savedByStepRetry()
		}
	}
	slices.SortFunc(steps, func(a, b result.FlakyStep) int { return cmp.Or(b.Flakes-a.Flakes, cmp.Compare(a.Title, b.Title)) })
	covered, saved := 0, 0.0
	for i := range steps {
		covered, saved = covered+steps[i].Flakes, saved+steps[i].SavedSeconds
		steps[i].Covered, steps[i].SavedSeconds = float64(covered)/float64(flakes), saved
	}
	return steps
}

// savedByStepRetry is the time before the failing step, which each retry of the whole test repeats.
// What comes after the step has to run once either way.
func (f *Failure) savedByStepRetry() float64 {
	return float64(max(f.Retries, 1)) * max(f.Seconds-f.StepSeconds, 0)
}
