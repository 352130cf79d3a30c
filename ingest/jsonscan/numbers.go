package jsonscan

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/repmerge/repmerge/result"
)

// Number reads a number, or a string that holds one.
func (s *Scanner) Number() (value float64, ok bool) { return parseNumber(s.Bytes()) }

// Int reads a count, an index or a line number. It is 0 for anything else.
func (s *Scanner) Int() int {
	if value, ok := s.Number(); ok && math.Abs(value) <= math.MaxInt32 {
		return int(value)
	}
	return 0
}

// Bool reads a boolean.
func (s *Scanner) Bool() bool { return string(s.Bytes()) == "true" }

// Duration reads a number of units. A negative or absurd one is unknown.
func (s *Scanner) Duration(unit time.Duration) (_ time.Duration, known bool) {
	const longest = 10 * 365 * 24 * time.Hour
	value, ok := s.Number()
	if value *= float64(unit); !ok || value < 0 || value > float64(longest) {
		return 0, false
	}
	return time.Duration(math.Round(value)), true
}

// Instant reads milliseconds since 1970, or an RFC 3339 time. It is 0 for anything else.
func (s *Scanner) Instant() result.Instant {
	const latest = 7e15 // in the 22nd century, so that any two instants are a Duration apart
	text := s.Bytes()
	var moment time.Time
	var microseconds float64
	if len(text) > 10 && text[4] == '-' && moment.UnmarshalText(text) == nil {
		microseconds = float64(moment.UnixMicro())
	} else if milliseconds, ok := parseNumber(text); ok {
		microseconds = math.Round(milliseconds * 1000)
	}
	if microseconds < 0 || microseconds > latest {
		return 0
	}
	return result.Instant(microseconds)
}

func parseNumber(text []byte) (float64, bool) {
	if whole, ok := parseDigits(text); ok || len(text) == 0 {
		return float64(whole), ok
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil && !math.IsNaN(value)
}

func parseDigits(text []byte) (value int64, ok bool) {
	for _, digit := range text {
		if digit -= '0'; digit > 9 {
			return 0, false
		}
		value = value*10 + int64(digit)
	}
	return value, len(text) > 0 && len(text) <= 18
}

// literal reads a number, true, false or null.
func (s *Scanner) literal() []byte {
	const longest = 1024
	s.has(longest)
	rest := s.window[s.next:min(s.next+longest, len(s.window))]
	end, digits := 0, true
	for ; end < len(rest); end++ {
		if c := rest[end]; c-'0' > 9 {
			if (c|0x20)-'a' >= 26 && c != '.' && c != '-' && c != '+' {
				break
			}
			digits = false
		}
	}
	switch text := rest[:end]; {
	case end == 0:
		s.unexpected("a value")
	case s.next+end == len(s.window) && s.depth > 0 && end < longest:
		s.Fail(io.ErrUnexpectedEOF)
	case digits && (end == 1 || text[0] != '0'), string(text) == "false", string(text) == "true", json.Valid(text):
		s.next += end
		return text
	default:
		s.Fail(fmt.Errorf("the JSON has %.20q where a value should be", text))
	}
	return nil
}
