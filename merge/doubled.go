package merge

import (
	"cmp"
	"path"
	"slices"

	"github.com/repmerge/repmerge/result"
)

// orderDoubledShards takes a second copy of a Playwright shard for a re-run, where no path says so.
// It must have begun after the first failed or stopped, on the same platform. If every shard of
// several is doubled, the copies are more likely two legs of a matrix.
func (m *merger) orderDoubledShards() {
	type set struct {
		label, variant string
		total          int
	}
	stated := filter(m.parts, func(p *part) bool {
		// Only a blob names its platform, which is all that could tell two unsharded legs apart.
		isBlob := len(p.Tests) > 0 && p.Tests[0].Runner == result.Playwright && p.Platform != "" && path.Ext(p.Path) == ".jsonl"
		return (p.Shards > 1 || isBlob) && p.Start != 0 && p.isShard()
	})
	for _, parts := range groupBy(stated, func(p *part) set { return set{p.Set, p.variant, p.Shards} }) {
		var reruns [][2]*part
		doubled := map[int]bool{}
		for _, copies := range groupBy(parts, func(p *part) int { return p.Shard }) {
			slices.SortStableFunc(copies, func(a, b *part) int { return cmp.Compare(a.Start, b.Start) })
			for i, later := range copies {
				for _, earlier := range slices.Backward(copies[:i]) {
					if earlier.set == later.set && earlier.attempt != later.attempt && (later.numbered || earlier.stripped == later.stripped) {
						break // their paths order them
					}
					if !haveSameTests(earlier, later) {
						continue
					}
					if doubled[later.Shard] = true; earlier.Platform == later.Platform {
						if stoppedBefore(earlier, later.Start) {
							reruns = append(reruns, [2]*part{earlier, later})
						}
						break
					}
				}
			}
		}
		if total := parts[0].Shards; total > 1 && len(doubled) >= total {
			continue
		}
		for _, pair := range reruns {
			earlier, later := pair[0], pair[1]
			later.place = earlier.place
			later.attempt++
		}
	}
}

// haveSameTests reports whether one copy's tests are among the other's. A shard that failed before
// it listed any can only be known by its number.
func haveSameTests(earlier, later *part) bool {
	keysOf := func(p *part) map[result.Hash]bool {
		keys := make(map[result.Hash]bool, len(p.Tests))
		for i := range p.Tests {
			if !p.Tests[i].SuiteError {
				keys[p.Tests[i].Key] = true
			}
		}
		return keys
	}
	fewer, more := keysOf(earlier), keysOf(later)
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	for key := range fewer {
		if !more[key] {
			return false
		}
	}
	return len(fewer) > 0 || earlier.Shards > 1
}

func stoppedBefore(p *part, start result.Instant) bool {
	troubled := len(p.Problems) > 0
	end := max(p.Start, p.End)
	for i := range p.Tests {
		test := &p.Tests[i]
		troubled = troubled || test.Outcome == result.Failed || test.Outcome == result.Incomplete
		end = max(end, test.Attempts[len(test.Attempts)-1].End())
	}
	return troubled && end <= start
}
