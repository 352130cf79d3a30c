package merge

import (
	"math/bits"
	"path"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/result"
)

// keyVersion seeds the hash. Histories and quarantine files store keys, so any change to what goes
// into them needs a new version and a migration.
const keyVersion = 1

// keyMaker hashes identities. Neighbouring tests share all but their name, so it keeps that part.
type keyMaker struct {
	last   *result.Test
	buffer []byte
	prefix int
}

func (k *keyMaker) key(test *result.Test) result.Hash {
	if last := k.last; last == nil || last.Class != test.Class || last.Suite != test.Suite || last.File != test.File ||
		last.Variant != test.Variant || last.Runner != test.Runner {
		suite, file, class := portable(withoutShard(test.Suite)), portable(test.File), portable(test.Class)
		if test.Runner == result.Pytest && class != "" { // only some of its formats give these, and the class implies them
			suite, file = "", ""
		}
		if suite == class || suite == file {
			suite = ""
		}
		if file == class {
			file = ""
		}
		k.buffer = k.buffer[:0]
		for _, field := range [...]string{test.Variant, suite, file, class} {
			k.buffer = append(append(k.buffer, field...), 0)
		}
		k.last, k.prefix = test, len(k.buffer)
	}
	name := test.Name
	if test.Class == "" { // Bazel names a sharded target after its shard
		name, _, _ = strings.Cut(name, "_shard_")
	}
	if test.Runner == result.Playwright { // some of its reporters join titles this way
		name = strings.ReplaceAll(name, " > ", result.Separator)
	}
	k.buffer = append(k.buffer[:k.prefix], portable(name)...)
	return result.Hash(xxh3.HashSeed(k.buffer, keyVersion))
}

// KeyOf is the key that merging gives to a test with these names, from no runner in particular.
func KeyOf(id result.Identity) result.Hash {
	return new(keyMaker).key(&result.Test{Identity: id})
}

// portable drops what a machine adds to a source file's path. Nothing says where an absolute path's
// checkout begins, so only its last element is sure to stay the same.
func portable(text string) string {
	absolute := result.IsAbsolute(text)
	if !absolute && strings.IndexByte(text, '\\') < 0 {
		return text
	}
	file, rest, _ := strings.Cut(text, result.Separator)
	if !isSourceFile(file) {
		return text
	}
	if file = result.CleanPath(file); absolute {
		file = path.Base(file)
	}
	return file + rest
}

func isSourceFile(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".py", ".rb", ".php", ".phpt", ".go", ".rs",
		".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".m", ".mm", ".swift", ".java", ".kt", ".scala", ".groovy", ".cs", ".fs",
		".dll", ".exs", ".erl", ".dart", ".lua", ".pl", ".t", ".r", ".sh", ".bats", ".feature", ".robot", ".xml", ".dist":
		return true
	}
	return false
}

// withoutShard drops a shard's number from a suite's name, where teams put it to tell jobs apart.
func withoutShard(suite string) string {
	if found := findShard(suite); found.ok && found.separated {
		return suite[:found.from] + suite[found.end:]
	}
	return suite
}

// assignKeys also finds the keys that repeat. Few do, and a map of them
// all would outgrow the processor's cache, so a small table of counts rules out most of them first.
func (m *merger) assignKeys() {
	keys, counts := m.hashIdentities(), make([]uint8, 1<<bits.Len(uint(8*m.size)))
	count := func(key result.Hash) *uint8 { return &counts[int(key)&(len(counts)-1)] }
	for _, ofPart := range keys {
		for _, key := range ofPart {
			*count(key) = min(*count(key)+1, 2)
		}
	}
	first, groups := map[result.Hash]entry{}, map[result.Hash]int{}
	for n, p := range m.parts {
		for i, key := range keys[n] {
			if *count(key) < 2 {
				continue
			}
			if group, repeated := groups[key]; repeated {
				m.repeats[group] = append(m.repeats[group], entry{&p.Tests[i], p})
			} else if other, seen := first[key]; seen {
				groups[key], m.repeats = len(m.repeats), append(m.repeats, []entry{other, {&p.Tests[i], p}})
			} else {
				first[key] = entry{&p.Tests[i], p}
			}
		}
	}
}

// hashIdentities sets each part's keys, and completes its attempts while they are at hand.
func (m *merger) hashIdentities() [][]result.Hash {
	keys := make([][]result.Hash, len(m.parts))
	parallel.Run(len(m.parts), func() func(int) {
		var maker keyMaker
		return func(n int) {
			p := m.parts[n]
			keys[n] = make([]result.Hash, len(p.Tests))
			for i := range p.Tests {
				test := &p.Tests[i]
				test.Key = maker.key(test)
				keys[n][i] = test.Key
				completeAttempts(test, &p.source)
			}
		}
	})
	return keys
}

func completeAttempts(test *result.Test, source *result.Source) {
	if len(test.Attempts) == 0 {
		test.Attempts = []result.Attempt{{Untimed: true}}
		if test.Outcome == result.Skipped || test.Outcome == result.Failed {
			test.Attempts[0].Status = test.Outcome
		}
	}
	for i := range test.Attempts {
		attempt := &test.Attempts[i]
		if attempt.Source = source; attempt.Status == result.Failed && attempt.Failure == nil {
			attempt.Failure = &result.Failure{}
		}
		if attempt.Failure != nil {
			attempt.Failure.Signature = signature(attempt.Failure)
		}
	}
}
