package merge

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// shardSet is numbered shards that must be complete together.
type shardSet struct {
	setKey
	pathName string // the name before it was shortened for display
	numbers  map[int]bool
	parts    []*part
}

type setKey struct {
	name, label, variant string
	total                int
}

// leader is the part whose shard this one belongs to.
func (p *part) leader() *part {
	for range 8 { // a chain has a link per format at most
		if next := cmp.Or(p.follows, p.copyOf); next != nil {
			p = next
		}
	}
	return p
}

// isShard reports whether the part is evidence that its shard ran.
func (p *part) isShard() bool {
	return p.follows == nil && p.copyOf == nil && !p.umbrella && p.Later == 0
}

// nameShards gives each part's Source a label that is unique in the run, and returns the numbered sets.
func (m *merger) nameShards() []*shardSet {
	sets := m.findSets()
	root, several := m.commonRoot()
	names := map[string]int{}
	for _, set := range sets {
		name := "shard-" + numberMark
		if len(sets) > 1 {
			name = displayName(set, root)
		}
		if names[name]++; names[name] > 1 {
			name += " (" + strconv.Itoa(names[name]) + ")"
		}
		set.name = name
		for _, p := range set.parts {
			p.member, p.source.Shard = set, set.shardName(p.number)
		}
	}
	for _, p := range m.parts {
		if p.source.Shard == "" {
			p.source.Shard = unnumberedName(p, root, several)
		}
	}
	for _, p := range m.parts {
		p.source = result.Source{Path: p.Path, Format: p.Format, Digest: p.Digest, Attempt: max(p.ciAttempt(), 1), Shard: p.leader().source.Shard}
	}
	return sets
}

func (s *shardSet) shardName(number int) string {
	return strings.Replace(s.name, numberMark, strconv.Itoa(number), 1)
}

func displayName(set *shardSet, root string) string {
	name := strings.TrimSuffix(relative(set.name, root), "/report.jsonl")
	if extension := path.Ext(name); len(extension) > 1 && isLetter(extension[1]) && !strings.Contains(extension, numberMark) {
		name = strings.TrimSuffix(name, extension)
	}
	if !strings.Contains(name, numberMark) {
		name = path.Join(name, "shard-"+numberMark)
	}
	return name
}

func relative(name, root string) string {
	if root == "." {
		return name
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, root), "/")
}

// findSets groups numbered parts by their set. Sets with one total and no number in common are one.
func (m *merger) findSets() (sets []*shardSet) {
	keyOf := func(p *part) setKey { return setKey{p.set, p.Set, p.variant, p.total} }
	byKey := map[setKey]*shardSet{}
	for _, parts := range groupBy(filter(m.parts, func(p *part) bool { return p.numbered && p.isShard() }), keyOf) {
		numbers := map[int]bool{}
		for _, p := range parts {
			numbers[p.number] = true
		}
		key := keyOf(parts[0])
		i := slices.IndexFunc(sets, func(set *shardSet) bool {
			return key.total > 0 && set.total == key.total && set.label == key.label && set.variant == key.variant &&
				len(set.numbers) < set.total && !slices.ContainsFunc(parts, func(p *part) bool { return set.numbers[p.number] })
		})
		if i < 0 {
			i, sets = len(sets), append(sets, &shardSet{setKey: key, pathName: key.name, numbers: map[int]bool{}})
		}
		maps.Copy(sets[i].numbers, numbers)
		sets[i].parts, byKey[key] = append(sets[i].parts, parts...), sets[i]
	}
	for _, p := range m.parts {
		// Two legs may write the same bytes for the same shard, but no shard stands in for another.
		if set := byKey[keyOf(p)]; set != nil && p.numbered && p.copyOf != nil && p.Later == 0 && p.leader().number == p.number {
			set.numbers[p.number] = true
		}
	}
	return sets
}

// commonRoot is the deepest folder above every shard, and whether they lie in several folders.
func (m *merger) commonRoot() (root string, several bool) {
	last := ""
	for _, p := range m.parts {
		if !p.isShard() {
			continue
		}
		if folder := p.folder(); last == "" {
			root, last = folder, folder
		} else if folder != last {
			root, last, several = commonFolder(root, folder), folder, true
		}
	}
	return cmp.Or(root, "."), several
}

func unnumberedName(p *part, root string, several bool) string {
	switch {
	case p.Later > 0:
		return "retry " + p.stripped
	case !isBeneath(p.stripped, root):
		return p.stripped
	case several && p.folder() != root:
		element, _, _ := strings.Cut(strings.TrimPrefix(relative(p.folder(), root), "/"), "/")
		return element
	case p.InFolder || p.Format == "" && strings.HasPrefix(path.Base(p.Path), "TEST-"):
		return path.Base(p.folder())
	}
	return path.Base(p.stripped)
}

func (m *merger) listShards() {
	for _, parts := range groupBy(filter(m.parts, (*part).isShard), func(p *part) string { return p.source.Shard }) {
		m.run.Shards = append(m.run.Shards,
			result.Shard{Name: parts[0].source.Shard, Files: len(parts), Attempts: len(groupBy(parts, (*part).ciAttempt))})
	}
	slices.SortFunc(m.run.Shards, func(a, b result.Shard) int { return result.CompareNames(a.Name, b.Name) })
}
