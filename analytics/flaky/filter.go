package flaky

import "math"

// A test is taken to be in one of these states at each run: stable, which still allows a freak
// failure, or flaky at one of a ladder of rates.
var rates = [...]float64{0.0005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.5, 0.8}

const (
	flakyAtFirst = 0.05
	// The chances, at each run, that a stable test starts to flake and that a flaky one is fixed.
	onset   = 0.0005
	healing = 0.003
)

// belief holds a weight for each of the rates.
type belief [len(rates)]float64

func (b *belief) normalise() {
	total := 0.0
	for _, weight := range b {
		total += weight
	}
	for i := range b {
		b[i] /= total
	}
}

// drift lets one run's worth of change happen. Run backwards, it gives each state the weight of
// the states that it can lead to.
func (b *belief) drift(backwards bool) {
	const rungs = float64(len(rates) - 1)
	stable, flaky := b[0], 0.0
	for _, weight := range b[1:] {
		flaky += weight
	}
	toStable, toRung := healing*flaky, onset*stable/rungs
	if backwards {
		toStable, toRung = onset*flaky/rungs, healing*stable
	}
	b[0] = (1-onset)*stable + toStable
	for i := 1; i < len(b); i++ {
		b[i] = (1-healing)*b[i] + toRung
	}
}

// observe weighs each state by the chance that it gives to a trial. A streak counts where it starts.
func (b *belief) observe(trial *trial, starting *streak) {
	flakes, passes := trial.count(proven), trial.executions-len(trial.failures)
	switch {
	case starting != nil:
		for i, rate := range rates {
			b[i] *= starting.fault + starting.asFlakes(rate)
		}
	case flakes == 0 && passes == 1: // nearly every trial
		for i := range b {
			b[i] *= 1 - rates[i]
		}
		if b[0] > 1e-100 { // still far from rounding to zero
			return
		}
	default: // in logarithms, which thousands of repetitions cannot round to zero
		var logs belief
		best := math.Inf(-1)
		for i, rate := range rates {
			logs[i] = float64(flakes)*math.Log(rate) + float64(passes)*math.Log1p(-rate)
			best = max(best, logs[i])
		}
		for i := range b {
			b[i] *= math.Exp(logs[i] - best)
		}
	}
	b.normalise()
}

// filter follows the test's state through its trials. It judges each streak as flakes or as
// a fault, by what the trials on both sides say, and returns the chance that the test is flaky now.
func (l *timeline) filter(streaks []*streak) float64 {
	starting := make([]*streak, len(l.trials))
	for i, next := 0, 0; next < len(streaks); i++ {
		if streaks[next].trials[0] == &l.trials[i] {
			starting[i] = streaks[next]
			next++
		}
	}
	forward := belief{1 - flakyAtFirst}
	for i := 1; i < len(forward); i++ {
		forward[i] = flakyAtFirst / float64(len(rates)-1)
	}
	before := map[*streak]belief{}
	for i := range l.trials {
		forward.drift(false)
		if starting[i] != nil {
			before[starting[i]] = forward
		}
		forward.observe(&l.trials[i], starting[i])
	}

	var backward belief
	for i := range backward {
		backward[i] = 1
	}
	for i := len(l.trials) - 1; len(before) > 0; i-- {
		if streak := starting[i]; streak != nil {
			streak.flakes = streak.likelierFlakes(before[streak], backward)
			delete(before, streak)
		}
		backward.observe(&l.trials[i], starting[i])
		backward.drift(true)
	}
	forward.normalise()
	return 1 - forward[0]
}

func (s *streak) likelierFlakes(before, after belief) bool {
	asFlakes, asFault := 0.0, 0.0
	for i, rate := range rates {
		asFlakes += before[i] * after[i] * s.asFlakes(rate)
		asFault += before[i] * after[i] * s.fault
	}
	return asFlakes > asFault
}
