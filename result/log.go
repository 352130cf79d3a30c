package result

import (
	"fmt"
	"io"
	"slices"
	"unsafe"
)

// Log is a long text, already shortened to a limit. It lives in memory or, once a run's logs have
// used their share of that, in a temporary file. The zero value is empty.
type Log struct {
	text    string
	spilled *io.SectionReader
}

// LogOf holds a text in memory.
func LogOf(text string) Log { return Log{text: text} }

// LogAt refers to a text in a file that stays open while the run is in use.
func LogAt(section *io.SectionReader) Log { return Log{spilled: section} }

// Len is the text's size in bytes.
func (l Log) Len() int {
	if l.spilled != nil {
		return int(l.spilled.Size())
	}
	return len(l.text)
}

// String returns the text as valid UTF-8. It is safe for concurrent use.
func (l Log) String() string { return l.View(new([]byte)) }

// View is String for a writer that goes through every log. It appends a spilled text to scratch
// rather than allocate, so the result is valid only until those bytes are reused.
func (l Log) View(scratch *[]byte) string {
	if l.spilled == nil {
		return l.text
	}
	from := len(*scratch)
	*scratch = slices.Grow(*scratch, l.Len())[:from+l.Len()]
	text := (*scratch)[from:]
	if _, err := l.spilled.ReadAt(text, 0); err != nil {
		return fmt.Sprintf("[repmerge could not read this text back: %v]", err)
	}
	return unsafe.String(unsafe.SliceData(text), len(text))
}
