package merge

import (
	"cmp"
	"encoding/binary"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/internal/order"
	"github.com/repmerge/repmerge/result"
)

// dropIdenticalFiles keeps one of the reports that have the same bytes: the one in the fullest set
// of shards, so that a stray copy neither leaves a gap nor starts a set.
func (m *merger) dropIdenticalFiles() {
	neighbours := map[string]int{}
	neighbourhood := func(p *part) string { return cmp.Or(p.set, p.folder()) }
	for _, p := range m.parts {
		neighbours[neighbourhood(p)]++
	}
	type content struct {
		digest  result.Hash
		variant string
	}
	kept := make(map[content]*part, len(m.parts))
	withTests := filter(m.parts, func(p *part) bool { return len(p.Tests) > 0 && p.Digest != 0 })
	for _, p := range withTests {
		key := content{p.Digest, p.variant}
		if best := kept[key]; best == nil || cmp.Or(compareTurns(best, p),
			order.Flags(p.numbered, best.numbered), neighbours[neighbourhood(p)]-neighbours[neighbourhood(best)]) > 0 {
			kept[key] = p
		}
	}
	turns := slices.CompactFunc(slices.SortedFunc(slices.Values(withTests), compareTurns), func(a, b *part) bool { return compareTurns(a, b) == 0 })
	for _, p := range withTests {
		if best := kept[content{p.Digest, p.variant}]; best != p && !failsAgain(best, p, turns) {
			p.copyOf, p.Tests, p.Problems = best, nil, nil
		}
	}
}

// compareTurns orders reports by when their paths, or the user, say that they ran.
func compareTurns(a, b *part) int {
	return cmp.Or(a.Later-b.Later, cmp.Compare(a.attempt, b.attempt), cmp.Compare(a.try, b.try))
}

// failsAgain reports whether a copy may be a later failure with the same bytes. It must then stay,
// or a pass in between would decide. turns holds one report of each turn.
func failsAgain(first, again *part, turns []*part) bool {
	return compareTurns(first, again) < 0 &&
		slices.ContainsFunc(again.Tests, func(test result.Test) bool { return test.Outcome == result.Failed || test.Outcome == result.Incomplete }) &&
		slices.ContainsFunc(turns, func(p *part) bool { return compareTurns(first, p) < 0 && compareTurns(p, again) < 0 })
}

// dropDeviceFarmCopies handles the runners that write one execution under two sets of names. Flank
// keeps Firebase's raw results beneath its merged report, and Marathon's Allure results omit the pool.
func (m *merger) dropDeviceFarmCopies() {
	type name struct{ root, class, name string }
	var roots []string
	merged := map[name][]*result.Test{}
	for _, p := range m.parts {
		root := path.Dir(p.Path)
		if p.Decides {
			root = path.Dir(path.Dir(root))
		} else if path.Base(p.Path) != "JUnitReport.xml" {
			continue
		}
		roots = append(roots, root)
		for i := range p.Tests {
			key := name{root, p.Tests[i].Class, p.Tests[i].Name}
			merged[key] = append(merged[key], &p.Tests[i])
		}
	}
	for _, root := range slices.Compact(roots) {
		for _, p := range m.beneath(root) {
			base := path.Base(p.Path)
			isRaw := strings.HasPrefix(base, "test_result_") || strings.HasSuffix(base, "test_results_merged.xml") || base == "FullJUnitReport.xml"
			if !isRaw && !p.IsFolder || len(p.Tests) == 0 {
				continue
			}
			kept := p.Tests[:0]
			for _, test := range p.Tests {
				twins := merged[name{root, test.Class, test.Name}]
				if !isRaw && len(twins) == 1 && twins[0].Runner == result.Marathon {
					test.Identity = twins[0].Identity
				} else if len(twins) > 0 && (isRaw || test.Variant == p.variant && twins[0].Runner == result.Marathon) {
					continue
				}
				kept = append(kept, test)
			}
			p.Tests, p.umbrella = kept, len(kept) == 0
		}
	}
}

// beneath gives the parts in a folder, at any depth.
func (m *merger) beneath(folder string) []*part {
	if folder == "." {
		return m.parts
	}
	from, _ := slices.BinarySearchFunc(m.parts, folder, func(p *part, folder string) int { return strings.Compare(p.Path, folder) })
	var found []*part
	for _, p := range m.parts[from:] {
		if !strings.HasPrefix(p.Path, folder) {
			break
		}
		if isBeneath(p.Path, folder) {
			found = append(found, p)
		}
	}
	return found
}

