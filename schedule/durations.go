package schedule

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/repmerge/repmerge/internal/text"
)

// By says what a duration is of.
type By string

// The kinds of item.
const (
	ByFile  By = "file"
	ByClass By = "class"
	ByTest  By = "test"
)

// Durations is a snapshot of estimates, which every shard of a run must share.
type Durations struct {
	By    By
	Runs  int        // how many runs the estimates draw on
	Items []Estimate // sorted by name
}

// Estimate is an item's expected duration. The durations file does not keep its evidence.
type Estimate struct {
	Item
	Runs     int     // how many runs timed it
	PassRate float64 // of its attempts that passed or failed
}

const schema = 1

// MaxDuration bounds an item or an overhead. Anything longer is a mistake.
const MaxDuration = 7 * 24 * time.Hour

type durationsFile struct {
	Schema float64    `json:"schema"` // a tool that saves the file again may write 1.0
	By     By         `json:"by"`
	Runs   float64    `json:"runs"`
	Items  []fileItem `json:"items"`
}

type fileItem struct {
	Name    string   `json:"name"`
	Seconds *float64 `json:"seconds"`
}

// Write writes the durations file.
func (d *Durations) Write(w io.Writer) error {
	file := durationsFile{schema, d.By, float64(d.Runs), make([]fileItem, len(d.Items))}
	for i, item := range d.Items {
		file.Items[i] = fileItem{item.Name, new(Seconds(item.Duration))}
	}
	return text.WriteJSON(w, file)
}

// Seconds rounds to milliseconds, which print without a tail of digits.
func Seconds(d time.Duration) float64 {
	return float64(d.Round(time.Millisecond).Milliseconds()) / 1000
}

// ParseDurations reads what Write wrote in this release or an earlier one.
func ParseDurations(content []byte) (*Durations, error) {
	var file durationsFile
	err := json.Unmarshal(content, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(content[:syntax.Offset], []byte("\n")), err)
	}
	file.By = By(strings.ToLower(strings.TrimSpace(string(file.By))))
	mismatch, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case file.Schema > schema:
		return nil, fmt.Errorf("it has schema %g, from a later repmerge than this one", file.Schema)
	case mismatch != nil && mismatch.Field != "":
		return nil, fmt.Errorf("line %d: %s cannot be a %s", 1+bytes.Count(content[:mismatch.Offset], []byte("\n")), mismatch.Field, mismatch.Value)
	case err != nil || file.Schema < 1 || file.Items == nil:
		return nil, errors.New("it is not in repmerge's own format")
	case file.By != ByFile && file.By != ByClass && file.By != ByTest:
		return nil, fmt.Errorf(`"by" is %q, not file, class or test`, file.By)
	}
	durations := &Durations{file.By, int(file.Runs), make([]Estimate, len(file.Items))}
	for i, item := range file.Items {
		if item.Name == "" || item.Seconds == nil || *item.Seconds < 0 || *item.Seconds > MaxDuration.Seconds() {
			return nil, fmt.Errorf("item %d (%q) needs a name, and seconds from 0 to %.0f", i+1, item.Name, MaxDuration.Seconds())
		}
		durations.Items[i].Item = Item{item.Name, time.Duration(math.Round(*item.Seconds*1e6)) * time.Microsecond}
	}
	return durations, nil
}
