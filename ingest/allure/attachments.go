package allure

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"strings"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

func (p *parser) readAttachments() {
	for range p.json.Elements() {
		var attachment result.Attachment
		var file string
		for key := range p.json.Members() {
			switch string(key) {
			case "name":
				attachment.Name = p.json.Shared()
			case "type":
				attachment.MediaType = p.json.Shared()
			case "source":
				file = p.json.String()
			}
		}
		if file != "" {
			p.source, attachment.Open, attachment.Origin = file, p.in.Attachment(file), path.Dir(p.in.Path)+"\x00"+file
		}
		if attachment.Name = cmp.Or(attachment.Name, "attachment"); !p.takeAsOutput(attachment) && !p.takeAsImages(attachment) {
			p.detail.Attachments = append(p.detail.Attachments, attachment)
		}
	}
}

// takeAsOutput reads an attachment that is the test's output, and reports whether all of it was
// kept. It then shows as other formats' output does, and needs no file in the report.
func (p *parser) takeAsOutput(attachment result.Attachment) bool {
	log := &p.detail.Stdout
	if attachment.Name == "stderr" {
		log = &p.detail.Stderr
	} else if attachment.Name != "stdout" {
		return false
	}
	if !p.isTest || attachment.Open == nil || log.Len() > 0 || !strings.HasPrefix(attachment.MediaType, "text/plain") {
		return false
	}
	content, err := attachment.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	size, err := io.CopyBuffer(&p.output, struct{ io.Reader }{content}, p.buffer[:]) // a file's WriteTo would ignore the buffer
	*log = p.in.Spool.Keep(p.output.Take())
	return err == nil && size <= source.LogLimit
}

// takeAsImages unpacks a comparison of screenshots into its images, named as Playwright names them.
func (p *parser) takeAsImages(comparison result.Attachment) bool {
	if comparison.Open == nil || comparison.MediaType != "application/vnd.allure.image.diff" {
		return false
	}
	content, err := comparison.Open()
	if err != nil {
		return false
	}
	defer content.Close()
	var images []result.Attachment
	json := jsonscan.Open(&source.Input{Reader: content})
	for key := range json.Members() {
		if role := string(key); (role == "expected" || role == "actual" || role == "diff") && json.Peek() == '"' {
			image := dataURL{&source.Inline{Spool: p.in.Spool}}
			json.Copy(image)
			images = append(images, result.Attachment{Name: comparison.Name + "-" + role + ".png", Open: image.Open})
		}
	}
	if json.Finish() != nil || len(images) == 0 {
		return false
	}
	p.detail.Attachments = append(p.detail.Attachments, images...)
	return true
}

// dataURL drops the start of a URL such as "data:image/png;base64,iVBOR", whose data has no comma.
type dataURL struct{ *source.Inline }

func (d dataURL) Write(piece []byte) (int, error) {
	_, err := d.Inline.Write(piece[bytes.IndexByte(piece, ',')+1:])
	return len(piece), err
}
