package ingest

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/internal/manifest"
	"github.com/repmerge/repmerge/internal/parallel"
)

// isForeign names the folders that hold other people's files, not this run's results.
func isForeign(name string) bool {
	return name == ".git" || name == "node_modules" || name == "__MACOSX" || name == manifest.Staging
}

// walk follows links, since a linked report that was passed over could hide a failure.
func (f *finder) walk(arg *argument, folder string, list listing, above []fs.FileInfo) {
	f.folders = append(f.folders, folder)
	entries, err := list()
	if err != nil {
		f.problems = append(f.problems, *unreadable(folder, err))
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == manifest.Name }) {
		f.ignoreOutput(folder)
	}
	var subfolders []subfolder
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if entry.Type().IsRegular() {
			if !isNeverReport(name) {
				f.offer(arg, source.Regular(name, &f.roots), false)
			}
			continue
		}
		info, err := os.Stat(filepath.FromSlash(name))
		switch {
		case isForeign(entry.Name()):
		case err != nil && (entry.IsDir() || hasReportExtension(name)):
			f.problems = append(f.problems, *unreadable(name, err))
		case err != nil:
		case info.Mode().IsRegular() && !isNeverReport(name):
			f.offer(arg, source.Regular(name, &f.roots), false)
		case info.IsDir() && !slices.ContainsFunc(above, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }):
			subfolders = append(subfolders, subfolder{name: name, info: info})
		}
	}
	if len(subfolders) == 0 {
		return
	}
	next := listAhead(subfolders[0].name)
	for i, sub := range subfolders {
		current := next
		if i+1 < len(subfolders) { // the next is listed while this one is walked
			next = listAhead(subfolders[i+1].name)
		}
		f.walk(arg, sub.name, current, append(above, sub.info))
	}
}

type subfolder struct {
	name string
	info fs.FileInfo
}

// listing waits for a folder's entries.
type listing func() ([]fs.DirEntry, error)

func listAhead(folder string) listing {
	return parallel.Start(func() ([]fs.DirEntry, error) { return os.ReadDir(filepath.FromSlash(folder)) })
}
