// Package jsonscan reads JSON in one pass and in constant memory. The JSON libraries hold at least
// a whole string at a time, and one string of a test report can be a video.
//
// A reader asks for the values that it wants and the rest are skipped. A value of another type than
// the one asked for reads as empty. After the first error every value reads as empty and every loop
// ends, so a reader checks for an error once, when it closes the scanner.
package jsonscan

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/repmerge/repmerge/ingest/source"
)

// Limits past which a file is refused.
const (
	maxDepth   = 1000
	maxKeySize = 1 << 20
)

// Scanner reads a stream of JSON values.
type Scanner struct {
	reader io.Reader // nil once window holds all that is left
	window []byte
	next   int // the index in window of the first unread byte
	line   int
	depth  int
	unread bool // the value of the current member or element has not been asked for
	err    error

	buffer []byte
	key    limitedKey
	clip   source.Clip
	spare  []byte
	shared [512]string
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// Open starts at the beginning of a file.
func Open(in *source.Input) *Scanner {
	if in.Whole {
		return Over(in.Head)
	}
	s := Over(nil)
	if s.reader = in.Reader; s.buffer == nil {
		s.buffer = make([]byte, source.HeadSize)
	}
	return s
}

// Over reads text that is in memory.
func Over(text []byte) *Scanner {
	s := scanners.Get().(*Scanner)
	s.reader, s.window, s.next, s.line, s.depth, s.err = nil, text, 0, 1, 0, nil
	return s
}

// Close returns the first error, with its line. The scanner must not be used afterwards.
func (s *Scanner) Close() error {
	err := s.err
	s.reader, s.window = nil, nil
	scanners.Put(s)
	return err
}

// Finish is Close for a file that must hold nothing after the value that was read.
func (s *Scanner) Finish() error {
	if s.More() {
		s.Fail(errors.New("more text follows the end of the JSON"))
	}
	return s.Close()
}

// Failed says that an error has stopped the scanner, so the last value may not be whole.
func (s *Scanner) Failed() bool { return s.err != nil }

// Fail stops the scanner with an error at the current line, unless it has one already.
func (s *Scanner) Fail(err error) {
	if s.err != nil {
		return
	}
	damage, ok := errors.AsType[*source.Damage](err)
	if !ok {
		damage = &source.Damage{Err: err}
	}
	damage.Line = s.line
	s.err, s.reader, s.window, s.next = damage, nil, nil, 0
}

func (s *Scanner) unexpected(wanted string) {
	if s.next == len(s.window) {
		s.Fail(io.ErrUnexpectedEOF)
	} else {
		s.Fail(fmt.Errorf("the JSON has %q where %s should be", s.window[s.next:s.next+1], wanted))
	}
}

// More reports whether anything but white space is left.
func (s *Scanner) More() bool { return s.Peek() != 0 || s.next < len(s.window) }

// Peek gives the first byte of the next value, or 0 at the end.
func (s *Scanner) Peek() byte {
	if s.next < len(s.window) && s.window[s.next] > ' ' {
		return s.window[s.next]
	}
	return s.skipSpace()
}

func (s *Scanner) skipSpace() byte {
	const eightSpaces = 0x2020202020202020
	for s.has(1) {
		window, i := s.window, s.next
		for ; i < len(window); i++ {
			switch window[i] {
			case '\n':
				s.line++
				for i+9 <= len(window) && binary.LittleEndian.Uint64(window[i+1:]) == eightSpaces {
					i += 8
				}
			case ' ', '\t', '\r':
			default:
				s.next = i
				return window[i]
			}
		}
		s.next = i
	}
	return 0
}

// has reports whether a few more bytes are there. It may move the window, and so spoil slices of it.
func (s *Scanner) has(count int) bool {
	return len(s.window)-s.next >= count || s.refill(count)
}

func (s *Scanner) refill(count int) bool {
	for s.reader != nil && len(s.window)-s.next < count {
		kept := copy(s.buffer, s.window[s.next:])
		read, err := s.reader.Read(s.buffer[kept:])
		s.window, s.next = s.buffer[:kept+read], 0
		if errors.Is(err, io.EOF) {
			s.reader = nil
		} else if err != nil && read == 0 {
			s.Fail(err)
		}
	}
	return len(s.window)-s.next >= count
}
