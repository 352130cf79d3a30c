// Package textfile reads the small text files that people edit, and replaces files whole.
package textfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or what a byte order mark says, and turns CRLF into LF. Other bytes are left
// as they are, for the caller's parser to accept or to report.
func Decode(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), err
}

// Read decodes a whole file.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Decode(file)
}

// Replace writes a file and its folders, so that a failure or a kill leaves any old content whole.
func Replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() { // a device or a pipe cannot be renamed over
			return writeTo(path, os.O_WRONLY, 0, write)
		}
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), ".repmerge-"+rand.Text())
	defer os.Remove(temporary)
	if err := writeTo(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, write); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(temporary, path)
}

func writeTo(path string, flags int, mode os.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
