// Package ingest finds the reports under the given paths and reads them in parallel. Each format is
// a subpackage. What it returns depends neither on the order of the paths nor on thread timing.
package ingest

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/secrets"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/result"
)

// Options say what to read.
type Options struct {
	Paths []string
	// Retries are paths whose results are later attempts, in order.
	Retries []string
	// Output is the folder that the report will go to. What repmerge wrote there is no input.
	Output string
	// Progress, if set, is told how many of the files found so far have been read. It is called concurrently.
	Progress func(done, total int)
}

// Read reads every report. Bad input becomes problems; an error means that repmerge itself could
// not go on. Logs and attachments can be read until the spool is closed.
func Read(ctx context.Context, options Options, spool *source.Spool) (*result.Inputs, error) {
	var arguments []*argument
	for _, name := range options.Paths {
		arguments = append(arguments, &argument{text: name})
	}
	for i, name := range options.Retries {
		arguments = append(arguments, &argument{text: name, later: i + 1})
	}
	finder := newFinder(options.Output)
	for _, arg := range arguments {
		finder.expand(arg)
	}

	found := collector{inputs: result.Inputs{Folders: finder.folders, Problems: finder.problems}}
	queue := finder.take()
	for done := 0; len(queue) > 0; { // each round opens the archives that the one before found
		readings := readAll(ctx, queue, spool, done, options.Progress)
		done += len(queue)
		queue = found.collect(readings)
	}
	if err := errors.Join(ctx.Err(), spool.Flush()); err != nil {
		return nil, err
	}
	inputs := found.finish(arguments)
	secrets.Blank(inputs.Reports, spool)
	return inputs, spool.Flush()
}

func readAll(ctx context.Context, queue []*candidate, spool *source.Spool, done int, progress func(int, int)) []reading {
	readings := make([]reading, len(queue))
	parallel.Run(len(queue), func() func(int) {
		reader := newReader(spool)
		return func(i int) {
			if ctx.Err() != nil {
				readings[i] = reading{candidate: queue[i]}
				return
			}
			readings[i] = reader.read(ctx, queue[i])
			if progress != nil {
				progress(done+i+1, done+len(queue))
			}
		}
	})
	return readings
}

// entryCandidates queues the files of an archive.
func entryCandidates(archive *reading) (queue []*candidate) {
	for _, entry := range archive.entries {
		if !isNeverReport(entry.Path) && !slices.ContainsFunc(strings.Split(path.Dir(entry.Path[len(archive.Path):]), "/"), isForeign) {
			queue = append(queue, &candidate{File: entry, from: archive.from, later: archive.later})
		}
	}
	return queue
}
