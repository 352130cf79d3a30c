// Package actions reports a run to the GitHub Actions runner, which needs no token: annotations on
// files and lines, and step outputs.
package actions

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/summary"
	"github.com/repmerge/repmerge/result"
)

// GitHub drops or cuts what goes past these.
const (
	// SummaryLimit is the size of a step's whole summary.
	SummaryLimit = 1 << 20
	mostPerLevel = 10
	longestText  = 4000
	longestTitle = 250
)

// Files turns runners' paths and names into paths from the repository's root, or "" if it cannot.
type Files interface {
	File(name string) string
	Source(test result.Identity) string
}

type annotation struct {
	file, title, message string
	line                 int
}

// Annotations gives the workflow commands for a run: errors for whatever keeps it from passing, and
// warnings for flaky and quarantined tests. It calls files only if it has a test to place.
func Annotations(s *summary.Summary, files func() Files) string {
	var errors, warnings []annotation
	for _, problem := range first(s.Problems, mostPerLevel/2) {
		errors = append(errors, annotation{title: "Incomplete results", message: problem.Message + "\n" + problem.Remedy})
	}
	describe := func(list []annotation, prefix string, tests []summary.Test) []annotation {
		for _, test := range first(tests, mostPerLevel-len(list)) {
			a := annotation{title: prefix + test.Title(), message: cmp.Or(test.Message, "No message.") + "\n\n" + cmp.Or(test.Quarantine, test.Why)}
			a.file, a.line = place(&test, files())
			list = append(list, a)
		}
		return list
	}
	errors = describe(errors, "", s.Failed)
	warnings = describe(describe(warnings, "Quarantined: ", s.Quarantined), "Flaky: ", s.Flaky)
	return commands("error", errors, len(s.Problems)+s.Counts.Failed) + commands("warning", warnings, s.Counts.Quarantined+s.Counts.Flaky)
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// place prefers the line that raised the error, if that is in the repository.
func place(test *summary.Test, files Files) (file string, line int) {
	if file := files.File(test.ErrorFile); file != "" && test.ErrorLine > 0 {
		return file, test.ErrorLine
	}
	if file := files.File(test.File); file != "" || test.File != "" {
		return file, test.Line
	}
	if file = files.Source(test.Identity); strings.HasSuffix(file, "_test.go") {
		return "", 0 // it stands for the package, and may not hold this test
	}
	return file, test.Line
}

// commands gives the last place to a count of the rest, if they do not all fit.
func commands(level string, annotations []annotation, total int) string {
	if total > len(annotations) {
		annotations = first(annotations, mostPerLevel-1)
		annotations = append(annotations, annotation{title: "repmerge", message: text.Number(total-len(annotations)) + " more are in the report."})
	}
	var out strings.Builder
	for _, a := range annotations {
		out.WriteString("::" + level + " ")
		if a.file != "" {
			fmt.Fprintf(&out, "file=%s,line=%d,", escapeProperty(a.file), max(a.line, 1))
		}
		fmt.Fprintf(&out, "title=%s::%s\n", escapeProperty(text.Shorten(text.Line(a.title), longestTitle)),
			escapeData(text.Shorten(strings.TrimSpace(a.message), longestText)))
	}
	return out.String()
}

func escapeData(s string) string {
	return strings.NewReplacer("%", "%25", "\n", "%0A").Replace(text.Log(s))
}

func escapeProperty(s string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(s))
}

// Outputs gives the lines for the file that GITHUB_OUTPUT names.
func Outputs(s *summary.Summary, report string) string {
	c := s.Counts
	return fmt.Sprintf("verdict=%s\ntests=%d\npassed=%d\nflaky=%d\nfailed=%d\nskipped=%d\nincomplete=%d\nquarantined=%d\nproblems=%d\nreport=%s\n",
		s.Verdict, c.Tests, c.Passed, c.Flaky, c.Failed, c.Skipped, c.Incomplete, c.Quarantined, len(s.Problems),
		strings.ReplaceAll(text.Plain(report), "\n", ""))
}
