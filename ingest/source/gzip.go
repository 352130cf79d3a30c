package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// refuseBomb measures a gzip that begins by inflating a hundredfold, since counting its bytes takes
// a tenth of the time of storing them, and no disk.
func (a *archive) refuseBomb(in *Input) error {
	if in.Whole || !in.canReopen() || inflatedSize(bytes.NewReader(in.Head)) < 100*int64(len(in.Head)) {
		return nil
	}
	again, err := in.Open()
	if err != nil {
		return err
	}
	defer again.Close()
	if size := inflatedSize(again); size > maxUnpackedBytes {
		return a.reserve(uint64(size))
	}
	return nil
}

// inflatedSize counts up to the end, to any damage, or to just past the limit.
func inflatedSize(compressed io.Reader) (size int64) {
	if inflated, err := gzip.NewReader(compressed); err == nil {
		size, _ = io.CopyN(io.Discard, inflated, maxUnpackedBytes+1)
	}
	return size
}

func (a *archive) readGzip(in *Input) error {
	if err := a.refuseBomb(in); err != nil {
		return err
	}
	inflated, err := gzip.NewReader(in)
	if err != nil {
		return err
	}
	content := bufio.NewReaderSize(inflated, HeadSize)
	if head, _ := content.Peek(512); !isTar(head) {
		section, err := a.storeUnsized(content)
		return errors.Join(err, a.add(strings.TrimSuffix(path.Base(a.file.Path), ".gz"), &File{section: section}))
	}
	if err := a.readTar(content); err != nil {
		return err
	}
	_, err = io.CopyN(io.Discard, content, 1<<24) // the checksum follows the padding
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
