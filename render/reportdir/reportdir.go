// Package reportdir replaces a report's folder whole, and touches no file that repmerge did not write.
//
// Files are written to a staging folder and moved into place at the end. summary.json is removed
// first and arrives last, so an unfinished report has none.
package reportdir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/repmerge/repmerge/internal/manifest"
	"github.com/repmerge/repmerge/result"
)

// The files that every report has.
const (
	Page     = "index.html"
	Summary  = "summary.json"
	Markdown = "summary.md"
	JUnit    = "junit.xml"
	Parquet  = "run.parquet"
)

// Dir is a report being written. Create is safe for concurrent use.
type Dir struct {
	path    string
	old     []manifest.Entry
	digests map[string][]result.Hash // of the old files

	mutex   sync.Mutex
	written []manifest.Entry
	folders map[string]bool
}

// Open begins a report, and withdraws the verdict of any that is there.
func Open(folder string) (*Dir, error) {
	d, err := withdraw(folder)
	if err != nil {
		return nil, err
	}
	d.Discard()
	if err := os.MkdirAll(d.Staged("."), 0o777); err != nil {
		return nil, d.failure(err)
	}
	return d, nil
}

// Withdraw takes away the verdict of any report in a folder, for a merge that cannot even begin.
func Withdraw(folder string) { _, _ = withdraw(folder) }

func withdraw(folder string) (*Dir, error) {
	d := &Dir{path: folder, digests: map[string][]result.Hash{}, folders: map[string]bool{}}
	var err error
	if d.old, err = manifest.Read(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, d.failure(err)
	}
	for _, entry := range d.old {
		d.digests[entry.Name] = append(d.digests[entry.Name], entry.Digest)
	}
	if err := d.checkFree(Summary); err != nil {
		return nil, err
	}
	if err := os.Remove(d.final(Summary)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		// A read-only folder keeps its files, but may let one be emptied.
		if os.Truncate(d.final(Summary), 0) != nil && len(d.old) > 0 {
			err = fmt.Errorf("%w; the report there is an earlier run's", err)
		}
		return nil, d.failure(err)
	}
	return d, nil
}

func (d *Dir) failure(err error) error {
	return fmt.Errorf("cannot write the report to %s: %w", d.path, err)
}

func (d *Dir) final(name string) string { return filepath.Join(d.path, filepath.FromSlash(name)) }

// Staged is where a file can be read between its Close and Publish.
func (d *Dir) Staged(name string) string { return d.final(path.Join(manifest.Staging, name)) }

func (d *Dir) isOurs(name string) bool {
	return slices.ContainsFunc(d.digests[name], func(digest result.Hash) bool {
		return manifest.Intact(d.path, manifest.Entry{Name: name, Digest: digest})
	})
}

func (d *Dir) checkFree(name string) error {
	if info, err := os.Lstat(d.final(name)); err != nil || d.isOurs(name) || d.digests[name] != nil && info.Size() == 0 {
		return nil //nolint:nilerr // if it cannot be seen, moving a file there will say why
	}
	return fmt.Errorf("%s was not written by repmerge, or has been changed since, so it will not be overwritten: move it, or choose another folder with -o", d.final(name))
}

// Create starts a file. Its name is relative, with forward slashes.
func (d *Dir) Create(name string) (io.WriteCloser, error) {
	if !filepath.IsLocal(name) {
		return nil, d.failure(fmt.Errorf("%q lies outside it", name))
	}
	if err := d.makeFolder(filepath.Dir(d.Staged(name))); err != nil {
		return nil, d.failure(err)
	}
	created, err := os.Create(d.Staged(name))
	if err != nil {
		return nil, d.failure(err)
	}
	f := files.Get().(*file)
	f.dir, f.name, f.file = d, name, created
	f.digest.Reset()
	f.Reset(io.MultiWriter(created, f.digest))
	return &handle{f}, nil
}

// Write creates, fills and closes a file.
func (d *Dir) Write(name string, write func(io.Writer) error) error {
	out, err := d.Create(name)
	if err != nil {
		return err
	}
	err = write(out)
	if closing := out.Close(); closing != nil { // a failed write fails here too, with the folder's name
		return closing
	}
	return err
}

func (d *Dir) makeFolder(folder string) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.folders[folder] {
		return nil
	}
	d.folders[folder] = true
	return os.MkdirAll(folder, 0o777)
}

// Publish replaces the old report with the files that were written.
func (d *Dir) Publish() error {
	slices.SortFunc(d.written, func(a, b manifest.Entry) int { return strings.Compare(a.Name, b.Name) })
	var replaced []string
	for name := range d.digests {
		if d.isOurs(name) {
			replaced = append(replaced, name)
		}
	}
	slices.Sort(replaced)
	for _, entry := range d.written {
		if _, found := slices.BinarySearch(replaced, entry.Name); !found {
			if err := d.checkFree(entry.Name); err != nil {
				return err
			}
		}
	}
	if err := d.swap(replaced); err != nil {
		return d.failure(err)
	}
	return nil
}

// swap keeps the manifest true at every moment: it lists each of repmerge's files that is in place.
func (d *Dir) swap(replaced []string) error {
	for _, name := range replaced {
		if err := os.Remove(d.final(name)); err != nil {
			return err
		}
	}
	for _, name := range replaced {
		for folder := path.Dir(name); folder != "." && os.Remove(d.final(folder)) == nil; { // only an empty one goes
			folder = path.Dir(folder)
		}
	}
	if err := manifest.Write(d.path, d.written); err != nil {
		return err
	}
	for _, entry := range d.written {
		if entry.Name != Summary {
			if err := d.move(entry.Name); err != nil {
				return err
			}
		}
	}
	return d.move(Summary)
}

func (d *Dir) move(name string) error {
	if err := d.makeFolder(filepath.Dir(d.final(name))); err != nil {
		return err
	}
	return os.Rename(d.Staged(name), d.final(name))
}

// Unfinished reports whether a folder holds what is left of a report whose verdict was withdrawn.
func Unfinished(folder string) bool {
	_, unlisted := manifest.Read(folder)
	summary, err := os.Stat(filepath.Join(folder, Summary))
	return unlisted == nil && (err != nil || summary.Size() == 0)
}

// Discard removes whatever has not been published.
func (d *Dir) Discard() { _ = os.RemoveAll(d.Staged(".")) }
