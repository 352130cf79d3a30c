package attachments

import (
	"net/http"
	"strings"
)

// harmless lists the kinds of file that a browser shows or saves, and never runs.
var harmless = map[string]string{
	"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp",
	"video/webm": ".webm", "video/mp4": ".mp4", "audio/mpeg": ".mp3", "audio/wave": ".wav", "application/ogg": ".ogg",
	"application/zip": ".zip", "application/x-gzip": ".gz", "application/pdf": ".pdf",
}

// classify goes by the content alone, since a report may claim any type for any file. Browsers and
// servers go by the extension, so HTML, SVG, XML and scripts, which all become .txt, show as text.
func classify(head []byte) (mediaType, extension string) {
	kind := http.DetectContentType(head)
	switch {
	case harmless[kind] != "":
		return kind, harmless[kind]
	case len(head) >= 12 && string(head[4:8]) == "ftyp": // MP4 and QuickTime brands that package http does not know
		return "video/mp4", ".mp4"
	case strings.HasPrefix(kind, "text/"):
		return kind, ".txt"
	}
	return kind, ".bin"
}
