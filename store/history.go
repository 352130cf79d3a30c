package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// transfers is how many files are read, fetched or deleted at once.
const transfers = 16

// History is the runs kept in a folder or a bucket. It is safe for concurrent use.
type History struct {
	location string
	objects  objects
	loaded   sync.Map // the records of each runs file, which never change
}

// Open opens a folder or a bucket URL. The first run that is added creates the folder.
func Open(ctx context.Context, location string, cache Cache) (*History, error) {
	if !strings.Contains(location, "://") {
		return &History{location: location, objects: folder(location)}, nil
	}
	address, err := url.Parse(location)
	if err != nil {
		return nil, errors.New("the history's URL is malformed; write it like s3://bucket/folder?region=eu-west-1")
	}
	if address.Scheme == "file" {
		path := address.Host + address.Path
		if filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" { // file:///C:/history
			path = strings.TrimPrefix(path, "/")
		}
		return Open(ctx, filepath.Clean(path), cache)
	}
	bucket, err := openBucket(ctx, address, cache)
	if err != nil {
		return nil, err
	}
	return &History{location: bucket.location, objects: bucket}, nil
}

// String names the history, without any credentials.
func (h *History) String() string { return h.location }

// Close trims the cache of a bucket.
func (h *History) Close() error { return h.objects.close() }

// MustExist fails for a folder that is not there, which is more often a slip than an empty history.
func (h *History) MustExist() error {
	if _, local := h.objects.(folder); local {
		if _, err := os.Stat(h.location); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no history at %s; start one with 'repmerge history add' or 'repmerge merge --history'", h)
		}
	}
	return nil
}

// AttemptsLocation is the absolute URL of the attempts table, for an engine that reads it in place.
func (h *History) AttemptsLocation() (string, error) {
	if _, local := h.objects.(folder); !local {
		return h.location + "/" + attemptsTable, nil
	}
	path, err := filepath.Abs(h.location)
	return "file://" + filepath.ToSlash(path) + "/" + attemptsTable, err
}

// checkLayout refuses a history that a later release has written to, since part of it would be missed.
func (h *History) checkLayout(ctx context.Context) error {
	versions, err := h.subfolders(ctx, "", "v")
	for _, version := range versions {
		if number, _ := strconv.Atoi(version); number > Version {
			return newerSchema("the history at "+h.location, version)
		}
	}
	return err
}

// Pipelines lists the pipelines that have been recorded.
func (h *History) Pipelines(ctx context.Context) ([]string, error) {
	if err := h.checkLayout(ctx); err != nil {
		return nil, err
	}
	return h.subfolders(ctx, runsTable, "pipeline=")
}

// partitions lists a pipeline's months in a table, newest first.
func (h *History) partitions(ctx context.Context, table, pipeline string) ([]Partition, error) {
	months, err := h.subfolders(ctx, table+"pipeline="+pipeline+"/", "month=")
	var partitions []Partition
	for _, month := range slices.Backward(months) {
		partitions = append(partitions, Partition{pipeline, month})
	}
	return partitions, err
}

// subfolders gives, in order, what follows the prefix in the names of a folder's folders.
func (h *History) subfolders(ctx context.Context, folder, prefix string) ([]string, error) {
	names, err := h.objects.list(ctx, folder)
	var values []string
	for _, name := range names {
		if value, found := strings.CutPrefix(name, prefix); found && strings.HasSuffix(value, "/") {
			values = append(values, strings.TrimSuffix(value, "/"))
		}
	}
	slices.Sort(values)
	return values, err
}

// segments lists a partition's files in a table, newest first.
func (h *History) segments(ctx context.Context, table string, partition Partition) ([]segment, error) {
	names, err := h.objects.list(ctx, table+partition.folder())
	slices.Sort(names)
	var segments []segment
	for _, name := range slices.Backward(names) {
		if !strings.HasSuffix(name, ".parquet") || name[0] == '.' { // what file managers and copying tools leave
			continue
		}
		s, ok := parseSegment(partition, name)
		if !ok {
			return nil, fmt.Errorf("%s/%s is not a file of the history; move it out", h, table+partition.folder()+name)
		}
		segments = append(segments, s)
	}
	return segments, err
}

// load reads the records of segments.
func (h *History) load(ctx context.Context, segments []segment) ([]*record, error) {
	records := make([][]*record, len(segments))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	for i, s := range segments {
		if known, ok := h.loaded.Load(s.name); ok {
			records[i] = known.([]*record)
			continue
		}
		group.Go(func() error {
			path, err := h.objects.fetch(ctx, s.runsKey())
			if err != nil {
				return err
			}
			if records[i], err = readRecords(path, s); err == nil {
				h.loaded.Store(s.name, records[i])
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(records...), err
}

// MostTries bounds how often work starts afresh because its files have moved.
const MostTries = 50

// ErrMoved says that a compaction got in between.
var ErrMoved = errors.New("the history's files moved; try again")

// settled repeats some work for as long as compactions take its files away.
func settled[T any](ctx context.Context, work func() (T, error)) (value T, err error) {
	for range MostTries {
		if value, err = work(); ctx.Err() != nil || !errors.Is(err, ErrMoved) && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return value, err
}

// confirm lists a partition again. A listing is no snapshot: it can miss both a compaction's new
// file and the files which that replaced. The new file then shows in the next listing.
func (h *History) confirm(ctx context.Context, partition Partition, listed []segment) error {
	again, err := h.segments(ctx, runsTable, partition)
	for _, s := range again {
		if s.compacted() && !slices.ContainsFunc(listed, func(old segment) bool { return old.name == s.name }) {
			return ErrMoved
		}
	}
	return err
}

// partitionRecords reads every record of a partition.
func (h *History) partitionRecords(ctx context.Context, partition Partition) ([]*record, error) {
	return settled(ctx, func() ([]*record, error) {
		segments, err := h.segments(ctx, runsTable, partition)
		if err != nil {
			return nil, err
		}
		records, err := h.load(ctx, segments)
		if err != nil {
			return nil, err
		}
		return records, h.confirm(ctx, partition, segments)
	})
}
