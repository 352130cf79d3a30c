package jsonscan

import (
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/ingest/source"
)

// Bytes reads a string, a number or a boolean as text, which is shortened like a message. It is
// valid until the next call, and may not be valid UTF-8.
func (s *Scanner) Bytes() []byte {
	s.unread = false
	switch s.Peek() {
	case '"':
		start := s.next
		if text, ok := s.plainString(); ok && len(text) <= source.MessageLimit {
			return text
		}
		s.next, s.clip.Limit = start, source.MessageLimit
		s.copyString(&s.clip)
		if text := s.clip.Take(); s.err == nil {
			return text
		}
	case '{', '[', 'n':
		s.Skip()
	default:
		return s.literal()
	}
	return nil
}

// Long is Bytes for a text that is shortened like a log. It is valid UTF-8.
func (s *Scanner) Long() []byte {
	s.clip.Limit = source.LogLimit
	s.Copy(&s.clip)
	return s.clip.Take()
}

// String is Bytes as a string of valid UTF-8.
func (s *Scanner) String() string { return valid(s.Bytes()) }

// Shared is String for a text that recurs, such as a host's name. It seldom allocates.
func (s *Scanner) Shared() string {
	text := s.Bytes()
	known := &s.shared[xxh3.Hash(text)%uint64(len(s.shared))]
	if *known != string(text) {
		*known = valid(text)
	}
	return *known
}

// ID reads a text that is only ever compared, as a hash. It is 0 for an empty one.
func (s *Scanner) ID() uint64 {
	if text := s.Bytes(); len(text) > 0 {
		return xxh3.Hash(text)
	}
	return 0
}

// Copy writes a string of any length, piece by piece. An error from w stops the scanner.
func (s *Scanner) Copy(w io.Writer) {
	if s.Peek() != '"' {
		s.Skip()
		return
	}
	s.unread = false
	s.copyString(w)
}

func valid(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	return source.Message(text)
}

// plainString reads the usual string: one without escapes that ends within the window.
func (s *Scanner) plainString() ([]byte, bool) {
	rest := s.window[s.next+1:]
	end := plainLength(rest)
	if end == len(rest) || rest[end] != '"' {
		return nil, false
	}
	s.next += end + 2
	return rest[:end], true
}

// plainLength counts the bytes before the first quote, backslash or control character, eight at a time.
func plainLength(text []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	i := 0
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:])
		// Each subtraction sets the high bit of an ASCII byte only if it is the one sought.
		quotes, backslashes, controls := (word^(ones*'"'))-ones, (word^(ones*'\\'))-ones, word-ones*' '
		if found := (quotes | backslashes | controls) &^ word & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] != '"' && text[i] != '\\' && text[i] >= ' ' {
		i++
	}
	return i
}

// copyString reads the string that the scanner is at, and writes it unless w is nil.
func (s *Scanner) copyString(w io.Writer) {
	s.next++
	for closed := false; !closed && s.err == nil; {
		s.spare, closed = s.unescape(s.spare[:0])
		if w != nil && len(s.spare) > 0 {
			if _, err := w.Write(s.spare); err != nil {
				s.Fail(err)
			}
		}
	}
}

// unescape appends the next piece of a string, and reports whether that was the last.
func (s *Scanner) unescape(piece []byte) (_ []byte, closed bool) {
	for len(piece) < source.HeadSize/2 {
		if !s.has(1) {
			s.Fail(io.ErrUnexpectedEOF)
			break
		}
		rest := s.window[s.next:]
		end := plainLength(rest)
		piece = append(piece, rest[:end]...)
		s.next += end
		switch {
		case end == len(rest):
		case rest[end] == '"':
			s.next++
			return piece, true
		case rest[end] == '\\':
			piece = utf8.AppendRune(piece, s.escape())
		default:
			s.unexpected("a closing quote")
		}
	}
	return piece, false
}

var simpleEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (s *Scanner) escape() rune {
	const size = len(`\u0000`)
	s.has(2 * size)
	rest := s.window[s.next:]
	if len(rest) >= 2 && simpleEscapes[rest[1]] != 0 {
		s.next += 2
		return rune(simpleEscapes[rest[1]])
	}
	first, ok := codeUnit(rest)
	switch {
	case !ok && len(rest) < size:
		s.Fail(io.ErrUnexpectedEOF)
	case !ok:
		s.Fail(errors.New("a JSON string has a backslash that starts no escape"))
	default:
		s.next += size
		if utf16.IsSurrogate(first) {
			second, _ := codeUnit(rest[size:])
			if first = utf16.DecodeRune(first, second); first != utf8.RuneError {
				s.next += size
			}
		}
	}
	return first
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return utf8.RuneError, false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), err == nil
}
