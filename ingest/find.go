package ingest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/internal/manifest"
	"github.com/repmerge/repmerge/result"
)

// argument is one path from the command line.
type argument struct {
	text    string
	later   int
	problem *result.Problem
	// fruitful says that a report, damaged or not, was found through it.
	fruitful bool
	// alone lists just this argument, for all the files that no other names.
	alone []*argument
}

// candidate is a file that may be a report.
type candidate struct {
	*source.File
	from  []*argument
	named bool // by the user, so it must be a report
	later int
}

// finder turns arguments into candidates, each file once.
type finder struct {
	roots      source.Roots
	candidates []*candidate // as they were found, which is nearly in order
	folders    []string
	written    map[string]bool // repmerge's own output
	probed     map[string]bool // folders already checked for an exit-code file
	problems   []result.Problem
}

func newFinder(output string) *finder {
	f := &finder{written: map[string]bool{}, probed: map[string]bool{}}
	if output != "" {
		f.ignoreOutput(Spell(output))
	}
	return f
}

var workingDir = sync.OnceValues(os.Getwd)

// Spell writes a path as reports' paths are written: with forward slashes, and without the working
// folder, whose name says nothing of shards.
func Spell(name string) string {
	if dir, err := workingDir(); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (f *finder) ignoreOutput(folder string) {
	entries, _ := manifest.Read(filepath.FromSlash(folder)) // without a list, nothing there is ours
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		f.written[name] = !strings.HasSuffix(name, ".xml") || manifest.Intact(filepath.FromSlash(folder), entry) || f.written[name]
	}
}

func (f *finder) expand(arg *argument) {
	arg.alone = []*argument{arg}
	info, err := os.Stat(arg.text)
	if err == nil {
		f.add(arg, Spell(arg.text), info, true)
		return
	}
	if !strings.ContainsAny(arg.text, "*?[{") {
		arg.problem = unreadable(arg.text, err)
		return
	}
	matches, err := doublestar.FilepathGlob(arg.text, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		arg.problem = unreadable(arg.text, err)
	} else if len(matches) == 0 {
		arg.problem = missing(arg.text, "matches nothing")
	}
	for _, match := range matches {
		name := Spell(match)
		if slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return isForeign(part) && !strings.Contains(arg.text, part) }) {
			continue
		}
		if info, err := os.Stat(match); err != nil {
			f.problems = append(f.problems, *unreadable(name, err))
		} else {
			f.add(arg, name, info, false)
		}
	}
}

func (f *finder) add(arg *argument, name string, info fs.FileInfo, named bool) {
	if info.IsDir() {
		f.roots.Allow(filepath.FromSlash(name))
		f.walk(arg, name, listAhead(name), []fs.FileInfo{info})
		return
	}
	f.roots.Allow(filepath.Dir(filepath.FromSlash(name)))
	if info.Mode().IsRegular() {
		f.offer(arg, source.Regular(name, &f.roots), named)
		f.offerStatusBeside(arg, path.Dir(name))
	} else if named {
		f.offer(arg, source.OnDisk(name, &f.roots), named)
	}
}

// offerStatusBeside finds the exit-code file that a pattern such as **/*.xml would leave behind,
// beside the report or in a shard's folder above it.
func (f *finder) offerStatusBeside(arg *argument, folder string) {
	for ; !f.probed[folder]; folder = path.Dir(folder) {
		f.probed[folder] = true
		name := path.Join(folder, exitFileName)
		if info, err := os.Stat(filepath.FromSlash(name)); err == nil && info.Mode().IsRegular() {
			f.offer(arg, source.Regular(name, &f.roots), false)
		}
		if above := path.Dir(folder); above == "." || path.Base(above) == ".." || !strings.Contains(strings.ToLower(above), "shard") {
			return
		}
	}
}

func (f *finder) offer(arg *argument, file *source.File, named bool) {
	if f.written[file.Path] {
		arg.fruitful = arg.fruitful || named // a shell's glob caught it; that is no missing input
		return
	}
	f.candidates = append(f.candidates, &candidate{File: file, from: arg.alone, named: named, later: arg.later})
}

// take hands over the candidates in order of their paths, each once.
func (f *finder) take() (queue []*candidate) {
	slices.SortFunc(f.candidates, func(a, b *candidate) int { return strings.Compare(a.Path, b.Path) })
	queue = f.candidates[:0]
	for _, found := range f.candidates {
		if len(queue) == 0 || queue[len(queue)-1].Path != found.Path {
			queue = append(queue, found)
			continue
		}
		known := queue[len(queue)-1]
		known.from, known.named, known.later = slices.Concat(known.from, found.from), known.named || found.named, max(known.later, found.later)
	}
	f.candidates = nil // the finder lives as long as its roots
	return queue
}

func missing(name, cause string) *result.Problem {
	return &result.Problem{
		Kind: result.MissingPath, File: name, Message: name + " " + cause,
		Remedy: "Check the path, and that every shard uploads its results even when tests fail.",
	}
}

func unreadable(name string, err error) *result.Problem {
	if errors.Is(err, fs.ErrNotExist) {
		return missing(name, "does not exist")
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return &result.Problem{
		Kind: result.MissingPath, File: name, Message: fmt.Sprintf("%s cannot be read: %v", name, err),
		Remedy: "Check the path and its permissions.",
	}
}
