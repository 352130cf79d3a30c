package source

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/repmerge/repmerge/result"
)

const longestPath = 4096

// Roots are the folders beneath which attachments may be read.
type Roots struct {
	real     map[string]bool
	resolved sync.Map // folder → its real path, or "" if there is none
}

// Allow adds a folder. It must not be called once files are being read.
func (r *Roots) Allow(folder string) {
	if r.real == nil {
		r.real = map[string]bool{}
	}
	if resolved := r.resolveFolder(filepath.Clean(folder)); resolved != "" {
		r.real[resolved] = true
	}
}

// resolveFolder builds on the parent's answer, so that re-rooting, which tries many folders that do
// not exist, costs hardly any system calls.
func (r *Roots) resolveFolder(folder string) string {
	if known, ok := r.resolved.Load(folder); ok {
		return known.(string)
	}
	var resolved string
	if parent, base := filepath.Dir(folder), filepath.Base(folder); parent == folder || base == ".." {
		resolved = realPath(folder)
	} else if parent = r.resolveFolder(parent); parent == "" {
		return ""
	} else {
		resolved, _ = follow(filepath.Join(parent, base))
	}
	r.resolved.Store(folder, resolved)
	return resolved
}

// follow resolves the last element of a path. It gives "" for one that leads nowhere.
func follow(name string) (string, os.FileInfo) {
	info, err := os.Lstat(name)
	if err == nil && info.Mode()&(os.ModeSymlink|os.ModeIrregular) != 0 { // a Windows junction is irregular
		name = realPath(name)
		info, err = os.Lstat(name)
	}
	if err != nil {
		return "", nil
	}
	return name, info
}

func realPath(name string) string {
	name, err := filepath.Abs(name)
	if err == nil {
		name, err = filepath.EvalSymlinks(name)
	}
	if err != nil {
		return ""
	}
	return name
}

// find returns a regular file that, with its links resolved, lies beneath a root and is not hidden.
func (r *Roots) find(name string) *File {
	name = filepath.FromSlash(name)
	folder := r.resolveFolder(filepath.Dir(name))
	if folder == "" || strings.HasPrefix(filepath.Base(name), ".") {
		return nil
	}
	name, info := follow(filepath.Join(folder, filepath.Base(name)))
	if name == "" || !info.Mode().IsRegular() || slices.Contains(strings.Split(filepath.ToSlash(name), "/"), ".git") {
		return nil
	}
	for above := name; !r.real[above]; above = filepath.Dir(above) {
		if strings.HasPrefix(filepath.Base(above), ".") || above == filepath.Dir(above) {
			return nil
		}
	}
	return Regular(filepath.ToSlash(name), r)
}

// Attachment finds a file that this report refers to, and gives the function that opens it, or nil.
// A path from another machine is re-rooted: its longest tail that exists beside the report, or
// beside one of the folders above it, is taken.
func (f *File) Attachment(reference string) func() (io.ReadCloser, error) {
	if len(reference) > longestPath {
		return nil
	}
	reference = path.Clean(strings.ReplaceAll(reference, `\`, "/"))
	folder := path.Dir(f.Path)
	absolute := result.IsAbsolute(reference)
	if !absolute {
		if found := f.near(path.Join(folder, reference)); found != nil {
			return found.Open
		}
	}
	const most = 32 // real paths are far shorter, and each tail costs a look-up per folder
	parts := strings.Split(reference, "/")
	for first := max(len(parts)-most, 0); first < len(parts); first++ {
		if parts[first] == ".." || parts[first] == "" {
			continue
		}
		tail, bare := path.Join(parts[first:]...), first == len(parts)-1
		if bare && !absolute {
			break
		}
		for above := folder; ; above = path.Dir(above) {
			if found := f.near(path.Join(above, tail)); found != nil {
				return found.Open
			}
			if bare || above == path.Dir(above) { // a bare name further away could be anyone's
				break
			}
		}
	}
	if absolute && f.archive == nil {
		if found := f.roots.find(reference); found != nil {
			return found.Open
		}
	}
	return nil
}

func (f *File) near(name string) *File {
	for within := f.archive; within != nil; within = within.file.archive {
		if entry, inside := strings.CutPrefix(name, within.file.Path+"/"); inside {
			if strings.HasPrefix(entry, ".") || strings.Contains(entry, "/.") {
				return nil
			}
			return within.entries[name]
		}
	}
	if f.archive != nil {
		return nil
	}
	return f.roots.find(name)
}
