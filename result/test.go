package result

import (
	"fmt"
	"strconv"
	"strings"
)

// Hash is a stored 64-bit identity. It is signed because Trino misreads unsigned Parquet columns.
type Hash int64

// String gives the 16 hex digits that users see.
func (h Hash) String() string { return fmt.Sprintf("%016x", uint64(h)) }

// MarshalText writes the hash as text, since JSON readers round large numbers.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads 16 hex digits in either letter case.
func (h *Hash) UnmarshalText(digits []byte) error {
	value, err := strconv.ParseUint(string(digits), 16, 64)
	if err != nil || len(digits) != 16 {
		return fmt.Errorf("%q is not an id of 16 hex digits", digits)
	}
	*h = Hash(value)
	return nil
}

// Runner names the test runner behind a result, where its report gives it away.
type Runner string

// The runners that repmerge treats specially. Any other is the empty Runner.
const (
	Playwright Runner = "playwright"
	Pytest     Runner = "pytest"
	GoTest     Runner = "go"
	Jest       Runner = "jest"
	Vitest     Runner = "vitest"
	Maven      Runner = "maven"
	Marathon   Runner = "marathon"
)

// Separator joins nested suites, and the titles in a Playwright name.
const Separator = " › "

// Identity says which test this is. Every format of one runner fills it in the same way:
//
//	Playwright  Variant is the project; Suite, File and Class are the file; Name joins the titles.
//	pytest      Suite is empty; Class is the dotted module and class; Name includes [params].
//	Go          Suite and Class are the import path; Name is TestA/sub.
//	Marathon    Variant is the pool; Suite is empty; Class is package.Class; Name is the method.
type Identity struct {
	Variant string `json:"variant"`
	Suite   string `json:"suite"`
	File    string `json:"file"` // forward slashes and no leading "./"; absolute if the producer's is
	Class   string `json:"classname"`
	Name    string `json:"name"`
}

// Group is the narrowest known container of the test: its file, else class, else suite.
func (id *Identity) Group() string {
	switch {
	case id.File != "":
		return id.File
	case id.Class != "" && !strings.HasSuffix(id.Name, id.Class):
		return id.Class
	}
	return id.Suite
}

// InVariant says whether name is the test's variant or a part of it: linux/chromium is in both.
func (id *Identity) InVariant(name string) bool {
	return strings.Contains("/"+id.Variant+"/", "/"+name+"/")
}

// Title names the test in one line for people.
func (id *Identity) Title() string {
	title, container := id.Name, id.Class
	if container == "" || strings.Contains(title, container) {
		container = id.Group()
	}
	if title == "" {
		title = container
	} else if container != "" && !strings.HasPrefix(title, container) {
		title = container + Separator + title
	}
	if id.Variant != "" {
		title = "[" + id.Variant + "] " + title
	}
	return title
}

// Test is one test in one run.
type Test struct {
	Identity
	// Attempts are in the order they ran. Merged tests have at least one, even if they never started.
	Attempts []Attempt
	Runner   Runner
	Meta     *Meta // nil for most tests
	Past     *Past // nil without a history
	Line     int32 // in File, from 1; 0 if unknown
	Outcome  Status
	// SuiteError marks a failure outside any test, such as a file that did not load. It is never excused.
	SuiteError bool
	// Repetition numbers, from 1, the deliberate repeats of one test (repeat-each, -count); else 0.
	// Repetitions count as separate tests, yet they do not make the key Shared.
	Repetition int32

	// Package merge sets the rest.

	Key        Hash
	Occurrence int32 // from 0, among the tests of this run with this Key
	Shared     bool  // different tests have this Key, so it proves no flake and cannot be quarantined
}

// Decisive returns the attempt that explains the outcome: the last failure of a test that did not
// simply pass, else the last attempt.
func (t *Test) Decisive() *Attempt {
	if t.Outcome != Passed && t.Outcome != Skipped {
		for i := len(t.Attempts) - 1; i >= 0; i-- {
			if t.Attempts[i].Status == Failed {
				return &t.Attempts[i]
			}
		}
	}
	return &t.Attempts[len(t.Attempts)-1]
}

// About returns the test's Meta, creating it on first use.
func (t *Test) About() *Meta {
	if t.Meta == nil {
		t.Meta = &Meta{}
	}
	return t.Meta
}

// Meta holds what only richer formats say about a test. It never holds secrets.
type Meta struct {
	Description string
	Tags        []string   // without "@"
	Annotations []Property // Playwright annotations, Allure labels such as owner and severity
	Parameters  []Property
	Links       []Property // the value is an untrusted URL
}

// Property is a named value for display.
type Property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// SuiteErrorName names a failure outside any test that its producer gave no name.
const SuiteErrorName = "(error outside tests)"

// CleanPath spells a source file's path as Identity.File wants it.
func CleanPath(name string) string {
	name = strings.ReplaceAll(strings.TrimPrefix(name, "file://"), `\`, "/")
	for strings.HasPrefix(name, "./") {
		name = name[2:]
	}
	return name
}

// IsAbsolute knows the paths of every platform. Stored test keys depend on it.
func IsAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && (name[1:3] == ":/" || name[1:3] == `:\`)
}
