package splitter

import (
	"cmp"
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/schedule"
)

// A key gives the name under which a consumer looks a test up, or "" if the report does not tell.
type key func(checkout.Tree, *result.Test) string

var ownKeys = map[schedule.By]key{schedule.ByFile: checkout.Tree.File, schedule.ByClass: classKey, schedule.ByTest: testKey}

// relativeFile is for consumers that could never match another machine's path.
func relativeFile(tree checkout.Tree, test *result.Test) string {
	if file := tree.File(test); !result.IsAbsolute(file) {
		return file
	}
	return ""
}

// classKey is the suite where a producer fills the class with the test's own title.
func classKey(_ checkout.Tree, test *result.Test) string {
	if test.Suite != "" && (test.Class == test.Name || strings.HasSuffix(test.Name, " "+test.Class)) {
		return test.Suite
	}
	return cmp.Or(test.Class, test.Suite)
}

func testKey(tree checkout.Tree, test *result.Test) string {
	switch file := tree.File(test); {
	case checkout.RunnerOf(test) == result.Pytest:
		return tree.NodeID(test)
	case file != "" && (strings.HasSuffix(test.Name, test.Class) || checkout.IsSource(test.Class)):
		return file + result.Separator + test.Name
	case test.Class == "" || test.Class == test.Name:
		return test.Name
	}
	return test.Class + "#" + test.Name
}

func nodeID(tree checkout.Tree, test *result.Test) string {
	if runner := checkout.RunnerOf(test); runner != result.Pytest && runner != "" {
		return ""
	}
	return tree.NodeID(test)
}

func reportedClass(_ checkout.Tree, test *result.Test) string { return test.Class }
func reportedName(_ checkout.Tree, test *result.Test) string  { return test.Name }

func method(separator string) key {
	return func(_ checkout.Tree, test *result.Test) string {
		if test.Class == "" || test.Name == "" {
			return ""
		}
		return test.Class + separator + test.Name
	}
}
