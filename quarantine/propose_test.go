package quarantine

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/result"
)

const ownEntries = `# Ask in the channel before adding to this.
version: 1
tests:
  # The sandbox is down until spring.
  - classname: Payments
    name: refunds # only this one
    issue: PAY-12
    expires: 2026-03-01
  # - name: old
`

func flake(key result.Hash, name string) result.Flakiness {
	return result.Flakiness{Key: key, Identity: result.Identity{Class: "Cart", Name: name}, Status: result.ConditionFlaky,
		Runs: 100, Failures: 10, Rate: 0.1, Signatures: []result.Hash{7}, LastFlake: date("2026-01-01"), Recommended: true}
}

func propose(t testing.TB, file *File, today string, tests ...result.Flakiness) *Proposal {
	t.Helper()
	proposal, err := Propose(file, tests, Options{Now: date(today)})
	if err != nil {
		t.Fatal(err)
	}
	return proposal
}

func TestUpdatesKeepWhatPeopleWrote(t *testing.T) {
	added := string(propose(t, parse(t, ownEntries), "2026-01-01", flake(2, "removes"), flake(1, "adds")).Content)
	want := `# Ask in the channel before adding to this.
version: 1
tests:
  - id: "0000000000000001"
    classname: Cart
    name: adds
    reason: Flaky, failed 10 of 100 runs
    owner: ""
    added: 2026-01-01
    expires: 2026-04-01
    rate: 0.100
    signatures: ["0000000000000007"]
    managed: true
  - id: "0000000000000002"
`
	if !strings.HasPrefix(added, want) {
		t.Fatalf("got\n%s", added)
	}
	edited := strings.Replace(added, "reason: Flaky, failed 10 of 100 runs\n    owner: \"\"", "reason: A race # see the log\n    owner: web", 1)
	edited = strings.Replace(edited, `  - id: "0000000000000002"`, "  # Both began in January.\n  - id: \"0000000000000002\"", 1)
	healed := flake(2, "removes")
	healed.Healed, healed.Recommended = true, false
	renewed := string(propose(t, parse(t, edited), "2026-03-25", flake(1, "adds"), healed).Content)
	for _, text := range []string{"# Ask in", "# The sandbox is down until spring.\n  - classname: Payments", "refunds # only this one", "PAY-12",
		"# - name: old", "A race # see the log", "owner: web", "added: 2026-01-01\n    expires: 2026-06-23", "# Both began in January."} {
		if !strings.Contains(renewed, text) {
			t.Errorf("%q is missing from\n%s", text, renewed)
		}
	}
	if len(parse(t, renewed).Entries) != 2 {
		t.Errorf("the healed test is still in\n%s", renewed)
	}
}

func TestWhatBecomesOfAnEntry(t *testing.T) {
	file := parse(t, string(propose(t, parse(t, ""), "2026-01-01", flake(1, "adds")).Content))
	quiet := func(runs int) func(*result.Flakiness) {
		return func(f *result.Flakiness) {
			*f = result.Flakiness{Key: 1, Identity: f.Identity, Status: result.ConditionStable, CleanRuns: runs}
		}
	}
	absent := func(f *result.Flakiness) { f.Key, f.Recommended = 99, false }
	for name, c := range map[string]struct {
		today  string
		change func(*result.Flakiness)
		want   string
	}{
		"new counts alone":       {"2026-02-01", func(f *result.Flakiness) { f.Failures, f.Rate = 30, 0.3 }, "keep"},
		"near its end":           {"2026-03-20", func(*result.Flakiness) {}, "update"},
		"past its end":           {"2026-05-01", func(*result.Flakiness) {}, "update"},
		"a new signature":        {"2026-02-01", func(f *result.Flakiness) { f.Signatures = []result.Hash{8} }, "update"},
		"weak evidence":          {"2026-03-20", func(f *result.Flakiness) { f.Recommended = false }, "keep"},
		"weak evidence, expired": {"2026-04-02", func(f *result.Flakiness) { f.Recommended = false }, "release"},
		"broken":                 {"2026-02-01", func(f *result.Flakiness) { f.Status, f.Recommended = result.ConditionBroken, false }, "release"},
		"a short clean history":  {"2026-02-01", quiet(28), "keep"},
		"a long clean history":   {"2026-02-01", quiet(29), "release"},
		"not in the history":     {"2026-04-01", absent, "keep"},
		"not in it, and expired": {"2026-04-02", absent, "release"},
	} {
		test := flake(1, "adds")
		c.change(&test)
		proposal, got := propose(t, file, c.today, test), "keep"
		if len(proposal.Release) == 1 {
			got = "release"
		} else if proposal.Changed {
			got = "update"
		}
		if got != c.want || len(proposal.Add) > 0 || len(proposal.Keep)+len(proposal.Release) != 1 {
			t.Errorf("%s: want %s, got %s: %+v", name, c.want, got, proposal)
		}
	}
}

func TestOwnEntriesAndOtherPipelinesAreLeftAlone(t *testing.T) {
	refunds := flake(3, "refunds")
	refunds.Class = "Payments"
	if proposal := propose(t, parse(t, ownEntries), "2027-01-01", refunds); proposal.Changed || string(proposal.Content) != ownEntries {
		t.Errorf("an own entry was changed or doubled:\n%s", proposal.Content)
	}
	nightly, err := Propose(parse(t, ""), []result.Flakiness{flake(1, "adds")}, Options{Now: date("2026-01-01"), Pipeline: "nightly"})
	if err != nil {
		t.Fatal(err)
	}
	healed := flake(1, "adds")
	healed.Healed = true
	if propose(t, parse(t, string(nightly.Content)), "2026-02-01", healed).Changed {
		t.Error("one pipeline released another's entry")
	}
}

func TestAPendingProposalDoesNotChangeDaily(t *testing.T) {
	first := propose(t, parse(t, ownEntries), "2026-01-01", flake(1, "adds"))
	later := flake(1, "adds")
	later.Failures, later.Rate = 12, 0.12
	second, err := Propose(parse(t, ownEntries), []result.Flakiness{later}, Options{Now: date("2026-01-09"), Pending: parse(t, string(first.Content))})
	if err != nil || string(second.Content) != string(first.Content) {
		t.Errorf("%v\n%s", err, second.Content)
	}
}

func TestAnyNameSurvivesTheFile(t *testing.T) {
	awkward := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune(" \t\r\n#:-'\"\\*&!%@`[]{}|>?~y1e.\u0085\ufeff\ufffe"))),
		rapid.SampledFrom([]string{"null", "~", "true", "1e3", "2026-01-01", "<<", "./a"}))
	rapid.Check(t, func(r *rapid.T) {
		test := flake(result.Hash(rapid.Int64().Filter(func(key int64) bool { return key != 0 }).Draw(r, "key")), awkward.Draw(r, "name"))
		test.Class, test.Variant = awkward.Draw(r, "class"), awkward.Draw(r, "variant")
		content := propose(t, parse(t, ""), "2026-01-01", test).Content
		file, err := Parse("q.yaml", content)
		if err != nil || file.Entries[0].ID != test.Key || file.Entries[0].Identity != test.Identity {
			r.Fatalf("%v in\n%s", err, content)
		}
		if propose(t, file, "2026-01-02", test).Changed {
			r.Fatalf("a second proposal changes\n%s", content)
		}
	})
}
