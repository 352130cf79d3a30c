package ingest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/result"
)

// reading is what came of one candidate. At most one of report, part, status and entries is set.
type reading struct {
	*candidate
	format  *source.Format
	digest  result.Hash
	report  *result.Report
	part    any
	status  *string
	entries []*source.File
	err     error
}

// reader reads one file after another, reusing its buffers.
type reader struct {
	spool  *source.Spool
	buffer *bufio.Reader
	digest *xxh3.Hasher
}

func newReader(spool *source.Spool) *reader {
	return &reader{spool: spool, buffer: bufio.NewReaderSize(nil, source.HeadSize), digest: xxh3.New()}
}

func (r *reader) read(ctx context.Context, file *candidate) (got reading) {
	got.candidate = file
	content, err := file.Open()
	if err != nil {
		got.err = &source.Damage{Err: err, Remedy: "Check the file's permissions, and that its archive has no password."}
		return got
	}
	defer content.Close()
	if isExitFile(file.Path) {
		text, err := textfile.Decode(io.LimitReader(content, 100))
		got.status, got.err = new(strings.TrimSpace(string(text))), err
		return got
	}

	stream := &watched{Reader: content, ctx: ctx}
	in := r.begin(file.File, stream)
	if source.IsArchive(in.Head) {
		if file.named || hasReportExtension(file.Path) {
			got.entries, got.err = source.Unpack(in)
		}
		return got
	}
	if got.format = claimant(in); got.format == nil {
		if got.err = unclaimedDamage(in); stream.err != nil {
			got.err = stream.err
		}
		return got
	}

	r.digest.Reset()
	if in.Whole {
		got.digest = result.Hash(xxh3.Hash(in.Head))
	} else {
		in.Reader = io.TeeReader(in.Reader, r.digest)
	}
	if got.format.Read != nil {
		got.report = newReport(file, file.Path, got.format)
		got.err = got.format.Read(in, got.report)
	} else {
		got.part, got.err = got.format.ReadPart(in)
	}
	if !in.Whole {
		if got.err == nil {
			_, _ = io.Copy(io.Discard, in.Reader) // an archive checks its sum at the end; stream notes any error
		}
		got.digest = result.Hash(r.digest.Sum64())
	}
	if got.err == nil {
		got.err = stream.err
	}
	return got
}

func (r *reader) begin(file *source.File, content io.Reader) *source.Input {
	in := &source.Input{File: file, Reader: r.buffer, Spool: r.spool}
	r.buffer.Reset(content)
	head, err := r.buffer.Peek(source.HeadSize)
	if len(head) > 0 && head[0] >= 0xef { // only then can there be a mark; other files skip the copying
		marked := io.MultiReader(bytes.NewReader(bytes.Clone(head)), content)
		first := head[0]
		r.buffer.Reset(transform.NewReader(marked, unicode.BOMOverride(transform.Nop)))
		head, err = r.buffer.Peek(source.HeadSize)
		in.Marked = len(head) > 0 && head[0] != first
	}
	in.Head, in.Whole = head, errors.Is(err, io.EOF)
	return in
}

func newReport(file *candidate, name string, format *source.Format) *result.Report {
	report := &result.Report{Path: name, Later: file.later}
	if format != nil {
		report.Format, report.Richness = format.Name, format.Richness
	}
	return report
}

// watched remembers a read error that a buffer or a reader might swallow, and stops when cancelled.
type watched struct {
	io.Reader
	ctx context.Context
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}
