package source

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// The most that is kept of one text; the middle of a longer one is cut.
const (
	LogLimit     = 256 << 10
	MessageLimit = 8 << 10
)

// Clip collects a text of any length in bounded memory, by keeping its head and its tail.
// The zero value keeps LogLimit bytes.
type Clip struct {
	Limit int
	kept  []byte
	cut   int64
}

// Write never fails.
func (c *Clip) Write(text []byte) (int, error) {
	limit := c.limit()
	for rest := text; len(rest) > 0; {
		piece := rest[:min(len(rest), limit)]
		rest = rest[len(piece):]
		if c.kept = append(c.kept, piece...); len(c.kept) > 2*limit {
			c.dropMiddle()
		}
	}
	return len(text), nil
}

// Drain moves in the text of another clip that has the same limit.
func (c *Clip) Drain(other *Clip) {
	_, _ = c.Write(other.kept)
	c.cut += other.cut
	other.kept, other.cut = other.kept[:0], 0
}

func (c *Clip) limit() int {
	if c.Limit == 0 {
		return LogLimit
	}
	return c.Limit
}

func (c *Clip) dropMiddle() {
	half := c.limit() / 2
	if excess := len(c.kept) - 2*half; excess > 0 {
		c.kept = append(c.kept[:half], c.kept[half+excess:]...)
		c.cut += int64(excess)
	}
}

// Len is the number of bytes held.
func (c *Clip) Len() int { return len(c.kept) }

// Take empties the clip and returns its text as valid UTF-8, with any cut marked. The text is valid
// until the next Write.
func (c *Clip) Take() []byte {
	c.dropMiddle()
	text := c.kept
	if c.cut > 0 {
		half := c.limit() / 2
		head, tail := bytes.ToValidUTF8(text[:half], nil), bytes.ToValidUTF8(text[half:], nil)
		text = fmt.Appendf(head, "\n[… repmerge cut %d bytes here …]\n%s", c.cut, tail)
	} else if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	c.kept, c.cut = c.kept[:0], 0
	return text
}

// Message gives a text as valid UTF-8 of about MessageLimit bytes at most.
func Message(text []byte) string {
	if len(text) <= MessageLimit && utf8.Valid(text) {
		return string(text)
	}
	clip := Clip{Limit: MessageLimit}
	_, _ = clip.Write(text)
	return string(clip.Take())
}
