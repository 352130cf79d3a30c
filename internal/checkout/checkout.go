// Package checkout works out where in the source tree a reported test lives, since reports give
// dotted module names, or paths of another machine, where runners want relative paths.
package checkout

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/repmerge/repmerge/result"
)

// Tree is the folder in which the runner starts. The zero Tree holds nothing, and goes by names alone.
type Tree struct {
	files fs.FS
	kinds map[string]kind
}

type kind uint8

const (
	absent kind = iota
	file
	folder
)

// New remembers what it looks up in files, so it is not safe for concurrent use.
func New(files fs.FS) Tree { return Tree{files, map[string]kind{}} }

func (t Tree) kindOf(name string) kind {
	found, known := t.kinds[name]
	if known || t.files == nil {
		return found
	}
	if info, err := fs.Stat(t.files, name); err == nil && info.IsDir() {
		found = folder
	} else if err == nil {
		found = file
	}
	t.kinds[name] = found
	return found
}

// File gives the test's source file, or "" if the report does not tell.
func (t Tree) File(test *result.Test) string {
	if test.Runner == result.Pytest || test.File == "" && RunnerOf(test) == result.Pytest {
		module, _ := t.Module(test)
		return module
	}
	for _, name := range []string{test.File, test.Class, test.Suite} {
		if name != "" && (name == test.File || IsSource(name)) {
			return t.Relative(name)
		}
	}
	return ""
}

// Relative cuts an absolute path down to its longest ending that is a file of the tree, if any is.
func (t Tree) Relative(name string) string {
	name = result.CleanPath(name)
	if result.IsAbsolute(name) {
		for _, rest, more := strings.Cut(name, "/"); more; _, rest, more = strings.Cut(rest, "/") {
			if t.kindOf(rest) == file {
				return rest
			}
		}
	}
	return name
}

var sourceExtensions = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".py", ".rb", ".php", ".feature"}

// IsSource says whether a class or suite name is really a file name, as some runners have it.
func IsSource(name string) bool {
	return slices.Contains(sourceExtensions, path.Ext(name)) &&
		(!strings.Contains(name, " ") || strings.Contains(name, ".test.") || strings.Contains(name, ".spec."))
}

// RunnerOf gives the runner that the report named, else the one that the test's names give away.
func RunnerOf(test *result.Test) result.Runner {
	switch {
	case test.Runner != "":
		return test.Runner
	case strings.HasPrefix(test.Name, "test") && (strings.HasSuffix(test.File, ".py") || test.File == "" && strings.Contains("."+test.Class, ".test_")):
		return result.Pytest
	case strings.HasPrefix(test.Name, "Test") && test.Class == test.Suite && strings.Contains(test.Class, "/") && !IsSource(test.Class):
		return result.GoTest
	}
	return ""
}

// NodeID gives pytest's name for a test, for a module that failed to load its file, else "".
func (t Tree) NodeID(test *result.Test) string {
	module, classes := t.Module(test)
	if module == "" {
		return ""
	}
	if !test.SuiteError && test.Name != "" && (test.Class != "" || test.File != "") {
		classes = append(classes, test.Name)
	}
	return strings.Join(append([]string{module}, classes...), "::")
}

// Module splits pytest's dotted class name, which hides where the path ends.
func (t Tree) Module(test *result.Test) (name string, classes []string) {
	dotted := test.Class
	if dotted == "" && test.File != "" {
		return t.Relative(test.File), nil
	} else if dotted == "" { // a collection error is named after its module
		dotted = test.Name
	}
	if dotted == "" {
		return "", nil
	}
	stated := t.Relative(test.File)
	if IsSource(dotted) && (dotted == test.File || strings.Contains(dotted, "/")) {
		return t.Relative(dotted), nil
	} else if stated != "" {
		prefix := strings.ReplaceAll(strings.TrimSuffix(stated, ".py"), "/", ".")
		if rest, ok := strings.CutPrefix(dotted+".", prefix+"."); ok {
			return stated, strings.FieldsFunc(rest, func(r rune) bool { return r == '.' })
		}
	}
	parts := strings.Split(dotted, ".")
	if name, classes = t.findModule("", parts); name != "" {
		return name, classes
	}
	end := len(parts)
	for end > 0 && strings.IndexFunc(parts[end-1], unicode.IsUpper) == 0 {
		end--
	}
	// For an inherited test, pytest states the file of the base class.
	inherited := test.Runner == result.Pytest && end > 0 && end < len(parts) && path.Base(stated) != parts[end-1]+".py"
	if stated != "" && !inherited {
		return stated, parts[end:]
	}
	end = max(end, 1)
	return strings.Join(parts[:end], "/") + ".py", parts[end:]
}

// findModule tries each dot as a slash or as part of a name.
func (t Tree) findModule(dir string, parts []string) (name string, classes []string) {
	for end := 1; end <= len(parts) && t.files != nil; end++ {
		candidate := path.Join(dir, strings.Join(parts[:end], "."))
		if t.kindOf(candidate) == folder {
			if name, classes = t.findModule(candidate, parts[end:]); name != "" {
				return name, classes
			}
		}
		for _, name := range []string{candidate + ".py", candidate} {
			if t.kindOf(name) == file {
				return name, parts[end:]
			}
		}
	}
	return "", nil
}
