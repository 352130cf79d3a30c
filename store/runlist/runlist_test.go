package runlist

import (
	"strings"
	"testing"
	"time"
)

const clean = "dir\trun_id\tcommit\tbranch\ttime\nruns/1\t1\tabc\tmain\t2026-03-14T15:30:00Z\n"

func withTime(cell string) string { return strings.Replace(clean, "2026-03-14T15:30:00Z", cell, 1) }

func TestTablesAsPeopleSaveThem(t *testing.T) {
	want := Entry{Dir: "runs/1", ID: "1", Commit: "abc", Branch: "main", Time: time.Date(2026, 3, 14, 15, 30, 0, 0, time.UTC)}
	for _, table := range []string{
		clean,
		strings.ReplaceAll(clean, "\t", ","),
		strings.ReplaceAll(clean, "\n", "\r"),
		"sep=;\n" + strings.ReplaceAll(clean, "\t", ";") + ";;;;\n\n",
		"Runs of March\t\t\n\n" + clean,
		"Time, Branch, Notes, Commit, Run ID, DIR\n2026-03-14 15:30, main, \"slow, again\", abc, 1, runs\\1\n",
		withTime("2026-03-14t17:30:00+02:00"), withTime("2026/03/14 15:30:00 UTC"), withTime("14.03.2026 15:30"),
		withTime("3/14/2026 3:30 PM"), withTime("14/03/26 15:30"), withTime("Mar 14, 2026 15:30"), withTime("2026-03-14 10:30:00 -0500"),
	} {
		entries, err := Parse("runs.tsv", []byte(table))
		if err != nil || len(entries) != 1 {
			t.Fatalf("%q gave %v, %v", table, entries, err)
		}
		if entries[0].Line = 0; entries[0] != want {
			t.Errorf("%q gave %v", table, entries[0])
		}
	}
}

func TestOneDateSettlesTheOrderOfAll(t *testing.T) {
	entries, err := Parse("runs.tsv", []byte(withTime("03/04/2026")+"runs/2\t2\tdef\tmain\t13/04/2026\n"))
	if err != nil || entries[0].Time.Month() != time.April {
		t.Fatal(entries, err)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for table, want := range map[string]string{
		withTime("03/04/2026 10:00"):                          "runs.tsv:2: time \"03/04/2026 10:00\" could have its day or its month first",
		"A title\n" + withTime("46095.6"):                     "runs.tsv:3: time \"46095.6\" is not a date",
		strings.Replace(clean, "\t1\t", "\t1.23E+11\t", 1):    "run_id is 1.23E+11, a number that a spreadsheet has rounded",
		strings.Replace(clean, "branch", "ref", 1):            "the header lacks branch",
		strings.Replace(clean, "main", "caf\xe9", 1):          "not UTF-8",
		strings.Replace(clean, "\tabc\tmain", "", 1):          "the row has 3 cells",
		strings.Replace(clean, "\tabc", "\tabc\textra", 1):    "the row has 6 cells",
		strings.Replace(clean, "main", "\"main", 1) + clean:   "quotation mark",
		strings.Replace(clean, "time\n", "time\tCommit\n", 1): "two columns named commit",
		strings.SplitAfter(clean, "\n")[0]:                    "lists no runs",
		"PK\x03\x04":                                          "is a workbook",
	} {
		if _, err := Parse("runs.tsv", []byte(table)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", table, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("x\n\"dir\";run id;commit;branch;time\na;;;;1/2/26\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		entries, err := Parse("runs.tsv", content)
		if err == nil && (len(entries) == 0 || entries[0].Dir == "") {
			t.Errorf("accepted %q as %v", content, entries)
		}
	})
}
