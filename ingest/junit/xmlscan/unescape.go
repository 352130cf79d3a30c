package xmlscan

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// Unescape expands the references in raw text. The result is raw itself if it has none, and
// otherwise lives in scratch until that is used again.
func (s *Scanner) Unescape(raw []byte, scratch *[]byte) []byte {
	next := bytes.IndexByte(raw, '&')
	if next < 0 {
		return raw
	}
	text := (*scratch)[:0]
	for ; next >= 0; next = bytes.IndexByte(raw, '&') {
		text, raw = append(text, raw[:next]...), raw[next+1:]
		name, _, ended := bytes.Cut(raw[:min(len(raw), 12)], []byte{';'})
		if char, known := reference(name); ended && known {
			text, raw = utf8.AppendRune(text, char), raw[len(name)+1:]
		} else {
			s.Flag("%q is neither a known reference nor an escaped ampersand", "&"+string(name))
			text = append(text, '&')
		}
	}
	text = append(text, raw...)
	*scratch = text
	return text
}

// reference gives U+FFFD for NUL and lone surrogates, which runners do write.
func reference(name []byte) (rune, bool) {
	switch string(name) {
	case "lt":
		return '<', true
	case "gt":
		return '>', true
	case "amp":
		return '&', true
	case "quot":
		return '"', true
	case "apos":
		return '\'', true
	}
	if len(name) < 2 || name[0] != '#' {
		return 0, false
	}
	digits, base := name[1:], 10
	if digits[0]|0x20 == 'x' {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseUint(string(digits), base, 31)
	if code == 0 {
		code = utf8.RuneError
	}
	return rune(code), err == nil
}
