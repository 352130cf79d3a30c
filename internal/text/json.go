package text

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	json "github.com/goccy/go-json"
)

// WriteJSON writes a value as indented JSON.
func WriteJSON(w io.Writer, value any) error { return newEncoder(w, "").Encode(value) }

func newEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	return encoder
}

// WriteLongJSON is WriteJSON for an object with one long list, whose items it encodes one at a time.
// frame is the object with an empty list under that key.
func WriteLongJSON[T any](w io.Writer, frame any, key string, items []T) error {
	var encoded, item bytes.Buffer
	if err := WriteJSON(&encoded, frame); err != nil {
		return err
	}
	opening := "\n  \"" + key + "\": ["
	before, after, _ := strings.Cut(encoded.String(), opening)
	out, encoder, separator := bufio.NewWriterSize(w, 64<<10), newEncoder(&item, "    "), "\n    "
	_, _ = out.WriteString(before + opening) // Flush returns any error
	for i := range items {
		item.Reset()
		if err := encoder.Encode(&items[i]); err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		_, _ = out.Write(bytes.TrimSpace(item.Bytes()))
		separator = ",\n    "
	}
	if len(items) > 0 {
		after = "\n  " + after
	}
	_, _ = out.WriteString(after)
	return out.Flush()
}
