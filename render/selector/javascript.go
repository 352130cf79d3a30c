package selector

import (
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

var jest = Runner{
	Name: "jest", Program: "npx jest", reports: []result.Runner{result.Jest},
	locate: func(test *result.Test, tree checkout.Tree) target {
		file := tree.File(test)
		if test.SuiteError {
			if file == "" && checkout.IsSource(test.Name) { // a file that did not load
				file = tree.Relative(test.Name)
			}
			return target{scope: file}
		}
		// jest-junit repeats the whole title in both names, unless its templates divide it.
		title, class := strings.TrimSpace(test.Name), strings.TrimSpace(test.Class)
		if strings.HasSuffix(class, title) {
			title = class
		} else if !strings.HasPrefix(title, class) && !checkout.IsSource(class) {
			title = class + " " + title
		}
		return target{scope: file, name: titlePattern(title, result.Separator)}
	},
	run: func(g group) step { return step{args: jestFile(g.scope) + namePattern("^%$", g.names)} },
	skip: func(groups []group) []step {
		return skipByFile(groups, jestFile, func(files []string) string {
			for i, file := range files {
				files[i] = jsPattern(file)
			}
			// Jest tries the absolute path too, and a longer path may end in the same way.
			const here = `"$(pwd -P | sed 's/[][\.*^$+?(){}|]/\\&/g')"`
			return quote(`^(?!(?:`) + here + quote(`/|\./)?`+anyOf(files)+`$)`)
		})
	},
}

func jestFile(file string) string {
	if file == "" {
		return ""
	}
	return Words("--runTestsByPath", operand(file))
}

var vitest = Runner{
	Name: "vitest", Program: "npx vitest run", reports: []result.Runner{result.Vitest},
	locate: func(test *result.Test, tree checkout.Tree) target {
		file := tree.File(test)
		if test.SuiteError || test.Name == test.Class {
			return target{scope: file}
		}
		return target{scope: file, name: titlePattern(test.Name, " > ")}
	},
	run: func(g group) step { return step{args: vitestFile(g.scope) + namePattern("^%$", g.names)} },
	skip: func(groups []group) []step {
		return skipByFile(groups, vitestFile, func(files []string) string {
			for i, file := range files {
				files[i] = glob(file)
			}
			return prefixed("--exclude=", files...)
		})
	},
}

// vitestFile excludes the longer paths that Vitest's filter, a plain substring, would let through.
func vitestFile(file string) string {
	if file == "" {
		return ""
	}
	return Words(operand(file), "--exclude=**/{?*,*/}"+glob(file), "--exclude=**/"+glob(file)+"?*")
}

func glob(file string) string { return backslashed(file, `*?[]{}()!+@|`) }

// titlePattern accepts a space for the report's separator, since runners differ in what they match.
func titlePattern(title, separator string) string {
	return strings.ReplaceAll(jsPattern(title), separator, " (?:"+separator[1:]+")?")
}

// namePattern gives the option -t, with the names in place of the frame's percent sign.
func namePattern(frame string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return " -t " + quote(strings.Replace(frame, "%", anyOf(names), 1))
}

// skipByFile runs each file less its names, then the other files. Names without a file hold for all.
func skipByFile(groups []group, only func(file string) string, except func(files []string) string) (steps []step) {
	const frame = "^(?!%$)"
	var everywhere, files []string
	for _, g := range groups {
		if g.scope == "" {
			everywhere = g.names
			continue
		}
		files = append(files, g.scope)
		steps = append(steps, step{args: only(g.scope) + namePattern(frame, append(g.names, everywhere...))})
	}
	rest := namePattern(frame, everywhere)
	if len(files) > 0 {
		rest = "--passWithNoTests " + except(files) + rest
	}
	return append(steps, step{args: rest})
}
