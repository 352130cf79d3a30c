package selector

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

// Write writes the selection as sh, as the runner's list, or as json.
func (s *Selection) Write(w io.Writer, format, program string) error {
	content := s.script(program)
	switch format {
	case "json":
		return text.WriteJSON(w, map[string]any{"tests": identities(s.tests), "missed": identities(s.Missed), "script": content})
	case "list":
		lines, err := s.list()
		if err != nil {
			return err
		}
		content = strings.Join(append(lines, ""), "\n")
	}
	_, err := io.WriteString(w, content)
	return err
}

func identities(tests []*result.Test) []result.Identity {
	named := make([]result.Identity, len(tests))
	for i, test := range tests {
		named[i] = test.Identity
	}
	return named
}

// step is one start of the runner. Its fields are shell text.
type step struct {
	before string // a pipe or a variable in front of the program
	args   string
	// helper is a file that the step needs in the folder $helpers, with its content.
	helper, content string
}

func (s step) line(program string) string {
	return strings.TrimSpace(s.before + program + " " + strings.TrimSpace(s.args))
}

// script gives POSIX shell text that starts program as often as it takes, with {n} standing for the
// number of the start. It fails if any start does, or if a test that should run was missed.
func (s *Selection) script(program string) string {
	steps, missed := s.steps(), s.mode == Run && len(s.Missed) > 0
	numbered := func(i int) string { return steps[i].line(strings.ReplaceAll(program, "{n}", strconv.Itoa(i+1))) }
	if len(steps) == 0 && !missed {
		return ": no test is selected\n"
	}
	if len(steps) == 1 && steps[0].helper == "" && !missed {
		return numbered(0) + "\n"
	}
	// A shell reads a subshell whole, so no runner can swallow the rest of a piped script.
	lines := []string{"(", "failed=0"}
	for i, step := range steps {
		if step.helper != "" {
			lines = append(lines, `helpers=$(mktemp -d) || exit`, `trap 'rm -r "$helpers"' EXIT`,
				`printf '%s\n' `+quote(step.content)+` > "$helpers/`+step.helper+`"`)
		}
		lines = append(lines, numbered(i)+" || failed=$?")
	}
	if missed {
		lines = append(lines, "echo "+quote("repmerge: could not select "+text.Count(len(s.Missed), "test"))+" >&2", "failed=1")
	}
	return strings.Join(append(lines, `exit "$failed"`, ")\n"), "\n")
}

// NoTest stands in for an empty list of tests to run, which most runners would take to mean all.
const NoTest = "repmerge-selects-no-test"

// list gives the lines of the runner's own list file.
func (s *Selection) list() ([]string, error) {
	if s.runner.lines == nil || s.mode == Skip && s.runner == &pytest {
		return nil, fmt.Errorf("%s reads no list that does this exactly; use --format sh", s.runner.Name)
	}
	var lines []string
	for i, test := range s.tests {
		entries := s.runner.lines(test, s.targets[i])
		if entries == nil || !printable(entries[0]) {
			return nil, fmt.Errorf("a %s list cannot hold %q; use --format sh", s.runner.Name, test.Title())
		}
		lines = append(lines, entries...)
	}
	if len(lines) == 0 && s.mode == Run {
		lines = append(lines, NoTest)
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}
