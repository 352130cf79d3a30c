package secrets

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/repmerge/repmerge/result"
)

// mostUnpacked bounds the text in one zip, which must be read through.
const mostUnpacked = 8 << 30

// blankAttachment masks an attachment that turns out to be text, or a zip such as a trace.
func (m masker) blankAttachment(attachment *result.Attachment) {
	open := attachment.Open
	if attachment.Name = m.mask(attachment.Name); open == nil {
		return
	}
	if len(m.words) > 0 { // its content is now this test's own
		attachment.Origin = ""
	}
	attachment.Open = func() (io.ReadCloser, error) {
		file, err := open()
		if err != nil {
			return nil, err
		}
		content, kind := m.maskIfText(file)
		if kind != "application/zip" {
			return struct {
				io.Reader
				io.Closer
			}{content, file}, nil
		}
		masked, writer := io.Pipe()
		go func() { writer.CloseWithError(errors.Join(m.rewriteZip(writer, content), file.Close())) }()
		return masked, nil
	}
}

func (m masker) maskIfText(file io.Reader) (content io.Reader, mediaType string) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	head, _ := buffered.Peek(512) // reading meets any error again
	if mediaType = http.DetectContentType(head); strings.HasPrefix(mediaType, "text/") {
		return &maskingReader{masker: m, from: buffered}, mediaType
	}
	return buffered, mediaType
}

// rewriteZip fails for an archive that it cannot mask, which then shows as unavailable.
func (m masker) rewriteZip(w io.Writer, content io.Reader) error {
	scratch, err := os.CreateTemp("", "repmerge-") // a zip is read from its end
	if err != nil {
		return err
	}
	defer os.Remove(scratch.Name())
	defer scratch.Close()
	size, err := io.Copy(scratch, content)
	if err != nil {
		return err
	}
	original, err := zip.NewReader(scratch, size)
	if err != nil {
		return err
	}
	rewritten, room := zip.NewWriter(w), uint64(mostUnpacked)
	for _, entry := range original.File {
		if entry.UncompressedSize64 > room {
			return errors.New("the zip is too large to mask")
		}
		room -= entry.UncompressedSize64
		if err := m.rewriteEntry(rewritten, entry); err != nil {
			return err
		}
	}
	return rewritten.Close()
}

func (m masker) rewriteEntry(archive *zip.Writer, entry *zip.File) error {
	file, err := entry.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	content, kind := m.maskIfText(file)
	if entry.Name = m.mask(entry.Name); !strings.HasPrefix(kind, "text/") {
		return archive.Copy(entry)
	}
	w, err := archive.CreateHeader(&zip.FileHeader{Name: entry.Name, Modified: entry.Modified, Method: zip.Deflate})
	if err == nil {
		_, err = io.Copy(w, content)
	}
	return err
}

// maskingReader masks a stream piece by piece. It holds back the end of each piece, where a secret
// may have begun, and masks that again with the next.
type maskingReader struct {
	masker
	from        *bufio.Reader
	ready, held string
	err         error
}

func (r *maskingReader) Read(p []byte) (int, error) {
	for r.ready == "" && r.err == nil {
		var piece []byte
		piece, r.err = r.from.Peek(r.from.Size())
		text := r.mask(r.held + string(piece))
		_, _ = r.from.Discard(len(piece))
		end := len(text)
		if r.err == nil {
			end = max(end-max(r.longest, distinctive), 0)
		}
		r.ready, r.held = text[:end], text[end:]
	}
	if r.ready == "" {
		return 0, r.err
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}
