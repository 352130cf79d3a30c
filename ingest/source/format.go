// Package source is what a format's reader works with: the files of folders and archives, their
// attachments, and bounded storage for long texts.
package source

import (
	"errors"
	"fmt"
	"io"

	"github.com/repmerge/repmerge/result"
)

// HeadSize is how much of a file a format sees when it decides whether the file is its own.
const HeadSize = 64 << 10

// Format reads one kind of report. Its functions are called concurrently.
type Format struct {
	Name string
	// Richness ranks the format against others that may report the same execution.
	Richness int
	// Companion, if set, recognises by their path the files that are never reports, such as attachments.
	Companion func(path string) bool
	// Claims recognises a file from its first HeadSize bytes of text. It also claims a damaged
	// file that it can tell was meant to be one of its own.
	Claims func(path string, head []byte) bool

	// Read reads a whole report. It keeps what it could read and returns the damage as an error.
	// The report comes with its Path, Format and Richness set.
	Read func(in *Input, report *result.Report) error

	// A format whose report is a folder of files has ReadPart and Assemble in place of Read.
	// ReadPart reads one file; a nil part is left out. Assemble gets one folder's parts in name order.
	ReadPart func(in *Input) (part any, err error)
	Assemble func(parts []any, report *result.Report)
}

// Input is an open file. It is valid only during the call that it was passed to; File outlives it.
type Input struct {
	*File
	// Reader gives the content without its byte order mark, as UTF-8 if there was one.
	io.Reader
	// Head is the start of what Reader gives, valid until the first read.
	Head []byte
	// Whole says that Head is all of the content, so a reader may skip Reader.
	Whole bool
	// Marked says that a byte order mark settled the encoding.
	Marked bool
	Spool  *Spool
}

// ErrUnrelated is returned by a reader that finds that the file it claimed is no report after all.
var ErrUnrelated = errors.New("not a test report")

// Damage is an error at a place in a file. Readers may return any other error too, and
// io.ErrUnexpectedEOF stands for a file that was cut off.
type Damage struct {
	Kind   result.ProblemKind // DamagedFile if empty
	Line   int
	Err    error
	Remedy string // a general one if empty
}

func (d *Damage) Error() string { return d.Err.Error() }
func (d *Damage) Unwrap() error { return d.Err }

// OverLimit refuses input past a stated limit, as in OverLimit(12, "a tag is longer than %d MB", 16).
func OverLimit(line int, format string, args ...any) *Damage {
	return &Damage{
		Kind: result.OverLimit, Line: line, Err: fmt.Errorf(format, args...),
		Remedy: "Check that this is a real test report, and split it if it is.",
	}
}

// Ignored is returned by a reader for a file that is passed over with a note when it was found by
// searching. When the user named the file, it counts as having returned IfNamed.
type Ignored struct {
	Reason  string
	IfNamed error
}

func (i *Ignored) Error() string { return i.Reason }
