// Package selector turns tests into what makes their runner run, or skip, just those.
package selector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

// Runner is one test runner's way of naming tests.
type Runner struct {
	Name    string
	Program string // the usual way to start it, as shell words
	// reports are the hints that this runner's own reports may carry.
	reports []result.Runner
	// locate gives the zero target for a test that the runner cannot name.
	locate func(*result.Test, checkout.Tree) target
	run    func(group) step
	skip   func([]group) []step
	// lines gives a test's entries in the runner's list file. It is nil if the runner reads none.
	lines func(*result.Test, target) []string
}

// target is a test in its runner's terms.
type target struct {
	// scope is a file or package that needs a command of its own, since the runner would apply
	// a name to all the others too.
	scope string
	name  string // escaped for the runner; empty for the whole scope
	wider bool   // it takes in other tests too
}

// group is the names that one command selects. No names means the whole scope.
type group struct {
	scope string
	names []string
}

var runners = []*Runner{&pytest, &goTest, &jest, &vitest, &playwright, &maven, &gradle, &android, &xcodebuild}

// Names lists the runners.
func Names() (names []string) {
	for _, runner := range runners {
		names = append(names, runner.Name)
	}
	return names
}

// Named gives nil for an unknown name.
func Named(name string) *Runner {
	if i := slices.Index(Names(), name); i >= 0 {
		return runners[i]
	}
	return nil
}

// For gives the likeliest runner of tests, or nil if they point to none or to several.
func For(tests ...*result.Test) *Runner {
	var hint result.Runner
	for _, test := range tests {
		if own := checkout.RunnerOf(test); hint == "" {
			hint = own
		} else if own != "" && own != hint {
			return nil
		}
	}
	for _, runner := range runners {
		if len(runner.reports) > 0 && runner.reports[0] == hint {
			return runner
		}
	}
	return nil
}

// MayOwn is false for a test that is known to belong to another runner.
func (r *Runner) MayOwn(test *result.Test) bool {
	return test.Runner == "" || slices.Contains(r.reports, test.Runner)
}

// Command gives the shell line that reruns one test, or "" if its runner is unknown or cannot name it.
func Command(test *result.Test) string {
	runner := For(test)
	if runner == nil {
		return ""
	}
	if steps := runner.Select([]*result.Test{test}, checkout.Tree{}, Run).steps(); len(steps) > 0 {
		return steps[0].line(runner.Program)
	}
	return ""
}

// Mode says what to do with the selected tests.
type Mode bool

// The modes. Skip runs every other test.
const (
	Run  Mode = false
	Skip Mode = true
)

// Selection is a set of tests for one runner.
type Selection struct {
	// Widened tests run with others of their file, class or method.
	Widened []*result.Test
	// Missed tests are left out: the runner cannot name them, or would skip others with them.
	Missed []*result.Test

	runner  *Runner
	mode    Mode
	tests   []*result.Test
	targets []target
}

// Select locates tests in the tree from which the runner starts.
func (r *Runner) Select(tests []*result.Test, tree checkout.Tree, mode Mode) *Selection {
	s := &Selection{runner: r, mode: mode}
	if r == &goTest {
		tests = withoutParents(tests)
	}
	for _, test := range tests {
		found := r.locate(test, tree)
		if found.scope+found.name == "" || !printable(found.scope+found.name) || mode == Skip && (found.wider || found.name == "") {
			s.Missed = append(s.Missed, test)
			continue
		}
		if found.wider {
			s.Widened = append(s.Widened, test)
		}
		s.tests, s.targets = append(s.tests, test), append(s.targets, found)
	}
	return s
}

// maxCommand keeps a command's names below Linux's limit of 128 KiB for one argument.
const maxCommand = 96 << 10

func (s *Selection) steps() (steps []step) {
	if s.mode == Skip {
		if len(s.targets) == 0 && s.runner != &goTest {
			return []step{{}}
		}
		return s.runner.skip(s.groups())
	}
	for _, g := range s.groups() {
		start, size := 0, 0
		for i, name := range g.names {
			if size += len(name) + 1; size > maxCommand && i > start {
				steps = append(steps, s.runner.run(group{g.scope, g.names[start:i]}))
				start, size = i, len(name)
			}
		}
		steps = append(steps, s.runner.run(group{g.scope, g.names[start:]}))
	}
	return steps
}

func (s *Selection) groups() (groups []group) {
	targets := slices.SortedFunc(slices.Values(s.targets), func(a, b target) int {
		return cmp.Or(strings.Compare(a.scope, b.scope), strings.Compare(a.name, b.name))
	})
	whole := false
	for i, t := range targets {
		if i == 0 || t.scope != targets[i-1].scope {
			groups, whole = append(groups, group{scope: t.scope}), t.name == ""
		} else if t.name == targets[i-1].name {
			continue
		}
		if last := &groups[len(groups)-1]; !whole {
			last.names = append(last.names, t.name)
		}
	}
	return groups
}
