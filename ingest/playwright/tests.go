package playwright

import (
	"slices"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// suite is a file or a describe block.
type suite struct {
	parent *suite // nil for a file
	title  string

	file, prefix string // worked out by resolve
	resolved     bool
}

func (s *suite) resolve() {
	switch {
	case s.resolved:
		return
	case s.parent == nil:
		s.file = result.CleanPath(s.title)
	default:
		s.parent.resolve()
		if s.file, s.prefix = s.parent.file, s.parent.prefix; s.title != "" {
			s.prefix += s.title + result.Separator
		}
	}
	s.resolved = true
}

// declaration is what a test's source says about it.
type declaration struct {
	title string
	file  string // which may be a helper that the test's file called
	line  int
	tags  []string
}

func (d *declaration) fill(test *result.Test) {
	test.Runner, test.Name, test.File, test.Line = result.Playwright, d.title, d.file, int32(d.line)
	if len(d.tags) > 0 {
		test.About().Tags = d.tags
	}
}

func (r *run) addTest(test result.Test, parent *suite) {
	if tests := r.report.Tests; len(tests) == cap(tests) { // append would grow it by only a quarter, and copy far more
		r.report.Tests = slices.Grow(tests, len(tests))
	}
	r.report.Tests, r.parents = append(r.report.Tests, test), append(r.parents, parent)
}

// nameTests completes each identity. It waits until every suite is read, since a suite's title may
// follow its tests.
func (r *run) nameTests() {
	for i, parent := range r.parents {
		parent.resolve()
		test := &r.report.Tests[i]
		if result.CleanPath(test.File) != parent.file {
			test.Line = 0
		}
		test.Suite, test.File, test.Class, test.Name = parent.file, parent.file, parent.file, parent.prefix+test.Name
	}
}

func (r *run) readLocation() (file string, line int) {
	for key := range r.json.Members() {
		switch string(key) {
		case "file":
			file = r.json.Shared()
		case "line":
			line = r.json.Int()
		}
	}
	return file, line
}

func (r *run) readTags() (tags []string) {
	for range r.json.Elements() {
		tags = append(tags, strings.TrimPrefix(r.json.Shared(), "@"))
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

func (r *run) readAnnotations() (annotations []result.Property) {
	for range r.json.Elements() {
		var annotation result.Property
		for key := range r.json.Members() {
			switch string(key) {
			case "type":
				annotation.Name = r.json.Shared()
			case "description":
				annotation.Value = r.json.Shared()
			}
		}
		annotations = append(annotations, annotation)
	}
	return annotations
}

// annotate replaces a test's annotations, since each list that the runner sends has the earlier ones in it.
func annotate(test *result.Test, annotations []result.Property) {
	if len(annotations) > 0 {
		test.About().Annotations = annotations
	}
}

func skipReason(test *result.Test) string {
	if test.Meta != nil {
		for _, annotation := range test.Meta.Annotations {
			if (annotation.Name == "skip" || annotation.Name == "fixme") && annotation.Value != "" {
				return annotation.Value
			}
		}
	}
	return ""
}
