package source

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
)

// Limits on one archive, together with the archives inside it.
const (
	maxArchiveDepth   = 4
	maxArchiveEntries = 500_000
	maxUnpackedBytes  = 8 << 30
)

var (
	zipMagic  = []byte("PK")
	gzipMagic = []byte{0x1f, 0x8b}
)

type archive struct {
	file    *File
	spool   *Spool
	depth   int
	spent   *spending
	entries map[string]*File
	scratch *os.File // holds the entries that had to be unpacked
	used    int64
}

type spending struct{ entries, bytes atomic.Int64 }

// IsArchive recognises zip, gzip and tar from a file's first bytes.
func IsArchive(head []byte) bool {
	return bytes.HasPrefix(head, zipMagic) && (len(head) < 3 || head[2] < ' ') || bytes.HasPrefix(head, gzipMagic) || isTar(head)
}

func isTar(head []byte) bool { return len(head) > 262 && string(head[257:262]) == "ustar" }

// Unpack lists an archive's regular files in name order. Nothing is written under an entry's own
// name. From a damaged archive it returns what can be read, together with the error.
func Unpack(in *Input) ([]*File, error) {
	a := &archive{file: in.File, spool: in.Spool, depth: 1, spent: &spending{}, entries: map[string]*File{}}
	if outer := in.archive; outer != nil {
		a.depth, a.spent = outer.depth+1, outer.spent
	}
	var err error
	switch {
	case a.depth > maxArchiveDepth:
		err = OverLimit(0, "archives are nested more than %d deep", maxArchiveDepth)
	case bytes.HasPrefix(in.Head, zipMagic):
		err = a.readZip(in)
	case bytes.HasPrefix(in.Head, gzipMagic):
		err = a.readGzip(in)
	default:
		err = a.readTar(in)
	}
	if damage, ok := errors.AsType[*Damage](err); ok && damage.Kind != "" {
		return nil, err
	}
	return slices.SortedFunc(maps.Values(a.entries), func(a, b *File) int { return strings.Compare(a.Path, b.Path) }), err
}

func (a *archive) add(name string, entry *File) error {
	if a.spent.entries.Add(1) > maxArchiveEntries {
		return OverLimit(0, "the archive holds more than %d files", maxArchiveEntries)
	}
	name = path.Clean("/" + strings.ReplaceAll(strings.ToValidUTF8(name, "\uFFFD"), `\`, "/"))
	entry.Path, entry.roots, entry.archive = a.file.Path+name, a.file.roots, a
	if a.entries[entry.Path] != nil { // both may be reports, so neither may hide the other
		entry.Path = fmt.Sprintf("%s/%d%s", a.file.Path, len(a.entries), name)
	}
	a.entries[entry.Path] = entry
	return nil
}

func (a *archive) reserve(size uint64) error {
	if size > maxUnpackedBytes || a.spent.bytes.Add(int64(size)) > maxUnpackedBytes {
		return OverLimit(0, "the archive unpacks to more than %d GB", maxUnpackedBytes>>30)
	}
	return nil
}

// store unpacks content of at most the given size. What was read is there even after an error.
func (a *archive) store(content io.Reader, most int64) (section *io.SectionReader, err error) {
	if a.scratch == nil {
		if a.scratch, err = a.spool.create(); err != nil {
			return io.NewSectionReader(nil, 0, 0), err
		}
	}
	size, err := io.Copy(a.scratch, io.LimitReader(content, most))
	a.used += size
	return io.NewSectionReader(a.scratch, a.used-size, size), err
}

// storeUnsized is store for content whose size nothing states beforehand.
func (a *archive) storeUnsized(content io.Reader) (*io.SectionReader, error) {
	section, err := a.store(content, maxUnpackedBytes-a.spent.bytes.Load()+1)
	return section, errors.Join(a.reserve(uint64(section.Size())), err)
}

func (a *archive) readTar(content io.Reader) error {
	entries := tar.NewReader(endless{content})
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeGNUSparse {
			continue
		}
		if err := a.reserve(uint64(header.Size)); err != nil {
			return err
		}
		section, err := a.store(entries, header.Size)
		if err = errors.Join(err, a.add(header.Name, &File{section: section})); err != nil {
			return err
		}
	}
}

// endless makes running out of input an error. Package tar would take an archive that was cut
// between two entries for a whole one.
type endless struct{ io.Reader }

func (e endless) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		if n > 0 {
			return n, nil
		}
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
