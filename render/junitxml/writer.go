package junitxml

import (
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/repmerge/repmerge/internal/text"
)

const flushAt = 64 << 10

// writer appends XML to a buffer. encoding/xml would take longer than the rest of a merge.
type writer struct {
	buffer []byte
	out    io.Writer
	err    error
}

func (w *writer) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

func (w *writer) raw(markup string) { w.buffer = append(w.buffer, markup...) }

// attribute writes markup that ends in an opening quote, then the value and its closing quote.
func (w *writer) attribute(opening, value string) {
	w.raw(opening)
	w.escape(value, true)
	w.raw(`"`)
}

func (w *writer) number(opening string, n int) {
	w.raw(opening)
	w.buffer = append(strconv.AppendInt(w.buffer, int64(n), 10), '"')
}

func (w *writer) seconds(d time.Duration) {
	w.raw(` time="`)
	millis := d.Round(time.Millisecond).Milliseconds()
	w.buffer = append(strconv.AppendInt(w.buffer, millis/1000, 10), '.', byte('0'+millis/100%10), byte('0'+millis/10%10), byte('0'+millis%10), '"')
}

var isOrdinary = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = !strings.ContainsRune(`<>&"`, c)
	}
	return table
}()

// escape drops colours, and replaces the characters that XML 1.0 forbids.
func (w *writer) escape(s string, inAttribute bool) {
	from := 0
	for i := 0; i < len(s); {
		if isOrdinary[s[i]] {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		replacement := ""
		switch {
		case r == 0x1b:
			w.raw(s[from:i])
			w.escape(text.Plain(s[i:]), inAttribute)
			return
		case r == '<':
			replacement = "&lt;"
		case r == '>':
			replacement = "&gt;"
		case r == '&':
			replacement = "&amp;"
		case r == '"' || r == '\n' || r == '\t' || r == '\r':
			if inAttribute {
				replacement = "&#" + strconv.Itoa(int(r)) + ";"
			}
		case r < ' ' || r == utf8.RuneError || r == 0xfffe || r == 0xffff:
			replacement = "\uFFFD"
		}
		if i += size; replacement != "" {
			w.raw(s[from : i-size])
			w.raw(replacement)
			from = i
		}
	}
	w.raw(s[from:])
}
