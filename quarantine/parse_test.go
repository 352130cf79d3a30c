package quarantine

import (
	"strings"
	"testing"
	"time"
	"unicode/utf16"
)

const oneEntry = "version: 1\ntests:\n  - classname: Cart\n    name: zählt\n    expires: 2026-04-01\n"

func parse(t testing.TB, content string) *File {
	t.Helper()
	file, err := Parse("q.yaml", []byte(content))
	if err != nil {
		t.Fatalf("%v in\n%s", err, content)
	}
	return file
}

func date(day string) time.Time {
	parsed, _ := time.Parse(time.DateOnly, day)
	return parsed
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(oneEntry)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{
		"byte order mark": "\ufeff" + oneEntry,
		"UTF-16":          string(wide),
		"CRLF":            strings.ReplaceAll(oneEntry, "\n", "\r\n"),
		"letter case":     strings.NewReplacer("version", "Version", "classname", "className", "expires", "EXPIRES").Replace(oneEntry),
		"markers":         "---\n" + oneEntry + "---\n",
		"slashes":         strings.Replace(oneEntry, "2026-04-01", "2026/4/1", 1),
		"a named month":   strings.Replace(oneEntry, "2026-04-01", "1 Apr 2026", 1),
		"a time of day":   strings.Replace(oneEntry, "2026-04-01", `"2026-04-01T23:00:00-08:00"`, 1),
	} {
		entries := parse(t, content).Entries
		if len(entries) != 1 || entries[0].Class != "Cart" || entries[0].Name != "zählt" || !entries[0].Expires.Equal(date("2026-04-01")) {
			t.Errorf("%s: read as %+v", name, entries)
		}
	}
}

func TestAFaultIsAnErrorWithItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"version: 1\ntests:\n  - name: a\n   expires: [":                "line ",
		"version: 1\ntests:\n\t- name: a\n":                             "line 3",
		"- name: a\n":                                                   `line 1: expected "version: 1"`,
		"just some words":                                               `line 1: expected "version: 1"`,
		"version: 2\nshiny: true\n":                                     "line 1: version 2 is newer",
		"version: 1\n":                                                  `line 1: "tests" is missing`,
		"version: 1\ntest: []\n":                                        `line 2: "test": unknown field`,
		"version: 1\ntests:\n  name: a\n":                               `line 3: "tests" must be a list`,
		"version: 1\ntests:\n  - Cart.adds\n":                           "line 3: expected fields",
		"version: 1\ntests:\n  - name: a\n":                             "line 3: the entry needs its last day",
		"version: 1\ntests:\n  - expires: 2026-04-01\n":                 `line 3: the entry needs an "id"`,
		oneEntry + "    browser: firefox\n":                             `line 6: "browser": unknown field`,
		oneEntry + "    name: other\n":                                  `line 6: "name" appears twice`,
		oneEntry + "    id: 12ab\n":                                     `line 6: "id": "12ab" is not an id`,
		oneEntry + "    added: 01/02/2026\n":                            `line 6: "added": "01/02/2026" is not a date`,
		oneEntry + "    rate: 0,5\n":                                    `line 6: "rate"`,
		oneEntry + "    signatures: abc\n":                              `line 6: "signatures": expected a list`,
		oneEntry + "    reason: [a]\n":                                  `line 6: "reason": expected plain text`,
		oneEntry + "    owner: Ren\xe9 Dupont\n":                        "line 6: invalid trailing UTF-8",
		oneEntry + "    owner: @web\n":                                  "line 6: found character that cannot start any token; the file is YAML",
		oneEntry + "    reason: *sigh\n":                                "line 6: unknown anchor",
		"```yaml\n" + oneEntry:                                          "line 1: ",
		oneEntry + "---\n" + oneEntry:                                   "line 6: a second document",
		oneEntry + "<<<<<<< HEAD\n=======\n":                            "line 6",
		oneEntry + strings.TrimPrefix(oneEntry, "version: 1\ntests:\n"): "line 6: the entry at line 3 is for the same test",
		strings.Repeat("#", MaxBytes+1):                                 "over the limit",
	} {
		if _, err := Parse("q.yaml", []byte(content)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "q.yaml") {
			t.Errorf("%.200q: got %v, want %s", content, err, want)
		}
	}
}

// Whatever parses must survive an update: the new file parses, and has one more entry.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", "# nothing yet", oneEntry, ownEntries, "{version: 1, tests: [{id: 00000000000000ab, expires: 2026-01-01}]}", "version: 1\ntests: # none\n",
		"{version: 1, tests: [{name: a, expires: 2026-01-01, added, rate, signatures}]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := Parse("q.yaml", []byte(content))
		if err != nil {
			return
		}
		proposal := propose(t, file, "2000-01-01", flake(0x5eed5eed5eed, "a name that no input has"))
		if got, want := len(parse(t, string(proposal.Content)).Entries), len(proposal.Keep)+1; got != want {
			t.Errorf("%d entries, want %d, in\n%s", got, want, proposal.Content)
		}
	})
}
