package selector

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

var goTest = Runner{
	Name: "go", Program: "go test", reports: []result.Runner{result.GoTest},
	locate: func(test *result.Test, _ checkout.Tree) target {
		found := target{scope: operand(cmp.Or(test.Suite, test.Class))}
		if found.scope != "" && !test.SuiteError && test.Name != "TestMain" {
			// The test binary matches each level of a name by itself.
			found.name = "^" + strings.ReplaceAll(regexp.QuoteMeta(test.Name), "/", "$/^") + "$"
		}
		return found
	},
	run: func(g group) step {
		if len(g.names) == 0 {
			return step{args: Words("-count=1", g.scope)}
		}
		return step{args: Words("-count=1", g.scope, "-run", strings.Join(g.names, "|"))}
	},
	skip: goSkip,
}

func goSkip(groups []group) (steps []step) {
	if len(groups) == 0 {
		return []step{{args: "./..."}}
	}
	others := `rest=$(go list ./...) && rest=$(echo "$rest" | grep -vxF`
	for _, g := range groups {
		others += " -e " + quote(g.scope)
		steps = append(steps, step{args: Words(g.scope, "-skip", strings.Join(g.names, "|"))})
	}
	return append(steps, step{before: others + ` || :) && if [ -n "$rest" ]; then `, args: `$(echo "$rest"); fi`})
}

// withoutParents drops tests that are there because a subtest is: they would select its siblings.
func withoutParents(tests []*result.Test) []*result.Test {
	type name struct{ pkg, test string }
	parents := map[name]bool{}
	for _, test := range tests {
		for i, r := range test.Name {
			if r == '/' {
				parents[name{test.Class, test.Name[:i]}] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(tests), func(test *result.Test) bool { return parents[name{test.Class, test.Name}] })
}
