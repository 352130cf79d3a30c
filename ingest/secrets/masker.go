package secrets

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// spellings gives the forms in which values turn up: without the quotes that adapters add, line by
// line, and escaped for JSON or a URL.
func spellings(values []string) (forms []string) {
	for _, value := range values {
		if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
			value = value[1:last]
		}
		quoted, _ := json.Marshal(value)
		forms = append(forms, string(quoted[1:len(quoted)-1]), url.QueryEscape(value))
		for line := range strings.Lines(value) {
			forms = append(forms, strings.TrimSpace(line))
		}
	}
	return longestFirst(forms)
}

// longestFirst orders values so that none is masked only as far as a shorter one goes.
func longestFirst(values []string) []string {
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool { return strings.Trim(value, "*") == "" })
}

// masker replaces distinctive values anywhere, and short ones where they are whole words. The zero
// value replaces nothing.
type masker struct {
	anywhere *strings.Replacer
	longest  int
	words    []string
}

func newMasker(values []string) (m masker) {
	var pairs []string
	for _, value := range longestFirst(values) {
		pairs, m.longest = append(pairs, value, Mask), max(m.longest, len(value))
	}
	if len(pairs) > 0 {
		m.anywhere = strings.NewReplacer(pairs...)
	}
	return m
}

func (m masker) with(words []string) masker {
	m.words = longestFirst(slices.Clone(words))
	return m
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*m`) })

// mask takes the colours out of a text that holds a secret, since a diff highlights parts of one.
func (m masker) mask(text string) string {
	plain := text
	if strings.Contains(text, "\x1b[") {
		plain = colourCode().ReplaceAllString(text, "")
	}
	masked := plain
	if m.anywhere != nil {
		masked = m.anywhere.Replace(masked)
	}
	for _, word := range m.words {
		masked = maskWord(masked, word)
	}
	if masked == plain {
		return text
	}
	return masked
}

func maskWord(text, word string) string {
	var masked strings.Builder
	copied := 0
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return masked.String() + text[copied:]
		}
		start, end := from+i, from+i+len(word)
		if from = start + 1; !isAlphanumeric(text, start-1) && !isAlphanumeric(text, end) {
			masked.WriteString(text[copied:start] + Mask)
			copied, from = end, end
		}
	}
}

func isAlphanumeric(text string, i int) bool {
	return i >= 0 && i < len(text) && (text[i]-'0' <= 9 || (text[i]|0x20)-'a' < 26)
}
