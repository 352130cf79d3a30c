package store

import (
	"crypto/rand"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"
)

const (
	attemptsTable = "v1/attempts/"
	runsTable     = "v1/runs/"

	// DefaultPipeline holds the runs that were recorded without a suite.
	DefaultPipeline = "default"

	monthLayout  = "2006-01"
	stampLayout  = "20060102T150405Z"
	manyRuns     = "compacted"
	randomLength = 16
)

// Partition is one pipeline's month, as the folders spell them.
type Partition struct{ Pipeline, Month string }

func (p Partition) folder() string { return "pipeline=" + p.Pipeline + "/month=" + p.Month + "/" }

// PipelineOf spells a suite so that every file system, bucket and engine takes it as it is.
func PipelineOf(suite string) string {
	if suite == "" {
		return DefaultPipeline
	}
	var name strings.Builder
	for _, c := range []byte(strings.ToLower(suite)) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "~%02x", c)
		}
	}
	return name.String()
}

// segment is a file of attempts and the file of records that describes it. Its name,
// NEWEST-RUN-UNIQUE.parquet, tells a reader whether it needs to open them.
type segment struct {
	Partition
	name string
	// newest is the time of its latest run, to the second.
	newest time.Time
	// run is the hex key of its only run, or manyRuns.
	run string
}

func newSegment(partition Partition, newest time.Time, run string) segment {
	name := newest.UTC().Format(stampLayout) + "-" + run + "-" + uniqueName() + ".parquet"
	return segment{partition, name, newest.Truncate(time.Second), run}
}

func parseSegment(partition Partition, name string) (segment, bool) {
	parts := strings.SplitN(name, "-", 3)
	newest, err := time.Parse(stampLayout, parts[0])
	if err != nil || len(parts) < 3 {
		return segment{}, false
	}
	return segment{partition, name, newest, parts[1]}, true
}

func (s segment) attemptsKey() string { return attemptsTable + s.folder() + s.name }
func (s segment) runsKey() string     { return runsTable + s.folder() + s.name }
func (s segment) compacted() bool     { return s.run == manyRuns }

// uniqueName never repeats, and says when it was made.
func uniqueName() string {
	return strconv.FormatInt(time.Now().Unix(), 36) + "_" + strings.ToLower(rand.Text()[:randomLength])
}

// madeAt reads the time back from a name that ends with a uniqueName.
func madeAt(name string) (time.Time, bool) {
	digits, random, _ := strings.Cut(strings.TrimSuffix(name[strings.LastIndexByte(name, '-')+1:], path.Ext(name)), "_")
	seconds, err := strconv.ParseInt(digits, 36, 64)
	return time.Unix(seconds, 0), len(random) == randomLength && err == nil
}
