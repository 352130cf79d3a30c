package selector

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/repmerge/repmerge/result"
)

// quote makes one shell word. It parts "##", which could start a command in a CI log.
func quote(word string) string {
	plain := func(r rune) bool {
		return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:=,+@", r))
	}
	if word != "" && word[0] != '=' && strings.TrimFunc(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(strings.ReplaceAll(word, "'", `'\''`), "##", "#''#") + "'"
}

// Words gives the shell text for a list of arguments.
func Words(values ...string) string { return prefixed("", values...) }

func prefixed(prefix string, values ...string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quote(prefix + value)
	}
	return strings.Join(quoted, " ")
}

// operand keeps a path from being read as an option or an argument file.
func operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}

func invisible(r rune) bool {
	return unicode.IsControl(r) || r > 0x2000 && unicode.Is(unicode.Bidi_Control, r)
}

func printable(s string) bool { return !strings.ContainsFunc(s, invisible) }

// backslashed puts a backslash before each character of special.
func backslashed(s, special string) string {
	var out strings.Builder
	for _, r := range s {
		if strings.ContainsRune(special, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// jsPattern gives a JavaScript regular expression for a literal text.
func jsPattern(s string) string {
	var out strings.Builder
	for _, r := range backslashed(s, `\^$.*+?()[]{}|`) {
		switch {
		case invisible(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		case r == unicode.ReplacementChar: // what XML could not carry
			out.WriteString(`[^]`)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// anyOf joins patterns into one that can be anchored.
func anyOf(patterns []string) string {
	if len(patterns) == 1 {
		return patterns[0]
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

// byName is the list entry of runners whose lists hold what their options do.
func byName(_ *result.Test, t target) []string { return []string{t.name} }
