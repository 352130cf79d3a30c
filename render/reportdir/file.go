package reportdir

import (
	"bufio"
	"errors"
	"os"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/internal/manifest"
	"github.com/repmerge/repmerge/result"
)

// file is pooled, since a report may have many thousands of small attachments.
type file struct {
	*bufio.Writer
	dir    *Dir
	name   string
	file   *os.File
	digest *xxh3.Hasher
}

var files = sync.Pool{New: func() any { return &file{Writer: bufio.NewWriterSize(nil, 64<<10), digest: xxh3.New()} }}

type handle struct{ *file }

func (h *handle) Close() error {
	f := h.file
	if f == nil {
		return nil
	}
	h.file = nil
	defer files.Put(f)
	if err := errors.Join(f.Flush(), f.file.Close()); err != nil {
		return f.dir.failure(err)
	}
	f.dir.mutex.Lock()
	defer f.dir.mutex.Unlock()
	f.dir.written = append(f.dir.written, manifest.Entry{Name: f.name, Digest: result.Hash(f.digest.Sum64())})
	return nil
}
