package result

import (
	"fmt"
	"io"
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
func (l Log) String() string {
	if l.spilled == nil {
		return l.text
	}
	text := make([]byte, l.spilled.Size())
	if _, err := l.spilled.ReadAt(text, 0); err != nil {
		return fmt.Sprintf("[repmerge could not read this text back: %v]", err)
	}
	return string(text)
}
