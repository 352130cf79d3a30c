package xmlscan

import (
	"bytes"

	"github.com/repmerge/repmerge/ingest/source"
)

// Each parser below returns the size of the tag, or one of these.
const (
	needMore  = 0
	malformed = -1
)

// tag reads the tag at the start of the unread bytes. It gives Done for a DOCTYPE too.
func (s *Scanner) tag() Kind {
	for {
		rest := s.buffer[s.at:]
		kind, size, openValue := Start, needMore, 0
		switch {
		case len(rest) < 2:
		case rest[1] == '/':
			kind, size = End, s.endTag(rest)
		case rest[1] == '!':
			kind, size = Done, doctype(rest)
		default:
			size, openValue = s.startTag(rest)
		}
		switch {
		case size > 0:
			s.at += size
			return kind
		case s.err != nil:
			return Done
		case size == malformed:
			s.err = s.malformed("cannot read the tag %q", rest[:min(len(rest), 30)])
			return Done
		case s.input != nil && openValue > 0 && len(rest)-openValue > 4*source.LogLimit:
			s.shortenValue(s.at + openValue)
		case len(rest) > maxTagSize:
			s.err = source.OverLimit(s.line(), "a tag is longer than %d MB", maxTagSize>>20)
			return Done
		}
		if !s.fill() {
			return s.cutOff()
		}
	}
}

// shortenValue cuts the middle out of the unfinished attribute value that ends the buffer.
func (s *Scanner) shortenValue(start int) {
	from, to := start+source.LogLimit/4, len(s.buffer)-source.LogLimit/4
	const longestReference = 12
	if i := bytes.LastIndexByte(s.buffer[from-longestReference:from], '&'); i >= 0 {
		from += i - longestReference
	}
	s.lines += bytes.Count(s.buffer[from:to], []byte{'\n'})
	s.buffer = append(append(s.buffer[:from], " [… cut by repmerge …] "...), s.buffer[to:]...)
}

var isDelimiter = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '=': true, '/': true, '>': true, '<': true, '"': true, '\'': true}

func skipName(b []byte, i int) int {
	for i < len(b) && !isDelimiter[b[i]] {
		i++
	}
	return i
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && b[i] <= ' ' {
		i++
	}
	return i
}

// startTag also gives the offset of an attribute value that the bytes end in, if they do.
func (s *Scanner) startTag(b []byte) (size, openValue int) {
	nameEnd := skipName(b, 1)
	if nameEnd == 1 {
		return malformed, 0
	}
	s.Attributes = s.Attributes[:0]
	for i := skipSpace(b, nameEnd); i < len(b); i = skipSpace(b, i) {
		if b[i] == '>' {
			return s.push(b[1:nameEnd], i+1), 0
		}
		if i+1 == len(b) {
			break
		}
		if b[i] == '/' && b[i+1] == '>' {
			size = s.push(b[1:nameEnd], i+2)
			s.closing = size > 0
			return size, 0
		}
		name := b[i:skipName(b, i)]
		equals := skipSpace(b, i+len(name))
		quote := skipSpace(b, equals+1)
		if quote >= len(b) {
			break
		}
		if len(name) == 0 || b[equals] != '=' || b[quote] != '"' && b[quote] != '\'' {
			return malformed, 0
		}
		length := bytes.IndexByte(b[quote+1:], b[quote])
		if length < 0 {
			return needMore, quote + 1
		}
		if len(s.Attributes) == maxAttributes {
			s.err = source.OverLimit(s.line(), "a tag has more than %d attributes", maxAttributes)
			return malformed, 0
		}
		i = quote + 1 + length + 1
		s.Attributes = append(s.Attributes, Attribute{name, b[quote+1 : i-1]})
	}
	return needMore, 0
}

func (s *Scanner) push(name []byte, size int) int {
	const longestName = 1024
	if len(s.starts) == maxDepth {
		s.err = source.OverLimit(s.line(), "elements are nested more than %d deep", maxDepth)
	}
	if s.err != nil || len(name) > longestName {
		return malformed
	}
	s.starts, s.open = append(s.starts, len(s.open)), append(s.open, name...)
	s.Data = name[bytes.IndexByte(name, ':')+1:]
	return size
}

func (s *Scanner) endTag(b []byte) int {
	name := b[2:skipName(b, 2)]
	end := skipSpace(b, 2+len(name))
	switch {
	case end == len(b):
		return needMore
	case b[end] != '>' || len(s.starts) == 0:
		return malformed
	}
	if open := s.open[s.starts[len(s.starts)-1]:]; !bytes.Equal(open, name) {
		s.err = s.malformed("<%s> is closed by </%.40s>", open, name)
		return malformed
	}
	s.pop()
	return end + 1
}

func doctype(b []byte) int {
	const opener = "<!DOCTYPE"
	if len(b) < len(opener) {
		return needMore
	}
	if !bytes.EqualFold(b[:len(opener)], []byte(opener)) {
		return malformed
	}
	depth := 0
	for i, c := range b {
		switch c {
		case '<':
			depth++
		case '>':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return needMore
}
