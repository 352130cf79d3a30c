package page

import (
	"errors"
	"io"

	json "github.com/goccy/go-json"
)

// folder holds the page's files beside index.html.
const folder = "page/"

// parts stores named pieces of data for the page's script. A part goes into index.html while there
// is room, and else into a script beside it, since a page on file:// cannot fetch anything else.
type parts struct {
	out    Folder
	inline io.Writer
	room   int
	buffer []byte
}

// Write collects what the encoder produces, in a buffer that every part reuses.
func (p *parts) Write(encoded []byte) (int, error) {
	p.buffer = append(p.buffer, encoded...)
	return len(encoded), nil
}

func (p *parts) add(name string, value any) error {
	p.buffer = p.buffer[:0]
	if err := json.NewEncoder(p).Encode(value); err != nil { // escapes "<", so no text can end a script
		return err
	}
	if len(p.buffer) <= p.room {
		p.room -= len(p.buffer)
		return p.wrap(p.inline, inlineStart(name), inlineEnd)
	}
	return create(p.out, folder+name+".js", func(w io.Writer) error {
		return p.wrap(w, "document.currentScript.reportPart = ", ";\n")
	})
}

func inlineStart(name string) string {
	return `<script type="application/json" id="part-` + name + `">`
}

const inlineEnd = "</script>\n"

func (p *parts) wrap(w io.Writer, before, after string) error {
	for _, piece := range [][]byte{[]byte(before), p.buffer, []byte(after)} {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}

func create(out Folder, name string, write func(io.Writer) error) error {
	file, err := out.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