// record identifies everything that a format says of one execution of a test.
func record(e entry) uint64 {
	data := binary.LittleEndian.AppendUint64(make([]byte, 0, 256), uint64(e.Key))
	data = append(append(data, e.part.Format...), byte(e.Outcome), byte(e.part.attempt), byte(e.part.try), byte(e.part.Later))
	for i := range e.Attempts {
		attempt := &e.Attempts[i]
		data = binary.LittleEndian.AppendUint64(data, uint64(attempt.Start))
		data = binary.LittleEndian.AppendUint64(data, uint64(attempt.Duration.Round(time.Millisecond)))
		data = append(append(data, byte(attempt.Status)), attempt.Host...)
	}
	return xxh3.Hash(data)
}

// dropAggregates removes from a report the other reports that it contains whole, as Ant's
// TESTS-TestSuites.xml and the output of merge-reports do. The parts stay, since they know their shard.
func (m *merger) dropAggregates() {
	holders := map[uint64][]*part{}
	records := map[*part][]uint64{}
	for _, group := range m.repeats {
		if group[0].part == group[len(group)-1].part {
			continue
		}
		for _, e := range group {
			id := record(e)
			records[e.part] = append(records[e.part], id)
			if known := holders[id]; len(known) == 0 || known[len(known)-1] != e.part {
				holders[id] = append(known, e.part)
			}
		}
	}
	for _, parts := range holders {
		slices.SortFunc(parts, compareAsWholes)
	}
	contained := map[*part][]*part{}
	for _, p := range m.parts {
		if len(p.Tests) == 0 || len(records[p]) != len(p.Tests) {
			continue
		}
		const mostWholes = 8 // aggregates of aggregates; without a bound, many equal files would take quadratic time
		rarest := holders[slices.MinFunc(records[p], func(a, b uint64) int { return len(holders[a]) - len(holders[b]) })]
		own, _ := slices.BinarySearchFunc(rarest, p, compareAsWholes)
		for _, whole := range rarest[max(own-mostWholes, 0):own] {
			if len(whole.Tests) > len(p.Tests) || isDistinctive(p) {
				contained[whole] = append(contained[whole], p)
			}
		}
	}
	for _, whole := range m.parts {
		if len(contained[whole]) > 0 {
			m.subtract(whole, contained[whole], records)
		}
	}
	m.rewriteRepeats(func([]entry) {})
}

// compareAsWholes puts first the report that is likelier to be a copy of others: the larger one,
// else the one that knows less of its shard.
func compareAsWholes(a, b *part) int {
	return cmp.Or(len(b.Tests)-len(a.Tests), order.Flags(a.numbered, b.numbered), strings.Compare(b.Path, a.Path))
}

// isDistinctive reports whether another execution could hardly have left the same records.
func isDistinctive(p *part) bool {
	var times []time.Duration
	for i := range p.Tests {
		attempt := &p.Tests[i].Attempts[0]
		if attempt.Start != 0 && (attempt.Duration > 0 || attempt.Host != "") {
			return true
		}
		if attempt.Duration > 0 && !slices.Contains(times, attempt.Duration) {
			if times = append(times, attempt.Duration); len(times) == 3 {
				return true
			}
		}
	}
	return false
}

// subtract removes the parts that the whole contains. Equal records may be chance, so that takes
// distinctive ones, or several parts that account for all of the whole.
func (m *merger) subtract(whole *part, parts []*part, records map[*part][]uint64) {
	left := map[uint64][]*result.Test{}
	m.live(whole, func(test *result.Test) {
		id := record(entry{test, whole})
		left[id] = append(left[id], test)
	})
	slices.SortStableFunc(parts, func(a, b *part) int { return len(b.Tests) - len(a.Tests) })
	var sure, doubtful []*result.Test
	var first *part
	for _, p := range parts {
		needed := map[uint64]int{}
		if slices.ContainsFunc(records[p], func(id uint64) bool { needed[id]++; return needed[id] > len(left[id]) }) {
			continue
		}
		taken := &doubtful
		if first = cmp.Or(first, p); isDistinctive(p) {
			taken = &sure
		}
		for id, count := range needed {
			*taken, left[id] = append(*taken, left[id][:count]...), left[id][count:]
		}
	}
	if len(sure)+len(doubtful) == len(whole.Tests) {
		sure = append(sure, doubtful...)
		whole.copyOf = first
	}
	for _, test := range sure {
		m.gone[test] = true
	}
}
