package merge

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// Expectation is what the user says must arrive. The zero value checks only what the reports imply.
type Expectation struct {
	any      bool
	count    int // for every set that no declaration matches
	declared []declaration
}

type declaration struct {
	glob       string
	expression *regexp.Regexp
	count      int
}

// Add reads one value of --shards: N, PATTERN=N or any.
func (e *Expectation) Add(text string) error {
	if strings.EqualFold(text, "any") {
		e.any = true
		return nil
	}
	split := strings.LastIndexByte(text, '=')
	count, err := strconv.Atoi(strings.TrimSpace(text[split+1:]))
	switch {
	case err != nil || count < 1 || count > mostShards || split == 0:
		return fmt.Errorf("--shards %q: write a number from 1, a set such as 'jest-*=4', or any", text)
	case split > 0:
		glob := strings.TrimSuffix(result.CleanPath(text[:split]), "/")
		e.declared = append(e.declared, declaration{glob, regexp.MustCompile("(?:^|/)" + globExpression(glob) + "(?:/|$)"), count})
	case e.count != 0 && e.count != count:
		return fmt.Errorf("--shards is both %d and %d: give each set a pattern, such as 'jest-*=4'", e.count, count)
	default:
		e.count = count
	}
	return nil
}

func (d declaration) matches(p *part) bool { return d.expression.MatchString(p.stripped) }

const missingShardRemedy = "Check that the job ran and uploaded its results, even after a failure. To merge only some shards, pass --shards any."

func (m *merger) checkShards(sets []*shardSet) {
	expected := m.Shards
	if expected.any {
		return
	}
	unnumbered := filter(m.parts, func(p *part) bool { return p.isShard() && !p.numbered })
	undeclared, counts := unnumbered, map[*shardSet]int{}
	for _, declared := range expected.declared {
		found := false
		for _, set := range sets {
			if slices.ContainsFunc(set.parts, declared.matches) {
				found, counts[set] = true, max(counts[set], declared.count)
			}
		}
		if parts := filter(unnumbered, declared.matches); len(parts) > 0 || !found {
			m.checkCount(parts, declared.count, " matching "+declared.glob)
		}
		undeclared = filter(undeclared, func(p *part) bool { return !declared.matches(p) })
	}
	if expected.count > 0 && (len(undeclared) > 0 || len(counts) == len(sets)) {
		m.checkCount(undeclared, expected.count, "")
	}
	emptyFolders := m.highestFolderNumbers()
	for _, set := range sets {
		count, isDeclared := counts[set]
		if !isDeclared {
			count = expected.count
		}
		m.checkSet(set, max(count, set.total), emptyFolders[set.pathName], len(sets) > 1)
	}
}

// highestFolderNumbers looks at folders rather than reports, since a shard that died may leave an empty one.
func (m *merger) highestFolderNumbers() map[string]int {
	highest, names := map[string]int{}, elementCache{}
	folders := slices.Clone(m.inputs.Folders)
	for _, status := range m.inputs.Statuses {
		folders = append(folders, status.Path)
	}
	withCopies := map[string]bool{}
	for _, p := range m.parts {
		if p.numbered && !p.isShard() {
			withCopies[p.set+strconv.Itoa(p.number)] = true
		}
	}
	for _, folder := range folders {
		if found := names.folder(folder); found.numbered && !withCopies[found.set+strconv.Itoa(found.number)] {
			highest[found.set] = max(highest[found.set], found.number)
		}
	}
	return highest
}

// checkCount wants exactly the count, since with no numbers a stray file could stand in for a shard.
func (m *merger) checkCount(parts []*part, count int, which string) {
	found := len(groupBy(parts, func(p *part) string { return p.source.Shard }))
	message := fmt.Sprintf("--shards expects %d shards%s, and %d without a number arrived", count, which, found)
	switch {
	case found == 0:
		m.problem(result.MissingShard, "", fmt.Sprintf("--shards expects %d shards%s, and none arrived", count, which), missingShardRemedy)
	case found < count:
		m.problem(result.MissingShard, "", message, missingShardRemedy+" Name files or folders shard-N to learn which one is missing.")
	case found > count:
		m.problem(result.ExtraShard, "", message, "Put each shard's results in a folder named shard-N.")
	}
}

func (m *merger) checkSet(set *shardSet, total, highestFolder int, named bool) {
	numbers := slices.Sorted(maps.Keys(set.numbers))
	first := min(numbers[0], 1)
	last := max(numbers[len(numbers)-1], first+total-1, highestFolder)
	var gaps, missing []string
	for _, number := range append(numbers, last+1) {
		if size := number - first; size == 1 {
			gaps = append(gaps, strconv.Itoa(first))
		} else if size > 1 {
			gaps = append(gaps, fmt.Sprintf("%d to %d", first, number-1))
		}
		for ; first < number; first++ {
			missing = append(missing, set.shardName(first))
		}
		first = number + 1
	}
	if len(missing) == 0 {
		return
	}
	message, verb := "shard ", " is missing"
	if len(missing) > 1 {
		message, verb = "shards ", " are missing"
	}
	if message += strings.Join(gaps, ", "); total > 0 {
		message += " of " + strconv.Itoa(total)
	}
	if message += verb; named {
		message += " from " + strings.Replace(set.name, numberMark, "N", 1)
	}
	m.run.Problems = append(m.run.Problems, result.Problem{Kind: result.MissingShard, Message: message, Remedy: missingShardRemedy, Shards: missing})
}
