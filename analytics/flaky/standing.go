package flaky

import (
	"slices"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

// Standing says what a test's record makes of its failure, or flake, in a later run. broken reports
// whether the test is broken once that run is counted too.
func (t *Test) Standing(record *result.Flakiness, now *result.Test, onDefault bool) (past *result.Past, broken bool) {
	past = &result.Past{Recent: record.Recent, Why: record.Why}
	if len(t.Failures) == 0 {
		past.Recent = slices.Repeat([]result.Status{result.Passed}, min(record.Runs, recentRuns))
	}
	known := record.Status == result.ConditionFlaky
	if now.Outcome == result.Flaky {
		if known {
			past.Standing = result.KnownFlake
		}
		return past, false
	}

	signature := now.Decisive().Failure.Signature
	broken = t.failing >= brokenAfter || onDefault && t.failing+1 >= brokenAfter
	switch sameWay := t.failing > 0 && t.failingAs.Signature == signature; {
	case broken || sameWay && (!known || !t.failingAs.IsFlake()):
		past.Standing = result.AlreadyBroken
		if record.Status != result.ConditionBroken {
			past.Why = "It failed the last " + text.Count(t.failing, "run") + " on the default branch too."
		}
		if !sameWay {
			past.Why += " It failed there in a different way."
		}
	case known:
		past.Standing = result.KnownFlake
		if !slices.Contains(record.Signatures, signature) {
			past.Why += " It has not flaked in this way before."
		}
	case record.LastSeen.IsZero():
		past.Standing, past.Why = result.NewFailure, "The history has no earlier run of this test."
	default:
		past.Standing = result.NewFailure
	}
	return past, broken
}

// WasFault reports whether the test's failure in a run was real, so that passing now is a fix.
func (t *Test) WasFault(run int) bool {
	return slices.ContainsFunc(t.Failures, func(f Failure) bool { return f.Run == run && f.kind == breakage })
}
