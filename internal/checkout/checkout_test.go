package checkout

import (
	"testing"
	"testing/fstest"

	"github.com/repmerge/repmerge/result"
)

func TestNodeID(t *testing.T) {
	tree := New(fstest.MapFS{"tests/v1.2/test_a.py": {}, "tests/Upper.py": {}, "tests/test_b.py": {}})
	for _, c := range []struct{ file, class, want string }{
		{"", "tests.v1.2.test_a.TestA", "tests/v1.2/test_a.py::TestA"},
		{"", "tests.Upper.lower", "tests/Upper.py::lower"},
		{"", "absent.test_c.TestA.TestB", "absent/test_c.py::TestA::TestB"},
		{"absent/v1.2/test_c.py", "absent.v1.2.test_c", "absent/v1.2/test_c.py"},
		{"absent/base.py", "absent.test_c.TestInherits", "absent/test_c.py::TestInherits"},
		{"C:/ci/tests/test_b.py", "test_b.TestB", "tests/test_b.py::TestB"},
		{"absent/test_c.py", "TestC", "absent/test_c.py::TestC"},
		{"absent/test_c.py", "absent/test_c.py", "absent/test_c.py"},
	} {
		test := &result.Test{Identity: result.Identity{File: c.file, Class: c.class, Name: "test_x"}, Runner: result.Pytest}
		if got := tree.NodeID(test); got != c.want+"::test_x" {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
