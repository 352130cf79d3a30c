package jsonscan

import (
	"bytes"
	"iter"

	"github.com/repmerge/repmerge/ingest/source"
)

// Members reads an object. Each key is valid until its value is asked for.
func (s *Scanner) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) { s.members(yield) }
}

// Elements reads an array, and gives each element's index.
func (s *Scanner) Elements() iter.Seq[int] {
	return func(yield func(int) bool) { s.elements(yield) }
}

// Member reads an object for the sake of one member: the loop's body runs at its value.
func (s *Scanner) Member(name string) func(yield func() bool) {
	return func(yield func() bool) {
		s.members(func(key []byte) bool { return string(key) != name || yield() })
	}
}

func (s *Scanner) members(yield func([]byte) bool) {
	for more := s.enter('{', '}'); more; more = s.advance('}') {
		key := s.readKey()
		if s.unread = true; yield != nil && s.err == nil && !yield(key) {
			yield = nil
		}
	}
}

func (s *Scanner) elements(yield func(int) bool) {
	for i, more := 0, s.enter('[', ']'); more; i, more = i+1, s.advance(']') {
		if s.unread = true; yield != nil && !yield(i) {
			yield = nil
		}
	}
}

// enter opens a container and reports whether it holds anything.
func (s *Scanner) enter(opening, closing byte) bool {
	if s.Peek() != opening {
		s.Skip()
		return false
	}
	s.next++
	s.unread = false
	if s.Peek() == closing {
		s.next++
		return false
	}
	if s.depth++; s.depth > maxDepth {
		s.Fail(source.OverLimit(0, "the JSON is nested more than %d deep", maxDepth))
	} else if !s.More() {
		s.unexpected("a value")
	}
	return s.err == nil
}

// advance moves past the current value and reports whether its container holds another.
func (s *Scanner) advance(closing byte) bool {
	if s.unread {
		s.Skip()
	}
	switch s.Peek() {
	case ',':
		s.next++
		return true
	case closing:
		s.next++
		s.depth--
	default:
		s.unexpected("a comma or " + string(closing))
	}
	return false
}

func (s *Scanner) readKey() []byte {
	if s.Peek() != '"' {
		s.unexpected("a key")
		return nil
	}
	rest := s.window[s.next+1:]
	if end := plainLength(rest); end+1 < len(rest) && rest[end] == '"' && rest[end+1] == ':' {
		s.next += end + 3
		return rest[:end]
	}
	s.key = s.key[:0]
	if s.copyString(&s.key); s.Peek() != ':' {
		s.unexpected("a colon")
		return nil
	}
	s.next++
	return s.key
}

type limitedKey []byte

func (k *limitedKey) Write(text []byte) (int, error) {
	if *k = append(*k, text...); len(*k) > maxKeySize {
		return 0, source.OverLimit(0, "a JSON key is longer than %d MB", maxKeySize>>20)
	}
	return len(text), nil
}

// Skip passes over a value, and checks it on the way.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case '{':
		s.members(nil)
	case '[':
		s.elements(nil)
	case '"':
		if _, ok := s.plainString(); !ok {
			s.copyString(nil)
		}
	default:
		s.literal()
	}
	s.unread = false
}

// AtLineStart reports whether the next line that is not blank starts with c, without indentation.
// Call it where a line starts or ends.
func (s *Scanner) AtLineStart(c byte) bool {
	for s.has(1) && (s.window[s.next] == '\n' || s.window[s.next] == '\r') {
		if s.window[s.next] == '\n' {
			s.line++
		}
		s.next++
	}
	return s.has(1) && s.window[s.next] == c
}

// TextLine reads the rest of a line that is not JSON, for streams that mix the two. The line is
// shortened like a message, and is valid until the next call.
func (s *Scanner) TextLine() []byte {
	s.clip.Limit = source.MessageLimit
	for found := false; !found && s.has(1); {
		var text []byte
		text, _, found = bytes.Cut(s.window[s.next:], []byte("\n"))
		_, _ = s.clip.Write(text)
		s.next += len(text)
	}
	return bytes.TrimSuffix(s.clip.Take(), []byte("\r"))
}

// IsObject reports whether a text begins as a JSON object does.
func IsObject(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("{"))
}
