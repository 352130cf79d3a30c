package selector

import (
	"cmp"
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

// Playwright's --grep sees the project, the file and the titles, each followed by its tags. Unlike a
// test list it can tell a test from a group of the same name, and takes any character.
const playwrightTags = `( @\S+)*`

var playwright = Runner{
	Name: "playwright", Program: "npx playwright test", reports: []result.Runner{result.Playwright},
	locate: func(test *result.Test, _ checkout.Tree) target {
		file := cmp.Or(test.File, test.Class)
		if file == "" || test.SuiteError && !checkout.IsSource(file) {
			return target{}
		}
		name := ".*"
		if projects := possibleProjects(test); projects != nil {
			for i, project := range projects {
				projects[i] = jsPattern(project)
			}
			name = "(" + strings.Join(projects, "|") + ")?" // it may be a label on a project with no name
		}
		name += " " + strings.ReplaceAll(jsPattern(file), "/", `[\\/]`)
		if test.SuiteError {
			return target{name: name + " .*"}
		}
		for i, title := range strings.Split(test.Name, result.Separator) {
			if name += playwrightTags + " "; i > 0 {
				name += "(› )?" // the separator may be part of a title
			}
			name += jsPattern(title)
		}
		return target{name: name}
	},
	run:   func(g group) step { return playwrightGrep("--grep", g) },
	skip:  func(groups []group) []step { return []step{playwrightGrep("--grep-invert", groups[0])} },
	lines: playwrightLines,
}

func playwrightGrep(option string, g group) step {
	return step{args: Words(option, "/^ ?"+anyOf(g.names)+playwrightTags+"$/")}
}

// possibleProjects allows for a label that merging put in front of the project, with a slash.
func possibleProjects(test *result.Test) (projects []string) {
	for rest := test.Variant; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
		projects = append(projects, rest)
	}
	return projects
}

func playwrightLines(test *result.Test, _ target) (lines []string) {
	line := cmp.Or(test.File, test.Class)
	if strings.Count(test.Name, "›") != strings.Count(test.Name, result.Separator) {
		return nil
	} else if !test.SuiteError {
		line += result.Separator + test.Name
	}
	for _, project := range possibleProjects(test) {
		lines = append(lines, "["+project+"]"+result.Separator+line)
	}
	if lines == nil && strings.HasPrefix(line, "[") { // it would be read as a project
		return []string{"[]" + result.Separator + line}
	} else if lines == nil {
		return []string{line}
	}
	return lines
}
