package ctrf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// identify names a test as its runner's other formats do, where the report carries the same facts.
func identify(test *result.Test, suites []string, tool string) {
	test.Suite = strings.Join(suites, result.Separator)
	switch tool {
	case "playwright": // the suites are the project, if it has a name, the file, and the describe blocks
		i := slices.IndexFunc(suites, source.IsScript)
		if i < 0 {
			return
		}
		file := result.CleanPath(suites[i])
		test.Runner = result.Playwright
		test.Identity = result.Identity{
			Variant: strings.Join(suites[:i], " > "), Suite: file, File: file, Class: file,
			Name: strings.Join(append(suites[i+1:], test.Name), result.Separator),
		}
	case "pytest": // the name is a node id, such as tests/test_cart.py::TestCart::test_adds[2]
		id, parameters, isParametrised := strings.Cut(test.Name, "[")
		parts := strings.Split(id, "::")
		if len(parts) < 2 {
			return
		}
		test.Runner, test.Suite, test.File = result.Pytest, "", result.CleanPath(parts[0])
		parts[0] = strings.ReplaceAll(strings.TrimSuffix(test.File, ".py"), "/", ".")
		if test.Class, test.Name = strings.Join(parts[:len(parts)-1], "."), parts[len(parts)-1]; isParametrised {
			test.Name += "[" + parameters
		}
	case "gotest":
		test.Runner, test.Class, test.File = result.GoTest, test.Suite, ""
		for i := range test.Attempts {
			test.Attempts[i].Nested = strings.Contains(test.Name, "/")
		}
	case "jest":
		test.Runner = result.Jest
	}
	test.Name = cmp.Or(test.Name, "(unnamed)")
}
