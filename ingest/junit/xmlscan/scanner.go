// Package xmlscan is an XML tokenizer whose memory does not depend on its input. Text and CDATA
// arrive in pieces, and the middle of a huge attribute is cut. The tokenizers on offer hold each
// text whole, which a log of 400 MB rules out.
//
// It accepts control characters and invalid UTF-8, which test runners write freely. It checks that
// tags balance, and it expands no entities of a DOCTYPE.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/repmerge/repmerge/ingest/source"
)

const (
	maxDepth      = 512
	maxAttributes = 1000
	maxTagSize    = 8 << 20
	bufferSize    = 256 << 10
)

// Kind says what a token is.
type Kind uint8

// The kinds of token. A self-closing tag gives Start and then End.
const (
	Done Kind = iota // the input ended, or Err is set
	Start
	End
	Text    // a piece of text, with its references not yet expanded
	Literal // a piece of CDATA
	Comment // a piece of a comment
)

// Attribute is a name and its raw value.
type Attribute struct{ Name, Value []byte }

// Scanner reads tokens. Its fields are valid until the next call of Next.
type Scanner struct {
	Data       []byte // a tag's name without its prefix, or the piece of text
	Attributes []Attribute

	input   io.Reader // nil once it is used up
	buffer  []byte
	at      int
	lines   int    // before the buffer
	open    []byte // the names of the open elements, end to end
	starts  []int  // where each of them starts
	closing bool   // a self-closing tag awaits its End
	section *section
	err     error
	flaw    error
}

// section is markup that runs to a terminator and may be of any length.
type section struct {
	opener, terminator string
	kind               Kind // Done for those that are passed over
}

var sections = []section{{"<![CDATA[", "]]>", Literal}, {"<!--", "-->", Comment}, {"<?", "?>", Done}}

// Reset starts on a stream.
func (s *Scanner) Reset(input io.Reader) {
	s.ResetBytes(make([]byte, 0, bufferSize))
	s.input = input
}

// ResetBytes starts on a whole document, which it leaves unchanged.
func (s *Scanner) ResetBytes(document []byte) {
	*s = Scanner{buffer: document, Attributes: s.Attributes[:0], open: s.open[:0], starts: s.starts[:0]}
}

// Err gives the damage that ended the scan, else the first flaw that it read past.
func (s *Scanner) Err() error {
	if s.err != nil {
		return s.err
	}
	return s.flaw
}

// Depth is the number of open elements.
func (s *Scanner) Depth() int { return len(s.starts) }

func (s *Scanner) line() int { return s.lines + bytes.Count(s.buffer[:s.at], []byte{'\n'}) + 1 }

func (s *Scanner) fail(err error) Kind {
	if s.err == nil {
		s.err = &source.Damage{Line: s.line(), Err: err}
	}
	return Done
}

func (s *Scanner) malformed(format string, args ...any) error {
	return &source.Damage{
		Line: s.line(), Err: fmt.Errorf("malformed XML: "+format, args...),
		Remedy: "Check that only one process writes this file, and that its reporter escapes text.",
	}
}

// Flag notes a flaw after which reading can go on.
func (s *Scanner) Flag(format string, args ...any) {
	if s.flaw == nil {
		s.flaw = s.malformed(format, args...)
	}
}

// fill reads more, keeping what is unread. It reports whether any came.
func (s *Scanner) fill() bool {
	if s.input == nil {
		return false
	}
	s.lines += bytes.Count(s.buffer[:s.at], []byte{'\n'})
	unread := s.buffer[s.at:]
	if len(unread) > cap(s.buffer)/2 {
		s.buffer = make([]byte, 0, 2*cap(s.buffer))
	}
	s.buffer, s.at = append(s.buffer[:0], unread...), 0
	before := len(s.buffer)
	for len(s.buffer) < cap(s.buffer) && s.input != nil {
		n, err := s.input.Read(s.buffer[len(s.buffer):cap(s.buffer)])
		s.buffer = s.buffer[:len(s.buffer)+n]
		if err != nil {
			if s.input = nil; !errors.Is(err, io.EOF) {
				s.flaw = &source.Damage{Err: err}
			}
		}
	}
	return len(s.buffer) > before
}

func (s *Scanner) cutOff() Kind {
	s.at = len(s.buffer)
	return s.fail(io.ErrUnexpectedEOF)
}

// Next reads one token.
func (s *Scanner) Next() Kind {
	if s.closing {
		s.closing = false
		s.pop()
		return End
	}
	for s.err == nil {
		const lookAhead = 16 // enough to tell the kinds of markup apart, and for any reference
		if len(s.buffer)-s.at < lookAhead {
			s.fill()
		}
		rest := s.buffer[s.at:]
		switch {
		case len(rest) == 0 && (s.section != nil || len(s.starts) > 0):
			return s.cutOff()
		case len(rest) == 0:
			return Done
		case s.section != nil:
			if kind := s.sectionPiece(rest); kind != Done {
				return kind
			}
		case rest[0] != '<':
			return s.text(rest, lookAhead)
		case len(rest) > 1 && (rest[1] == '!' || rest[1] == '?') && s.openSection(rest):
		default:
			if kind := s.tag(); kind != Done {
				return kind
			}
		}
	}
	return Done
}

func (s *Scanner) text(rest []byte, lookAhead int) Kind {
	end := bytes.IndexByte(rest, '<')
	if end < 0 {
		end = len(rest)
		tail := max(end-lookAhead+1, 1)
		if split := bytes.LastIndexByte(rest[tail:], '&'); split >= 0 && s.input != nil {
			end = tail + split // a reference must not straddle two pieces
		}
	}
	s.Data, s.at = rest[:end], s.at+end
	return Text
}

func (s *Scanner) openSection(rest []byte) bool {
	for i := range sections {
		if bytes.HasPrefix(rest, []byte(sections[i].opener)) {
			s.section, s.at = &sections[i], s.at+len(sections[i].opener)
			return true
		}
	}
	return false
}

func (s *Scanner) sectionPiece(rest []byte) Kind {
	within := s.section
	end := bytes.Index(rest, []byte(within.terminator))
	if end >= 0 {
		s.section, s.at = nil, s.at+len(within.terminator)
	} else if end = len(rest); s.input != nil {
		end -= len(within.terminator) - 1
	}
	s.Data, s.at = rest[:end], s.at+end
	return within.kind
}

func (s *Scanner) pop() {
	last := len(s.starts) - 1
	s.open, s.starts = s.open[:s.starts[last]], s.starts[:last]
}
