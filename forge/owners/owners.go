// Package owners reads CODEOWNERS files as GitHub and GitLab do.
package owners

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/repmerge/repmerge/internal/textfile"
)

// Rules give the owners of a repository's files. GitHub's files are one section.
type Rules struct{ sections []*section }

type section struct {
	name  string
	rules []rule
}

type rule struct {
	globs   []string
	owners  []string
	exclude bool
}

// Load reads the file that the forge would use. A repository without one has no owners.
func Load(root string, gitlab bool) (Rules, error) {
	folders := []string{".github", ".", "docs", ".gitlab"}
	if gitlab {
		folders = folders[1:]
	}
	for _, folder := range folders {
		path := filepath.Join(root, folder, "CODEOWNERS")
		content, err := textfile.Read(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return Rules{}, err
		case slices.Contains(content, 0):
			return Rules{}, fmt.Errorf("%s is not text; save it as UTF-8", path)
		}
		return Parse(string(content), gitlab || folder == ".gitlab"), nil
	}
	return Rules{}, nil
}

// Parse skips the lines that it cannot read, as the forges do.
func Parse(content string, gitlab bool) Rules {
	var rules Rules
	current := rules.section("")
	var defaults []string
	for line := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if name, rest, ok := sectionHeader(line); ok {
			current = rules.section(name)
			defaults, _ = readOwners(rest)
			continue
		}
		pattern, rest := cutPattern(line)
		pattern, exclude := strings.CutPrefix(pattern, "!")
		owners, valid := readOwners(rest)
		if !gitlab && (exclude || !valid) {
			continue
		}
		if len(owners) == 0 {
			owners = defaults
		}
		current.rules = append(current.rules, rule{globs(pattern, gitlab), owners, exclude})
	}
	return rules
}

func (r *Rules) section(name string) *section {
	for _, existing := range r.sections {
		if strings.EqualFold(existing.name, name) {
			return existing
		}
	}
	r.sections = append(r.sections, &section{name: name})
	return r.sections[len(r.sections)-1]
}

// sectionHeader reads "[Name]", with an optional "^" before it and "[approvals]" after it.
func sectionHeader(line string) (name, rest string, ok bool) {
	line, opened := strings.CutPrefix(strings.TrimPrefix(line, "^"), "[")
	name, rest, closed := strings.Cut(line, "]")
	if strings.HasPrefix(rest, "[") {
		_, rest, _ = strings.Cut(rest, "]")
	}
	return name, rest, opened && closed && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
}

// cutPattern ends the pattern at the first blank that no backslash escapes.
func cutPattern(line string) (pattern, rest string) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case ' ', '\t':
			return line[:i], line[i:]
		}
	}
	return line, ""
}

func readOwners(list string) (owners []string, valid bool) {
	valid = true
	for word := range strings.FieldsSeq(list) {
		if word[0] == '#' {
			break
		}
		if IsOwner(word) {
			owners = append(owners, word)
		} else {
			valid = false
		}
	}
	return owners, valid
}

// IsOwner reports whether a word is a user, team, role or email address, and so holds no markup.
func IsOwner(word string) bool {
	return strings.Contains(word, "@") && !strings.HasSuffix(word, "@") && !strings.ContainsFunc(word, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune("@/._+-", r)
	})
}

// globs turns a pattern into those for the path itself and for what lies beneath it.
func globs(pattern string, gitlab bool) []string {
	pattern = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(pattern)
	pattern, folder := strings.CutSuffix(pattern, "/")
	anchored := strings.HasPrefix(pattern, "/") || !gitlab && strings.Contains(pattern, "/")
	if pattern = strings.TrimPrefix(pattern, "/"); !anchored {
		pattern = strings.TrimSuffix("**/"+pattern, "/")
	}
	switch {
	case folder:
		return []string{pattern + "/**/*"}
	case gitlab || strings.HasSuffix(pattern, "/*"):
		return []string{pattern}
	}
	return []string{pattern, pattern + "/**/*"}
}

// Of gives the owners of a path from the repository's root: those of each section's last match.
func (r Rules) Of(path string) (owners []string) {
	for _, section := range r.sections {
		for _, owner := range section.of(path) {
			if !slices.Contains(owners, owner) {
				owners = append(owners, owner)
			}
		}
	}
	return owners
}

func (s *section) of(path string) (owners []string) {
	for _, rule := range s.rules {
		if !slices.ContainsFunc(rule.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }) {
			continue
		} else if rule.exclude {
			return nil
		}
		owners = rule.owners
	}
	return owners
}
