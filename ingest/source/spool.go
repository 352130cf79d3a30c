package source

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/repmerge/repmerge/result"
)

// memoryForLogs is how much log text a run keeps in memory before it uses a temporary file.
const memoryForLogs = 4 << 20

// Spool holds what must outlive reading without growing in memory: logs, and unpacked archives.
// The zero value is ready, and it is safe for concurrent use.
type Spool struct {
	inMemory atomic.Int64

	mutex   sync.Mutex
	logs    *os.File
	window  window
	pending *bufio.Writer
	size    int64
	failure error
	closers []func() error
}

// Keep stores a text, which must be valid UTF-8 of a bounded size, such as Clip gives.
func (s *Spool) Keep(text []byte) result.Log {
	if len(text) == 0 || s.inMemory.Add(int64(len(text))) <= memoryForLogs {
		return result.LogOf(string(text))
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.logs == nil {
		if s.logs, s.failure = s.createLocked(); s.failure != nil {
			return result.Log{}
		}
		s.pending, s.window.file = bufio.NewWriterSize(s.logs, 256<<10), s.logs
	}
	_, _ = s.pending.Write(text) // Flush returns any error
	s.size += int64(len(text))
	return result.LogAt(io.NewSectionReader(&s.window, s.size-int64(len(text)), int64(len(text))))
}

// Flush makes every kept log readable, or says why some were lost.
func (s *Spool) Flush() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.pending != nil {
		s.failure = errors.Join(s.failure, s.pending.Flush())
	}
	if s.failure != nil {
		return fmt.Errorf("cannot keep long logs in a temporary file (set TMPDIR to a folder with room): %w", s.failure)
	}
	return nil
}

// Close frees every log and archive.
func (s *Spool) Close() {
	for _, release := range s.closers {
		_ = release() // nothing that was opened here is still wanted
	}
}

func (s *Spool) closeLater(file io.Closer) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closers = append(s.closers, file.Close)
}

func (s *Spool) create() (*os.File, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.createLocked()
}

func (s *Spool) createLocked() (*os.File, error) {
	file, err := os.CreateTemp("", "repmerge-")
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, file.Close)
	// Unlinked at once, the file cannot outlast a killed process. Windows refuses until it is closed.
	if os.Remove(file.Name()) != nil {
		s.closers = append(s.closers, func() error { return os.Remove(file.Name()) })
	}
	return file, nil
}

// window reads a little ahead, since a report's logs are read in about the order they were kept.
type window struct {
	file   *os.File
	mutex  sync.Mutex
	from   int64
	size   int
	buffer [8 << 10]byte
}

func (w *window) ReadAt(text []byte, offset int64) (int, error) {
	if len(text) > len(w.buffer)/2 {
		return w.file.ReadAt(text, offset)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if offset < w.from || offset+int64(len(text)) > w.from+int64(w.size) {
		size, err := w.file.ReadAt(w.buffer[:], offset)
		if w.from, w.size = offset, size; size < len(text) {
			return 0, err
		}
	}
	return copy(text, w.buffer[offset-w.from:w.size]), nil
}
