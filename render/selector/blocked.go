package selector

import (
	"strings"

	"github.com/repmerge/repmerge/result"
)

// WithBlocked adds to the failed tests those that they kept from running.
func WithBlocked(failed, skipped []*result.Test) (tests []*result.Test) {
	// Vitest reports a failed hook as a test named after its group, a name that selects nothing.
	beneath := map[result.Identity][]*result.Test{}
	for _, test := range skipped {
		for group := test.Identity; test.Runner == result.Vitest && strings.Contains(group.Name, " > "); {
			group.Name = group.Name[:strings.LastIndex(group.Name, " > ")]
			beneath[group] = append(beneath[group], test)
		}
	}
	for _, test := range failed {
		tests = append(append(tests, test), beneath[test.Identity]...)
		if test.Runner == result.GoTest && crashed(test) { // no report lists the package's later tests
			whole := result.Identity{Variant: test.Variant, Suite: test.Suite, Class: test.Class}
			tests = append(tests, &result.Test{Identity: whole, Runner: test.Runner, SuiteError: true})
		}
	}
	return tests
}

func crashed(test *result.Test) bool {
	failure := test.Decisive().Failure
	return failure != nil && (strings.HasPrefix(failure.Message, "panic: ") || strings.HasPrefix(failure.Message, "fatal error: "))
}
