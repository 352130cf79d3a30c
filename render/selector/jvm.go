package selector

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

// jvmName is a test as JUnit and TestNG report it.
type jvmName struct {
	class  string
	method string // empty if the report has only a display name, or the whole class failed
	row    string // the "[1]" of a JUnit 4 parameterized test
	wider  bool   // the method has other rows, which no filter tells apart, or there is no method
}

func parseJVM(test *result.Test) jvmName {
	name := jvmName{class: cmp.Or(test.Class, test.Suite)}
	if test.SuiteError || test.Name == "" || test.Name == "initializationError" || test.Name == "classMethod" {
		return name
	}
	method, rest := test.Name, ""
	if i := strings.IndexAny(method, "({["); i >= 0 {
		method, rest = method[:i], method[i:]
	}
	// Kotlin allows spaces in a method's name, but then the empty parentheses show that it is one.
	display := strings.ContainsFunc(method, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' })
	switch {
	case method == "" || display && rest != "()":
		name.wider = true
	case strings.HasPrefix(rest, "["):
		name.method, name.row = method, rest
	default:
		name.method, name.wider = method, strings.HasSuffix(rest, "]")
	}
	return name
}

// locateJVM joins the class and the method as a runner spells them.
func locateJVM(join func(jvmName) string) func(*result.Test, checkout.Tree) target {
	return func(test *result.Test, _ checkout.Tree) target {
		name := parseJVM(test)
		switch {
		case name.class == "" || strings.ContainsAny(name.class, " ,*!#%"):
			return target{}
		case name.method == "":
			return target{name: name.class, wider: name.wider}
		}
		return target{name: join(name), wider: name.wider}
	}
}

var maven = Runner{
	Name: "maven", Program: "mvn test", reports: []result.Runner{result.Maven},
	locate: locateJVM(func(name jvmName) string {
		pattern := name.class + "#" + surefireLiteral(name.method)
		if name.row != "" { // JUnit 5 numbers repetitions in the same way, but filters by the bare method
			pattern += "+" + surefireLiteral(name.method+name.row)
		}
		return pattern
	}),
	run:   func(g group) step { return surefireFilter(strings.Join(g.names, ",")) },
	skip:  func(groups []group) []step { return []step{surefireFilter("!" + strings.Join(groups[0].names, ",!"))} },
	lines: byName,
}

// surefireLiteral puts the one-character wildcard in place of syntax, for which there is no escape.
func surefireLiteral(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`,+*!#%$"`, r) {
			return '?'
		}
		return r
	}, name)
}

// surefireFilter lets the build pass through modules that hold none of the tests.
func surefireFilter(patterns string) step {
	return step{args: Words("-Dtest="+patterns, "-Dsurefire.failIfNoSpecifiedTests=false")}
}

var gradle = Runner{
	Name: "gradle", Program: "./gradlew test", reports: []result.Runner{result.Maven},
	locate: locateJVM(func(name jvmName) string { return name.class + "." + name.method + name.row }),
	run:    func(g group) step { return step{args: prefixed("--tests=", g.names...)} },
	skip: func(groups []group) []step { // only a script can exclude tests
		script := "allprojects { tasks.withType(Test).configureEach {\n"
		for _, name := range groups[0].names {
			script += `  filter.excludeTestsMatching("` + backslashed(name, `\"$`) + "\")\n"
		}
		return []step{{args: `--init-script "$helpers/skip.gradle"`, helper: "skip.gradle", content: script + "} }"}}
	},
	lines: byName,
}
