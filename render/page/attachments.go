package page

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/result"
)

const (
	// MostEmbedded is how many bytes of attachments a single-file report holds.
	MostEmbedded = 50 << 20
	mostPreview  = 32 << 10 // of a text attachment that the page shows in place
)

// The ways in which the page shows an attachment. Anything that could run, such as HTML or SVG,
// is only offered as a download.
const (
	imageKind = "image"
	videoKind = "video"
	traceKind = "trace"
	textKind  = "text"
	otherKind = "other"
)

func kindOf(a result.Attachment) string {
	mediaType, _, _ := strings.Cut(strings.ToLower(a.MediaType), ";")
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp":
		return imageKind
	case "video/webm", "video/mp4", "video/ogg", "video/quicktime":
		return videoKind
	case "application/vnd.allure.playwright-trace":
		return traceKind
	case "application/zip":
		if strings.Contains(strings.ToLower(a.Name), "trace") {
			return traceKind
		}
	case "text/plain", "text/markdown", "text/csv", "application/json":
		return textKind
	}
	return otherKind
}

type attachmentDetail struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	Type string `json:"type"`
	Size int64  `json:"size"`
	Path string `json:"path,omitempty"` // empty if unavailable
	Part string `json:"part,omitempty"` // that holds the content, in a single-file report
	Text string `json:"text,omitempty"`
}

// embedder chooses the attachments that go into index.html, in the order that it meets them.
type embedder struct {
	room   int64
	chosen []result.Attachment
	partOf map[string]string // by stored path, which stands for the content
}

func (e *embedder) describe(a result.Attachment, preview bool) attachmentDetail {
	detail := attachmentDetail{Name: a.Name, Kind: kindOf(a), Type: a.MediaType, Size: a.Size, Path: a.Stored}
	if a.Stored == "" || a.Open == nil {
		return detail
	}
	if preview && detail.Kind == textKind && a.Size <= mostPreview {
		var content strings.Builder
		if copyAttachment(&content, a) == nil { // else the link to the copy still serves
			detail.Text = content.String()
		}
	}
	if detail.Part = e.partOf[a.Stored]; detail.Part == "" && a.Size < e.room {
		e.room -= a.Size
		detail.Part = filePart(len(e.chosen))
		e.partOf[a.Stored], e.chosen = detail.Part, append(e.chosen, a)
	}
	return detail
}

func filePart(number int) string { return "file-" + strconv.Itoa(number) }

// write streams the chosen attachments as inline parts.
func (e *embedder) write(w io.Writer) error {
	for number, a := range e.chosen {
		_, before := io.WriteString(w, inlineStart(filePart(number))+`"`)
		encoder := base64.NewEncoder(base64.StdEncoding, w)
		copied := errors.Join(copyAttachment(encoder, a), encoder.Close())
		_, after := io.WriteString(w, `"`+inlineEnd)
		if err := errors.Join(before, copied, after); err != nil {
			return fmt.Errorf("embedding attachment %q: %w", a.Name, err)
		}
	}
	return nil
}

func copyAttachment(w io.Writer, a result.Attachment) error {
	content, err := a.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}
