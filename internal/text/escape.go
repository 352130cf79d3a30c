// Package text makes users' text safe for each plain output, and formats numbers and tables.
package text

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Control sequences, operating system commands and two-character escapes.
var ansiEscape = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[@-Z\\-_])`)

// Plain removes escape sequences and control characters, keeping tabs and line feeds.
func Plain(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	if strings.IndexByte(s, 0x1b) >= 0 {
		s = ansiEscape.ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r > 0x2000 && unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s)
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Line makes s one line that is safe on a terminal and in a CI log, where "##[" would start a
// command of the CI's runner. Callers must not put it at the start of a line, where "::" does too.
func Line(s string) string {
	s = strings.Join(strings.Fields(Plain(s)), " ")
	return logCommand.Replace(s)
}

// Log is Line for text whose lines and spacing matter. Callers must put something before each line.
func Log(s string) string { return logCommand.Replace(Plain(s)) }

var logCommand = strings.NewReplacer("##[", "# #[", "##vso[", "# #vso[", "##teamcity[", "# #teamcity[")

// Shorten cuts s to at most limit bytes, at a character boundary, and marks the cut.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	cut := max(limit-len("…"), 0)
	for cut > 0 && !utf8.RuneStart(s[cut]) {
		cut--
	}
	return s[:cut] + "…"
}

// Code puts s in a one-line Markdown code span, where it cannot become markup, a link or a mention.
func Code(s string) string {
	s = Line(s)
	if s == "" {
		return ""
	}
	fence := fenceFor(s, 1)
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// CodeBlock puts s in a fenced Markdown block, which ends with a line feed.
func CodeBlock(s string) string {
	s = strings.Trim(Plain(s), "\n")
	fence := fenceFor(s, 3)
	return fence + "text\n" + s + "\n" + fence + "\n"
}

// fenceFor gives a run of backticks that is longer than any in s.
func fenceFor(s string, least int) string {
	run := 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Markdown escapes a sentence that may quote users' text, for a paragraph, list item or table cell.
// Forges find mentions and references after unescaping, so a zero-width space breaks those.
func Markdown(s string) string { return markdownEscaper.Replace(Line(s)) }

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@\u200b", "#", "\\#\u200b", "!", "!\u200b",
	"://", ":\u200b//", "www.", "www\u200b.",
)
