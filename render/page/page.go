// Package page renders the HTML report and the flake dashboard.
//
// What matters most is static HTML and SVG, which reads without scripts or styles. The page's
// script adds the test list and interactive charts from parts of data, which are in index.html
// where they fit and in files beside it where they do not.
package page

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/repmerge/repmerge/render/page/web"
	"github.com/repmerge/repmerge/result"
)

// Folder is where the report's files go.
type Folder interface {
	Create(name string) (io.WriteCloser, error)
}

// Options are the user's choices.
type Options struct {
	Title string
	// SingleFile puts all data, and attachments up to MostEmbedded, into index.html.
	SingleFile bool
}

// mostInline is how much data index.html takes, unless it is to be a single file.
const mostInline = 2500 << 10

// Write renders index.html and the files that it needs. It calls timing, which may block, as late
// as it can.
func Write(out Folder, run *result.Run, timing func() (*result.Timing, error), options Options) error {
	r := newReport(run, options)
	pages, err := parseTemplates("report", "overview", "failures", "tests", "machines")
	if err != nil {
		return err
	}
	data := func(w io.Writer) error { return r.writeData(&parts{inline: w, room: math.MaxInt}, MostEmbedded) }
	if !options.SingleFile {
		if data, err = r.writeBeside(out); err != nil {
			return err
		}
	}
	measured, err := timing()
	if err != nil {
		return err
	}
	r.setTiming(measured)
	return create(out, "index.html", func(file io.Writer) error {
		w := bufio.NewWriterSize(file, 64<<10)
		return errors.Join(pages.ExecuteTemplate(w, "report", r), data(w), web.WriteEnd(w), w.Flush())
	})
}

// writeBeside writes the files beside index.html, and returns the writer of the data that fits in it.
func (r *report) writeBeside(out Folder) (func(io.Writer) error, error) {
	var inline bytes.Buffer
	p := &parts{out: out, inline: &inline}
	if len(r.Tests) <= testsPerPart { // else the list needs its files anyway
		p.room = mostInline
		inline.Grow(mostInline) // what goes unused is never touched, and so takes no memory
	}
	styles := create(out, folder+"report.css", func(w io.Writer) error {
		_, err := io.WriteString(w, web.Styles())
		return err
	})
	return func(w io.Writer) error {
		_, err := inline.WriteTo(w)
		return err
	}, errors.Join(styles, r.writeData(p, 0))
}

// writeData stores what matters most first, since that has the best chance of a place in index.html.
func (r *report) writeData(p *parts, attachmentRoom int64) error {
	tables, err := writeIndex(p, r.Run, r.survey, r.reasons)
	if err != nil {
		return err
	}
	const reserved = 256 << 10 // for the run's part, which comes last
	p.room -= reserved
	details := detailer{parts: p, files: &embedder{room: attachmentRoom, partOf: map[string]string{}}}
	tables.Details = map[string][]int{}
	for _, kind := range []string{"troubled", "other"} {
		if tables.Details[kind], err = details.write(kind, r.Tests, kind == "troubled"); err != nil {
			return err
		}
	}
	p.room += reserved
	return errors.Join(p.add("run", tables), details.files.write(p.inline))
}
