package flaky

import (
	"math"
	"slices"

	"github.com/repmerge/repmerge/result"
)

const (
	// The chances, at each run, that a change to the code breaks a given test. They need only be of
	// the right order, since they are set against a flake rate to the power of a streak's length.
	breaksOnDefault = 0.002
	breaksOnBranch  = 0.002
	// staysBroken is the chance that the next run has no fix yet.
	staysBroken = 0.7
	// A fault that has lasted so many runs may last any number more.
	neglectedAfter = 10
	// familiarOdds favour a flake when a lone failure repeats one from another occasion.
	familiarOdds = 10.0
)

// streak is consecutive unproven failures with one signature, on one branch and any that inherit
// from it. Either each of them is a flake, or all are one fault in the code.
type streak struct {
	trials    []*trial
	failures  int
	signature result.Hash
	// fault is the chance of the streak if the code was broken.
	fault float64
	// flakes says that the streak is likelier to be flakes.
	flakes bool
	// persistence is the chance that flakes would also have failed all the retries that these did.
	persistence float64
}

// asFlakes is the chance of the streak if the test flakes at this rate.
func (s *streak) asFlakes(rate float64) float64 {
	return math.Pow(rate, float64(s.failures)) * s.persistence
}

// streaks groups the unproven failures, in order of their start.
func (l *timeline) streaks() (streaks []*streak) {
	open := map[string]*streak{}
	var upstream *streak // the one that is open on the default branch
	for i := range l.trials {
		trial, run := &l.trials[i], &l.runs[l.trials[i].run]
		if trial.passed() {
			if run.Default {
				upstream = nil
			}
			delete(open, run.Branch)
		}
		if trial.count(unproven) == 0 {
			continue
		}
		current, signature := open[run.Branch], trial.failures[0].Signature
		switch {
		case current != nil && current.signature == signature:
		case !run.Default && upstream != nil && upstream.signature == signature:
			current = upstream
		default:
			current = &streak{signature: signature}
			streaks = append(streaks, current)
		}
		if run.Default {
			upstream = current
		}
		open[run.Branch] = current
		current.trials = append(current.trials, trial)
		current.failures += trial.count(unproven)
	}
	l.weigh(streaks)
	return streaks
}

func (l *timeline) weigh(streaks []*streak) {
	occasions := map[result.Hash]int{}
	var retried share // of proven flakes
	for i := range l.trials {
		for _, failure := range l.trials[i].failures {
			if failure.kind == proven {
				occasions[failure.Signature]++
				retried = retried.plus(share{failure.FailedRetries, failure.Retries})
			}
		}
	}
	for _, streak := range streaks {
		occasions[streak.signature]++
	}
	for _, streak := range streaks {
		streak.fault = breaksOnBranch
		if l.runs[streak.trials[0].run].Default {
			streak.fault = breaksOnDefault
		}
		streak.fault *= math.Pow(staysBroken, float64(min(len(streak.trials)-1, neglectedAfter)))
		if len(streak.trials) == 1 && occasions[streak.signature] > 1 {
			streak.fault /= familiarOdds
		}
		streak.persistence = 1
		seen := retried
		for _, trial := range streak.trials {
			for _, failure := range trial.failures {
				for range failure.FailedRetries {
					streak.persistence *= seen.next()
					seen = seen.plus(share{1, 1})
				}
			}
		}
	}
}

// corroborated reports whether there is more to go on than odds: a proven flake, or else two streaks
// of likely ones. If the test runs on the default branch one must be there, since a test that fails
// only on other branches is catching their mistakes.
func (l *timeline) corroborated(streaks []*streak) bool {
	if l.count(proven) > 0 {
		return true
	}
	runsOnDefault := slices.ContainsFunc(l.trials, func(t trial) bool { return l.runs[t.run].Default })
	count, onDefault := 0, false
	for _, streak := range streaks {
		if streak.flakes {
			count++
			onDefault = onDefault || l.runs[streak.trials[0].run].Default
		}
	}
	return count >= 2 && onDefault == runsOnDefault
}

func (s *streak) settle(asFlakes bool) {
	for _, trial := range s.trials {
		if asFlakes {
			trial.settle(likely)
		} else {
			trial.settle(breakage)
		}
	}
}
