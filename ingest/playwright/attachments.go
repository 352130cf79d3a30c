package playwright

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/repmerge/repmerge/ingest/allure"
	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

func (r *run) readAttachments(attempt *result.Attempt) {
	for range r.json.Elements() {
		var attachment result.Attachment
		for key := range r.json.Members() {
			switch string(key) {
			case "name":
				attachment.Name = r.json.Shared()
			case "contentType":
				attachment.MediaType = r.json.Shared()
			case "path":
				if file := r.json.String(); file != "" {
					attachment.Open = r.in.Attachment(file)
				}
			case "body", "base64":
				if r.json.Peek() == '"' { // old blobs repeat the body as a list of numbers
					inline := &source.Inline{Spool: r.in.Spool}
					r.json.Copy(inline)
					attachment.Open = inline.Open
				}
			}
		}
		switch {
		case r.json.Failed():
		case isAllureMessage(attachment.MediaType):
			attempt.More().Secrets = append(attempt.More().Secrets, r.secretsIn(attachment)...)
		default:
			attempt.More().Attachments = append(attempt.More().Attachments, attachment)
		}
	}
}

// isAllureMessage knows how allure-playwright passes a test's parameters to its reporter. They are
// in the clear, masked ones too, so such an attachment is never published.
func isAllureMessage(mediaType string) bool {
	return strings.HasPrefix(mediaType, "application/vnd.allure.message") || strings.HasPrefix(mediaType, "application/vnd.allure.metadata")
}

func (r *run) secretsIn(message result.Attachment) []string {
	if message.Open == nil || r.in.Spool.Flush() != nil { // ingest reports the spool's error
		return nil
	}
	content, err := message.Open()
	if err != nil {
		return nil
	}
	defer content.Close()
	json := jsonscan.Open(&source.Input{Reader: content})
	defer json.Close()
	return maskedValues(json, nil)
}

func maskedValues(json *jsonscan.Scanner, secrets []string) []string {
	for key := range json.Members() {
		switch string(key) {
		case "data":
			secrets = maskedValues(json, secrets)
		case "parameters":
			for range json.Elements() {
				if parameter := allure.ReadParameter(json); parameter.Secret {
					secrets = append(secrets, parameter.Value)
				}
			}
		}
	}
	return secrets
}

// print moves the chunk that was just read to an attempt's output.
func (r *run) print(output *source.Clip, isBase64 bool) {
	if !isBase64 {
		output.Drain(&r.chunk)
		return
	}
	// A long chunk has become its head, a line that marks the cut, and its tail.
	for line := range bytes.Lines(r.chunk.Take()) {
		if decoded, err := base64.StdEncoding.AppendDecode(nil, line); err == nil {
			line = decoded
		}
		_, _ = output.Write(line)
	}
}
