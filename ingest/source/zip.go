package source

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

func (a *archive) readZip(in *Input) error {
	content, err := a.randomAccess(in)
	if err != nil {
		return err
	}
	if err := refuseCrowded(content); err != nil {
		return err
	}
	listing, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return errors.Join(a.salvageZip(content), io.ErrUnexpectedEOF)
	}
	for _, entry := range listing.File {
		if !entry.Mode().IsRegular() {
			continue
		}
		if entry.Method != zip.Store || entry.UncompressedSize64 > uint64(content.Size()) {
			if err := a.reserve(entry.UncompressedSize64); err != nil {
				return err
			}
		}
		if err := a.add(entry.Name, &File{open: entry.Open}); err != nil {
			return err
		}
	}
	return nil
}

func (a *archive) randomAccess(in *Input) (*io.SectionReader, error) {
	if in.section != nil {
		return in.section, nil
	}
	if in.archive == nil {
		name := filepath.FromSlash(in.Path)
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			file, err := os.Open(name)
			if err != nil {
				return nil, err
			}
			a.spool.closeLater(file)
			return io.NewSectionReader(file, 0, info.Size()), nil
		}
	}
	return a.store(in.Reader, maxUnpackedBytes)
}

// refuseCrowded reads the entry count of a ZIP64 archive, since listing millions would take gigabytes.
func refuseCrowded(content *io.SectionReader) error {
	var end struct {
		Signature [4]byte
		_         [28]byte
		Entries   uint64
	}
	const fromEnd = 56 + 20 + 22 // the ZIP64 end record, its locator and the plain end record
	if content.Size() > fromEnd && binary.Read(io.NewSectionReader(content, content.Size()-fromEnd, fromEnd), binary.LittleEndian, &end) == nil &&
		string(end.Signature[:]) == "PK\x06\x06" && end.Entries > maxArchiveEntries {
		return OverLimit(0, "the archive holds more than %d files", maxArchiveEntries)
	}
	return nil
}

// localHeader precedes each entry's data.
type localHeader struct {
	Signature              [4]byte
	Version, Flags, Method uint16
	Modified, Checksum     uint32
	Packed, Unpacked       uint32
	NameSize, ExtraSize    uint16
}

// salvageZip reads entries from the front, for an archive that has lost the listing at its end.
// It returns an error only past a limit; other trouble just ends the salvage.
func (a *archive) salvageZip(content *io.SectionReader) error {
	stream := bufio.NewReader(io.NewSectionReader(content, 0, content.Size()))
	for skipToEntry(stream) {
		var header localHeader
		_ = binary.Read(stream, binary.LittleEndian, &header) // skipToEntry saw all of it
		name := make([]byte, int(header.NameSize)+int(header.ExtraSize))
		if n, _ := io.ReadFull(stream, name); n < len(name) {
			break
		}
		data := io.LimitReader(stream, int64(header.Packed))
		if header.Method == zip.Deflate {
			data = flate.NewReader(stream)
		}
		section, err := a.storeUnsized(data)
		if limit, ok := errors.AsType[*Damage](err); ok {
			return limit
		}
		if section.Size() > 0 {
			if err := a.add(string(name[:header.NameSize]), &File{section: section}); err != nil {
				return err
			}
		}
	}
	return nil
}

func skipToEntry(stream *bufio.Reader) bool {
	const headerSize = 30
	for {
		next, _ := stream.Peek(headerSize)
		if len(next) < headerSize {
			return false
		}
		if string(next[:4]) == "PK\x03\x04" {
			return true
		}
		_, _ = stream.Discard(1)
	}
}
