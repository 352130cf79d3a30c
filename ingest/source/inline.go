package source

import (
	"encoding/base64"
	"io"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// Inline collects an attachment that a report holds as base64. The text goes to the spool piece by
// piece, and is decoded only when the attachment is opened.
type Inline struct {
	Spool  *Spool
	pieces []result.Log
}

// Write never fails; Spool.Flush reports what could not be kept.
func (i *Inline) Write(encoded []byte) (int, error) {
	i.pieces = append(i.pieces, i.Spool.Keep(encoded))
	return len(encoded), nil
}

// Open gives the decoded content.
func (i *Inline) Open() (io.ReadCloser, error) {
	return io.NopCloser(base64.NewDecoder(base64.StdEncoding, &logsReader{rest: i.pieces})), nil
}

// logsReader reads texts one after another, with one in memory at a time.
type logsReader struct {
	current strings.Reader
	rest    []result.Log
}

func (r *logsReader) Read(p []byte) (int, error) {
	for r.current.Len() == 0 && len(r.rest) > 0 {
		r.current.Reset(r.rest[0].String())
		r.rest = r.rest[1:]
	}
	return r.current.Read(p)
}
