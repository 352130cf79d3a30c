package ingest

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/internal/parallel"
	"github.com/repmerge/repmerge/result"
)

// collector gathers readings into reports.
type collector struct {
	inputs   result.Inputs
	folders  map[folderKey]*folderReport
	archives []reading // the damaged ones
}

type folderKey struct {
	format *source.Format
	path   string
	later  int
}

// folderReport is a report that is made of a folder's files.
type folderReport struct {
	format *source.Format
	report *result.Report
	parts  []any
	from   []*argument
}

// collect takes readings in path order and returns the files of the archives among them.
func (c *collector) collect(readings []reading) (queue []*candidate) {
	for i := range readings {
		got := &readings[i]
		if ignored, ok := errors.AsType[*source.Ignored](got.err); ok {
			if !got.named {
				c.inputs.Notes = append(c.inputs.Notes, got.Path+" was passed over: "+ignored.Reason)
				continue
			}
			got.err = ignored.IfNamed
		}
		switch {
		case errors.Is(got.err, source.ErrUnrelated) && !got.named:
		case got.status != nil:
			c.inputs.Statuses = append(c.inputs.Statuses, result.ExitFile{Path: got.Path, Content: *got.status, Later: got.later})
			if got.named {
				bearFruit(got.from)
			}
		case got.entries != nil:
			queue = append(queue, entryCandidates(got)...)
			if got.err != nil {
				c.archives = append(c.archives, *got)
			}
		case got.format != nil && got.format.Assemble != nil:
			c.addPart(got)
		case got.report != nil || got.err != nil:
			c.addReport(got)
		}
	}
	return queue
}

func (c *collector) addReport(got *reading) {
	report := got.report
	if report == nil {
		report = newReport(got.candidate, got.Path, nil)
	}
	report.Digest = got.digest
	if got.err != nil {
		report.Problems = append(report.Problems, problemOf(got.Path, got.err))
	}
	c.inputs.Reports = append(c.inputs.Reports, report)
	bearFruit(got.from)
}

func (c *collector) addPart(got *reading) {
	key := folderKey{got.format, path.Dir(got.Path), got.later}
	folder := c.folders[key]
	if folder == nil {
		folder = &folderReport{format: got.format, report: newReport(got.candidate, key.path, got.format)}
		folder.report.IsFolder, folder.report.InFolder = true, true
		if c.folders == nil {
			c.folders = map[folderKey]*folderReport{}
		}
		c.folders[key] = folder
	}
	folder.report.Digest += got.digest // a sum, so that the files' names do not matter
	if got.part != nil {
		folder.parts = append(folder.parts, got.part)
	}
	if got.err != nil {
		folder.report.Problems = append(folder.report.Problems, problemOf(got.Path, got.err))
	}
	if len(folder.from) == 0 || !slices.Equal(folder.from[max(len(folder.from)-len(got.from), 0):], got.from) {
		folder.from = append(folder.from, got.from...)
	}
}

func bearFruit(arguments []*argument) {
	for _, arg := range arguments {
		arg.fruitful = true
	}
}

func (c *collector) assembleFolders() {
	folders := make([]*folderReport, 0, len(c.folders))
	for _, folder := range c.folders {
		folders = append(folders, folder)
	}
	parallel.Run(len(folders), func() func(int) {
		return func(i int) { folders[i].format.Assemble(folders[i].parts, folders[i].report) }
	})
	for _, folder := range folders {
		// A folder with only, say, a categories.json is no shard.
		if len(folder.report.Tests) > 0 || len(folder.report.Problems) > 0 {
			c.inputs.Reports = append(c.inputs.Reports, folder.report)
			bearFruit(folder.from)
		}
	}
}

// blameArchives gives a damaged archive's problem to a report from it, so that a re-run of that shard clears it.
func (c *collector) blameArchives() {
	for _, archive := range c.archives {
		var last *result.Report
		for _, report := range c.inputs.Reports {
			if strings.HasPrefix(report.Path+"/", archive.Path+"/") && (last == nil || report.Path > last.Path) {
				last = report
			}
		}
		if last == nil {
			c.addReport(&archive)
		} else {
			last.Problems = append(last.Problems, problemOf(archive.Path, archive.err))
		}
	}
}

func (c *collector) finish(arguments []*argument) *result.Inputs {
	c.assembleFolders()
	c.blameArchives()
	inputs := &c.inputs
	for _, arg := range arguments {
		if arg.problem != nil {
			inputs.Problems = append(inputs.Problems, *arg.problem)
		} else if !arg.fruitful {
			barren := missing(arg.text, "holds no test results")
			barren.Kind = result.NoTests
			inputs.Problems = append(inputs.Problems, *barren)
		}
	}
	slices.SortFunc(inputs.Reports, func(a, b *result.Report) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Format, b.Format), a.Later-b.Later)
	})
	slices.SortFunc(inputs.Statuses, func(a, b result.ExitFile) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(inputs.Problems, func(a, b result.Problem) int { return strings.Compare(a.Message, b.Message) })
	slices.Sort(inputs.Folders)
	inputs.Problems = slices.CompactFunc(inputs.Problems, func(a, b result.Problem) bool { return a.Message == b.Message })
	inputs.Folders = slices.Compact(inputs.Folders)
	return inputs
}
