package source

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// File is a file on disk or in an archive.
type File struct {
	// Path is as the user would know it, with forward slashes. An archive reads as a folder.
	Path string

	roots   *Roots
	archive *archive // nil on disk
	open    func() (io.ReadCloser, error)
	section *io.SectionReader // the content, for an entry that needs no inflating
}

// OnDisk refers to a file whose attachments must lie beneath the roots.
func OnDisk(path string, roots *Roots) *File { return &File{Path: path, roots: roots} }

// Open gives the file's bytes. It may be called many times, and concurrently.
func (f *File) Open() (io.ReadCloser, error) {
	switch {
	case f.section != nil:
		return io.NopCloser(io.NewSectionReader(f.section, 0, f.section.Size())), nil
	case f.open != nil:
		return f.open()
	}
	return os.Open(filepath.FromSlash(f.Path))
}

// canReopen is false for what may be a pipe.
func (f *File) canReopen() bool { return f.section != nil || f.open != nil }

// Regular is OnDisk for a file that is known to be no pipe. Opening it as non-blocking saves the
// system calls with which package os would make it so, which tell on 200,000 small files.
func Regular(path string, roots *Roots) *File {
	return &File{Path: path, roots: roots, open: func() (io.ReadCloser, error) {
		return os.OpenFile(filepath.FromSlash(path), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	}}
}
