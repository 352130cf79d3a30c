package selector

import (
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

var android = Runner{
	Name: "android", Program: "./gradlew connectedAndroidTest", reports: []result.Runner{result.Marathon, result.Maven},
	locate: locateJVM(func(name jvmName) string { return name.class + "#" + name.method + name.row }),
	run:    func(g group) step { return instrumentation("class", g) },
	skip:   func(groups []group) []step { return []step{instrumentation("notClass", groups[0])} },
	lines:  byName,
}

func instrumentation(argument string, g group) step {
	return step{args: quote("-Pandroid.testInstrumentationRunnerArguments." + argument + "=" + strings.Join(g.names, ","))}
}

var xcodebuild = Runner{
	Name: "xcodebuild", Program: "xcodebuild test", reports: []result.Runner{result.Marathon},
	locate: func(test *result.Test, _ checkout.Tree) target {
		// The target is the class's module, or else the suite. A name without one would pass, running nothing.
		path := strings.ReplaceAll(test.Class, ".", "/")
		if !strings.Contains(path, "/") {
			bundle := strings.TrimSuffix(test.Suite, ".xctest")
			if bundle == "" || test.Suite == test.Class || test.Class == "" {
				return target{}
			}
			path = bundle + "/" + path
		}
		if test.SuiteError {
			return target{name: path}
		}
		return target{name: path + "/" + test.Name}
	},
	run:   func(g group) step { return step{args: prefixed("-only-testing:", g.names...)} },
	skip:  func(groups []group) []step { return []step{{args: prefixed("-skip-testing:", groups[0].names...)}} },
	lines: byName,
}
