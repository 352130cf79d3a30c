package quarantine

import (
	"testing"
	"time"

	"github.com/repmerge/repmerge/result"
)

func failed(key result.Hash, id result.Identity) *result.Test {
	return &result.Test{Key: key, Identity: id, Outcome: result.Failed,
		Attempts: []result.Attempt{{Status: result.Failed, Failure: &result.Failure{Signature: 7}}}}
}

func withEntry(t *testing.T, fields string) *File {
	return parse(t, "version: 1\ntests:\n  - {"+fields+", expires: 2026-04-01}\n")
}

func TestAnEntryExcusesExactlyItsTest(t *testing.T) {
	tests := []result.Identity{
		1: {File: "a.ts", Class: "Cart", Name: "adds"},
		2: {File: "a.ts", Class: "Cart", Name: "adds", Variant: "firefox"},
		3: {File: "a.ts", Class: "Cart", Name: "adds twice"},
		4: {File: "b.ts", Class: "List", Name: "adds"},
		5: {File: "c.ts", Class: "List", Name: "adds"},
		6: {Class: "/ci/7/d.test.js", Name: "adds"},
	}
	for fields, want := range map[string]result.Hash{
		"id: 0000000000000001":                             1,
		"id: 0000000000000001, name: adds twice":           0,
		"classname: Cart, name: adds":                      1,
		"classname: Cart, name: adds, variant: firefox":    2,
		"classname: Cart, name: adds, variant: chromium":   0,
		"id: 0000000000000006, classname: /ci/3/d.test.js": 6,
		"classname: cart, name: adds":                      0,
		"classname: Cart, name: 'adds*'":                   0,
		"name: adds twice":                                 0,
		"classname: List, name: adds":                      0,
		`file: .\c.ts, name: adds`:                         5,
	} {
		run := &result.Run{}
		for key, id := range tests[1:] {
			run.Tests = append(run.Tests, failed(result.Hash(key+1), id))
		}
		excused := withEntry(t, fields).Excuse(run, date("2026-01-01"), nil)
		for _, test := range run.Tests {
			if excused[test] != (test.Key == want) {
				t.Errorf("%s: %s is excused: %t", fields, test.Title(), excused[test])
			}
		}
	}
}

func TestWhatAnEntryNeverExcuses(t *testing.T) {
	file, lastMoment := withEntry(t, "id: 0000000000000001"), date("2026-04-02").Add(-time.Second)
	excuses := func(change func(*result.Test), now time.Time, broken bool) bool {
		test := failed(1, result.Identity{Name: "adds"})
		change(test)
		return file.Excuse(&result.Run{Tests: []*result.Test{test}}, now, map[result.Hash]bool{1: broken})[test]
	}
	same := func(*result.Test) {}
	if !excuses(same, lastMoment, false) {
		t.Fatal("the entry does not hold through its last day")
	}
	for name, excused := range map[string]bool{
		"an expired entry": excuses(same, lastMoment.Add(time.Second), false),
		"a broken test":    excuses(same, lastMoment, true),
		"a suite error":    excuses(func(t *result.Test) { t.SuiteError = true }, lastMoment, false),
		"a shared name":    excuses(func(t *result.Test) { t.Shared = true }, lastMoment, false),
		"no result":        excuses(func(t *result.Test) { t.Outcome, t.Attempts = result.Incomplete, []result.Attempt{{}} }, lastMoment, false),
		"a cut-off retry":  excuses(func(t *result.Test) { t.Attempts = append(t.Attempts, result.Attempt{}) }, lastMoment, false),
	} {
		if excused {
			t.Errorf("%s is excused", name)
		}
	}
}

func TestAnUnseenSignatureIsFlagged(t *testing.T) {
	for signatures, want := range map[string]bool{"[0000000000000007]": false, "[0000000000000008]": true, "[]": false} {
		run := &result.Run{Tests: []*result.Test{failed(1, result.Identity{Name: "adds"})}}
		excused := withEntry(t, "id: 0000000000000001, signatures: "+signatures).Excuse(run, date("2026-01-01"), nil)
		if len(excused) != 1 || run.Tests[0].Past.NewSignature != want {
			t.Errorf("%s: excused %d, %+v", signatures, len(excused), run.Tests[0].Past)
		}
	}
}
