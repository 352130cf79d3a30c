package merge

import (
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// numberMark stands for the shard's number in the name of its set.
const numberMark = "\x00"

// place is what a report's path, and its own statement, say about its shard.
type place struct {
	stripped string // the path without its attempt
	attempt  int    // from attempt-N; 1 if there is none
	marked   bool   // the path names an attempt
	// try orders Bazel's attempts of one target, whose last one is not numbered.
	try int

	numbered      bool
	set           string
	number, total int // total is 0 if unknown
}

// label is a word with a number in a name, such as shard-3-of-8 or attempt_2.
type label struct {
	ok, separated bool
	from, digits  int // where the word and its number start
	to, end       int // where the number and the whole label end
	number, total int
}

// findLabel finds the word as a word of its own, or as one of camelCase, followed by a number.
func findLabel(name, word string) label {
	for from := 0; from+len(word) < len(name); from++ {
		if name[from]|0x20 != word[0] || !strings.EqualFold(name[from:from+len(word)], word) ||
			from > 0 && isLetter(name[from-1]) && name[from] == word[0] {
			continue
		}
		found := label{from: from, digits: skipSeparator(name, from+len(word))}
		found.separated = found.digits > from+len(word)
		found.number, found.to = readNumber(name, found.digits)
		found.end = found.to
		if of := skipSeparator(name, found.to); strings.HasPrefix(strings.ToLower(name[of:]), "of") {
			if total, end := readNumber(name, skipSeparator(name, of+2)); total > 0 {
				found.total, found.end = total, end
			}
		}
		if found.ok = found.number >= 0 && (found.end == len(name) || !isLetter(name[found.end])); found.ok {
			return found
		}
	}
	return label{}
}

func skipSeparator(name string, i int) int {
	if i < len(name) && strings.IndexByte("-_ .=", name[i]) >= 0 {
		return i + 1
	}
	return i
}

func readNumber(name string, from int) (number, end int) {
	for end = from; end < len(name) && isDigit(name[end]); {
		end++
	}
	number, err := strconv.Atoi(name[from:end])
	if err != nil {
		return -1, from
	}
	return number, end
}

// mostShards bounds numbers and totals. A larger one is an id or a date.
const mostShards = 100_000

func findShard(name string) label {
	if found := findLabel(name, "shard"); max(found.number, found.total) <= mostShards {
		return found
	}
	return label{}
}

// elementCache remembers the place of each folder, which thousands of files may share.
type elementCache map[string]place

func (c elementCache) folder(name string) place {
	if name == "." || name == "/" || name == "" {
		return place{stripped: name, attempt: 1, try: math.MaxInt}
	}
	known, ok := c[name]
	if !ok {
		known = c.folder(path.Dir(name)).descend(path.Base(name))
		c[name] = known
	}
	return known
}

func (p place) descend(element string) place {
	for _, archive := range [...]string{".zip", ".gz", ".tgz", ".tar"} { // packed or not, it is the same folder
		element = strings.TrimSuffix(element, archive)
	}
	if found := findLabel(element, "attempt"); found.ok {
		p.attempt, p.marked = found.number, true
		if before := strings.TrimRight(element[:found.from], "-_ ."); before != "" {
			element = before + element[found.end:]
		} else {
			element = strings.TrimLeft(element[found.end:], "-_ ")
		}
	}
	above := p.stripped
	p.stripped = path.Join(above, element)
	if found := findShard(element); found.ok && !p.numbered {
		p.numbered, p.number, p.total = true, found.number, found.total
		p.set = path.Join(above, element[:found.digits]+numberMark+element[found.to:])
	} else if found.ok && found.number == p.number && p.total == 0 {
		p.total = found.total
	}
	return p
}

func (c elementCache) place(report *result.Report) place {
	folder, base := path.Dir(report.Path), path.Base(report.Path)
	var p place
	switch try := findLabel(base, "attempt"); {
	case report.IsFolder:
		p = c.folder(report.Path)
	case try.ok && path.Base(folder) == "test_attempts":
		p = c.folder(path.Dir(folder)).descend("test.xml")
		p.try = try.number
	case report.InFolder: // the name is a class's, which may well mention shards
		p = c.folder(folder)
		p.stripped = path.Join(p.stripped, base)
	default:
		p = c.folder(folder).descend(base)
	}
	if report.Shards > 0 {
		if !p.numbered || p.number != report.Shard {
			p.set = markNumber(p.stripped, report.Shard)
		}
		p.numbered, p.number, p.total = true, min(max(report.Shard, 0), mostShards), min(report.Shards, mostShards)
	}
	return p
}

// markNumber replaces the last mention of a stated number, as in report-03.zip.
func markNumber(name string, number int) string {
	marked := name
	for i := 0; i < len(name); i++ {
		if found, end := readNumber(name, i); found >= 0 {
			if found == number {
				marked = name[:i] + numberMark + name[end:]
			}
			i = end
		}
	}
	return marked
}

// folder is where the report lies, less its attempt.
func (p *part) folder() string {
	if p.IsFolder {
		return p.stripped
	}
	return path.Dir(p.stripped)
}

func isBeneath(name, folder string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}

// commonFolder is the longest run of leading elements that two paths share.
func commonFolder(a, b string) string {
	for a != "." && a != "/" && !isBeneath(b, a) {
		a = path.Dir(a)
	}
	return a
}
