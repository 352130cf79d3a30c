package merge

import (
	"cmp"
	"path"
	"slices"
	"time"

	"github.com/repmerge/repmerge/result"
)

// dropPoorerFormats counts an execution once, from its richest format.
func (m *merger) dropPoorerFormats() {
	if !slices.ContainsFunc(m.parts, func(p *part) bool { return p.Richness != m.parts[0].Richness }) {
		return
	}
	echoes := map[*part][]*part{} // each report's poorer twins
	m.rewriteRepeats(func(group []entry) {
		byRichness := slices.Clone(group)
		slices.SortStableFunc(byRichness, func(a, b entry) int { return b.part.Richness - a.part.Richness })
		var richer []entry
		for _, format := range runsOf(byRichness, func(a, b entry) bool { return a.part.Richness == b.part.Richness }) {
			unmatched := slices.Clone(richer)
			for _, poor := range format {
				i := nearestTwin(unmatched, poor)
				if i < 0 {
					richer = append(richer, poor)
					continue
				}
				rich := unmatched[i]
				unmatched = slices.Delete(unmatched, i, i+1)
				absorb(rich, poor)
				if m.gone[poor.Test] = true; poor.part.follows == nil {
					poor.part.follows, echoes[rich.part] = rich.part, append(echoes[rich.part], poor.part)
				}
			}
		}
	})
	for rich, twins := range echoes {
		adoptFinerShards(rich, twins)
	}
	m.attachEmptyTwins()
}

// nearestTwin finds the entry that is the same execution, preferring one from a nearby file.
func nearestTwin(candidates []entry, poor entry) int {
	best, bestScore := -1, -1
	for i, rich := range candidates {
		if !isSameExecution(rich, poor) {
			continue
		}
		score := 4 * len(commonFolder(rich.part.Path, poor.part.Path))
		if rich.part.numbered && rich.part.number == poor.part.number {
			score += 2
		}
		if rich.Repetition == poor.Repetition {
			score++
		}
		if score > bestScore {
			best, bestScore = i, score
		}
		if rich.Repetition == poor.Repetition && rich.part == candidates[len(candidates)-1].part {
			break // none of the rest can be nearer, and there may be thousands of repetitions
		}
	}
	return best
}

// isSameExecution matches on time, never on status, about which formats disagree.
func isSameExecution(rich, poor entry) bool {
	a, b := rich.part, poor.part
	if b.Richness == 0 { // repmerge's own junit.xml, which keeps no times
		return rich.Outcome == poor.Outcome
	}
	if a.Later != b.Later || a.attempt != b.attempt && a.marked && b.marked || !hostsAgree(rich.Test, poor.Test) {
		return false
	}
	if b.Decides && isBeneath(a.Path, path.Dir(path.Dir(path.Dir(b.Path)))) {
		return true
	}
	richSpan, poorSpan := spanOf(rich), spanOf(poor)
	if richSpan.start != 0 && poorSpan.start != 0 {
		if richSpan.overlaps(poorSpan) {
			return true
		}
		if !a.Zoneless && !b.Zoneless {
			return false
		}
	}
	return a.attempt == b.attempt && areNeighbours(a, b)
}

func areNeighbours(a, b *part) bool {
	if a.numbered && b.numbered {
		return a.number == b.number && (a.set == b.set || path.Dir(a.set) == path.Dir(b.set))
	}
	return isBeneath(a.stripped, b.folder()) || isBeneath(b.stripped, a.folder())
}

func hostsAgree(a, b *result.Test) bool {
	host := b.Attempts[0].Host
	return host == "" || slices.ContainsFunc(a.Attempts, func(attempt result.Attempt) bool { return attempt.Host == "" || attempt.Host == host })
}

type span struct {
	start, end result.Instant
	exact      bool
}

// spanOf is when the test ran if that was recorded, and otherwise when its report's runner did.
func spanOf(e entry) span {
	s := span{exact: true}
	for i := range e.Attempts {
		if attempt := &e.Attempts[i]; attempt.Start != 0 && !attempt.Estimated && attempt.Status != result.Skipped {
			s.start, s.end = min(cmp.Or(s.start, attempt.Start), attempt.Start), max(s.end, attempt.End())
		}
	}
	if s.start == 0 {
		return span{start: e.part.Start, end: max(e.part.End, e.part.Start)}
	}
	return s
}

func (s span) overlaps(other span) bool {
	const second = result.Instant(time.Second / time.Microsecond)
	slack := second / 50
	if s.start%second == 0 || other.start%second == 0 { // the format may round to seconds
		slack = second
	}
	return s.start <= other.end+slack && other.start <= s.end+slack
}

// absorb takes from the poorer record what the richer one lacks. Unless the two are certainly one
// execution, a failure is among those things.
func absorb(rich, poor entry) {
	for i := range rich.Attempts {
		attempt := &rich.Attempts[i]
		attempt.Host = cmp.Or(attempt.Host, poor.Attempts[min(i, len(poor.Attempts)-1)].Host)
	}
	rich.Meta, rich.File, rich.Line = cmp.Or(rich.Meta, poor.Meta), cmp.Or(rich.File, poor.File), cmp.Or(rich.Line, poor.Line)
	certain := rich.Runner == result.Playwright && spanOf(rich).exact && spanOf(poor).exact
	lostFailure := poor.Outcome == result.Failed && rich.Outcome != result.Failed && rich.Outcome != result.Incomplete && !certain
	if poor.part.Decides || lostFailure {
		if rich.Outcome = poor.Outcome; rich.Outcome == result.Failed && rich.Decisive().Status != result.Failed {
			rich.Attempts = append(slices.Clip(rich.Attempts), *poor.Decisive())
		}
	}
}

// adoptFinerShards lets the poorer reports name the shards where the richer one cannot, as when
// every shard's Allure results were copied into one folder.
func adoptFinerShards(rich *part, twins []*part) {
	if rich.numbered {
		return
	}
	for _, format := range groupBy(twins, func(p *part) string { return p.Format }) {
		if format[0].numbered || len(format) > 1 && !format[0].InFolder {
			for _, twin := range format {
				twin.follows = nil
			}
			if rich.umbrella = len(format) > 1; !rich.umbrella {
				rich.follows = format[0]
			}
			return
		}
	}
}

// attachEmptyTwins pairs a report with no tests to a richer one beside it, which knows why it has none.
func (m *merger) attachEmptyTwins() {
	for _, p := range m.parts {
		if len(p.Tests) > 0 || p.copyOf != nil || p.Format == "" {
			continue
		}
		for _, rich := range m.beneath(path.Dir(p.Path)) {
			if rich.Richness > p.Richness && rich.follows != p && (!p.numbered || !rich.numbered || p.number == rich.number) &&
				(rich.numbered || !p.numbered) {
				p.follows, p.Problems = rich, withoutKind(p.Problems, result.NoTests)
				break
			}
		}
	}
}

func withoutKind(problems []result.Problem, kind result.ProblemKind) []result.Problem {
	return slices.DeleteFunc(problems, func(problem result.Problem) bool { return problem.Kind == kind })
}
