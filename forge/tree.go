package forge

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// Tree finds tests among a repository's files. Forges want paths from the repository's root, but
// runners give them from their own folder, or absolute, or give only a class or a package.
type Tree struct {
	byStem    map[string][]string // by base name, less its extension
	goFolders map[string]string   // one test file of each
	// workspace is where a checkout would be, for a job that has none.
	workspace string
}

// ReadTree lists the files that git tracks. Outside a checkout it takes paths on trust, from
// the working folder.
func ReadTree(ctx context.Context) Tree {
	if files := git(ctx, "ls-files", "-z", "--full-name", ":/"); files != "" {
		return NewTree(strings.Split(files, "\x00"))
	}
	root, _ := Root()
	return Tree{workspace: filepath.ToSlash(root) + "/"}
}

// NewTree indexes paths from a repository's root.
func NewTree(files []string) Tree {
	tree := Tree{byStem: map[string][]string{}, goFolders: map[string]string{}}
	for _, file := range files {
		stem := withoutExtension(path.Base(file))
		tree.byStem[stem] = append(tree.byStem[stem], file)
		if strings.HasSuffix(file, "_test.go") {
			tree.goFolders[path.Dir(file)] = file
		}
	}
	return tree
}

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// File gives the tracked path that a runner's path means, or "" if none does or several could.
func (t Tree) File(name string) string {
	if strings.Contains(name, "node_modules/") || strings.Contains(name, "site-packages/") {
		return "" // its ending may match a file of the project by chance
	}
	if t.workspace != "" {
		if name = strings.TrimPrefix(name, t.workspace); !filepath.IsLocal(name) {
			return ""
		}
		return name
	}
	longestTail, within := "", []string(nil)
	for _, file := range t.byStem[withoutExtension(path.Base(name))] {
		if endsWith(name, file) && len(file) > len(longestTail) {
			longestTail = file
		} else if endsWith(file, name) {
			within = append(within, file)
		}
	}
	if longestTail == "" && len(within) == 1 {
		return within[0]
	}
	return longestTail
}

// Source gives the file that holds a test, or for Go a test file of its package, or "".
func (t Tree) Source(id result.Identity) string {
	for _, name := range []string{id.File, id.Class, id.Suite} {
		if file := t.File(name); file != "" && (t.workspace == "" || name == id.File) {
			return file
		}
	}
	for folder, more := id.Class, strings.Contains(id.Class, "/"); more; _, folder, more = strings.Cut(folder, "/") {
		if file := t.goFolders[folder]; file != "" {
			return file
		}
	}
	// A dotted name is a module or class, perhaps followed by the classes inside it.
	outer, _, _ := strings.Cut(id.Class, "$")
	for parts := strings.Split(outer, "."); outer != "" && len(parts) > 0; parts = parts[:len(parts)-1] {
		matches := slices.DeleteFunc(slices.Clone(t.byStem[parts[len(parts)-1]]), func(file string) bool {
			return !endsWith(withoutExtension(file), path.Join(parts...))
		})
		if len(matches) == 1 {
			return matches[0]
		} else if len(matches) > 1 {
			break
		}
	}
	return ""
}

// endsWith reports whether tail is the last elements of a path.
func endsWith(whole, tail string) bool { return whole == tail || strings.HasSuffix(whole, "/"+tail) }
