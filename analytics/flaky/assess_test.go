package flaky

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/result"
)

// history makes a run on the default branch, each of a new commit, for every letter of the outcomes:
// "." passes, "F" fails, "r" passes on a retry and " " does not run.
func history(outcomes ...string) *History {
	h := &History{}
	for i, letters := range outcomes {
		test := &Test{Key: result.Hash(i + 1), Identity: result.Identity{File: fmt.Sprint("file", i), Name: "test"}}
		for run, letter := range letters {
			if run == len(h.Runs) {
				h.Runs = append(h.Runs, Run{Commit: fmt.Sprint("c", run), Branch: "main", Default: true, Time: time.Unix(int64(run+1), 0)})
			}
			if letter != ' ' {
				test.Ran.Add(run)
			}
			if letter == 'F' || letter == 'r' {
				test.Failures = append(test.Failures, Failure{Run: run, Signature: 7, Recovered: letter == 'r', Retries: strings.Count(string(letter), "r")})
			}
		}
		h.Tests = append(h.Tests, test)
	}
	return h
}

func passes(n int) string { return strings.Repeat(".", n) }

func (h *History) onBranch(branch string, runs ...int) *History {
	for _, run := range runs {
		h.Runs[run].Branch, h.Runs[run].Default = branch, false
	}
	return h
}

func (h *History) sameCommit(runs ...int) *History {
	for _, run := range runs {
		h.Runs[run].Commit = h.Runs[runs[0]].Commit
	}
	return h
}

func TestConditions(t *testing.T) {
	tenth := strings.Repeat(passes(9)+"r", 10)
	for name, c := range map[string]struct {
		history *History
		want    string
	}{
		"never fails":                {history("..  .."), "stable 0/4"},
		"one proven flake":           {history("r........."), "flaky 1/10"},
		"several":                    {history("..r...r..r.."), "flaky 3/12 recommended"},
		"proven by a re-run":         {history("..F...F...").sameCommit(2, 3).sameCommit(6, 7), "flaky 2/10 recommended"},
		"one bad hour":               {history("...FFF....").sameCommit(3, 4, 5, 6), "flaky 3/10"},
		"on and off, never proven":   {history(strings.Repeat("...F...F..", 4)), "flaky 8/40 recommended"},
		"one bad commit":             {history("..F.."), "stable 0/4"},
		"broken, then fixed":         {history("...FFFF..."), "stable 0/6"},
		"long broken, then fixed":    {history(passes(9) + "r" + strings.Repeat("F", 3000) + "..."), "flaky 1/13"},
		"twice broken and fixed":     {history(passes(8) + "FFF" + passes(8) + "FFF" + passes(8)), "stable 0/24"},
		"broken":                     {history("....FFF"), "broken 3/3 since c4"},
		"broken with no new commit":  {history("....FFF").sameCommit(3, 4, 5, 6), "broken 3/3 since c3"},
		"flaky, then broken":         {history(tenth + "FFF"), "broken 3/3 since c100"},
		"often fails three in a row": {history(strings.Repeat("FFF.F..FF.", 5) + "FFF"), "flaky 33/53 recommended"},
		"but never so many":          {history(strings.Repeat("FFF.F..FF.", 5) + "FFFFFF"), "broken 6/6 since c50"},
		"alternates, then breaks":    {history(strings.Repeat("F.", 25) + "FFF"), "broken 3/3 since c50"},
		"broken a third time":        {history(strings.Repeat(passes(12)+strings.Repeat("F", 12), 2) + passes(12) + "FFF"), "broken 3/3 since c60"},
		"flaky, perhaps broken":      {history(strings.Repeat(passes(39)+"r", 4) + "FF"), "flaky 4/160"},
		"failing on a branch":        {history("....FFF").onBranch("pr", 4, 5, 6), "stable 0/4"},
		"catching many mistakes":     {history("..F..F..F..F..").onBranch("a", 2).onBranch("b", 5).onBranch("c", 8).onBranch("d", 11), "stable 0/10"},
		"branches inherit a fault":   {history(passes(20)+"FFFFF....").onBranch("a", 21).onBranch("b", 22).onBranch("c", 23), "stable 0/24"},
		"a race on one branch":       {history("....rrr.").onBranch("pr", 4, 5, 6), "flaky 3/8"},
		"deleted":                    {history("..r..r", passes(16)), "flaky 2/6"},
		"run now and then":           {history(strings.Repeat("r           .           ", 4), passes(96)), "flaky 4/8 recommended"},
		"perhaps fixed":              {history(tenth + passes(29)), "flaky 10/129 recommended"},
		"healed":                     {history(tenth + passes(45)), "stable 10/145 healed"},
		"began to flake":             {history(passes(100) + strings.Repeat("r.", 10)), "flaky 10/20 recommended rising"},
		"flakes less":                {history(strings.Repeat("rrr.", 10) + tenth), "flaky 10/101 recommended falling"},
	} {
		record := c.history.Assess()[0]
		got := fmt.Sprintf("%s %d/%d", record.Status, record.Failures, record.Runs)
		for _, word := range []struct {
			applies bool
			text    string
		}{
			{record.Recommended, "recommended"}, {record.Healed, "healed"}, {record.Trend != result.Steady, string(record.Trend)},
			{record.FirstFailingCommit != "", "since " + record.FirstFailingCommit},
		} {
			if word.applies {
				got += " " + word.text
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q: %s", name, got, c.want, record.Why)
		}
	}
}

func TestOutagesAreNotFlakes(t *testing.T) {
	hit := strings.Repeat(passes(9)+"r", 4) // too often for these tests to look quiet
	var outcomes []string
	for range 8 {
		outcomes = append(outcomes, hit)
	}
	wholeShard := history(append(outcomes, strings.Repeat("..r.......", 4))...)
	for i := range wholeShard.Runs {
		wholeShard.Runs[i].ShardSizes = map[string]int{"": 9}
	}
	for i := range outcomes {
		outcomes[i] = passes(30) + "r...r....."
	}
	for name, h := range map[string]*History{"most of a shard": wholeShard, "quiet tests": history(append(outcomes, strings.Repeat("..r.......", 4))...)} {
		for i, record := range h.Assess() {
			if flaky := i == 8; record.Recommended != flaky || (record.Failures > 0) != flaky {
				t.Errorf("%s: test %d: %s", name, i, record.Why)
			}
		}
	}
}

func TestWilsonInterval(t *testing.T) {
	if low, high := (share{10, 100}).interval(); math.Abs(low-0.0552) > 1e-4 || math.Abs(high-0.1744) > 1e-4 {
		t.Errorf("10 of 100 gives %v to %v", low, high)
	}
}

func TestManyRepetitionsStayFinite(t *testing.T) {
	h := history("F")
	h.Tests[0].Repeats = map[int]int{0: 50000}
	for range 9999 {
		h.Tests[0].Failures = append(h.Tests[0].Failures, Failure{})
	}
	if record := h.Assess()[0]; record.Rate != 0.2 || !(record.Confidence > 0.99) {
		t.Errorf("%+v", record)
	}
}

func TestAnyHistoryGivesASoundRecord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var outcomes string
		for _, letter := range rapid.SliceOfN(rapid.SampledFrom([]string{".", "F", "r", " "}), 1, 12).Draw(t, "letters") {
			outcomes += strings.Repeat(letter, rapid.SampledFrom([]int{1, 1, 2, 5, 700}).Draw(t, "length"))
		}
		h := history(outcomes)
		for _, run := range rapid.SliceOfN(rapid.IntRange(0, len(outcomes)-1), 0, 5).Draw(t, "branch runs") {
			h.onBranch(strconv.Itoa(run%2), run)
		}
		onDefault := ""
		for run, letter := range outcomes {
			if letter != ' ' && h.Runs[run].Default {
				onDefault += string(letter)
			}
		}
		r := h.Assess()[0]
		broken := strings.HasSuffix(onDefault, "FFF")
		if strings.Count(strings.TrimRight(onDefault, "F"), "FFF") >= 2 { // such a tail may be a habit
			broken = broken && r.Status == result.ConditionBroken
		}
		sound := 0 <= r.Low && r.Low <= r.Rate && r.Rate <= r.High && r.High <= 1 && r.Confidence >= 0 && r.Confidence <= 1
		if !sound || broken != (r.Status == result.ConditionBroken) || r.Recommended && (r.Status != result.ConditionFlaky || r.Healed) {
			t.Fatalf("%+v", r)
		}
	})
}

// Each report has twenty flaky tests, whose flakes fall on machines at random.
func TestNoiseHasNoCause(t *testing.T) {
	random, alarms := rand.New(rand.NewPCG(1, 2)), 0
	const reports, suspects, machines = 300, 20, 6
	for range reports * suspects {
		var whole share
		var shares [machines]share
		for range 120 {
			trial, machine := share{0, 1}, random.IntN(machines)
			if random.Float64() < 0.1 {
				trial.failures = 1
			}
			whole, shares[machine] = whole.plus(trial), shares[machine].plus(trial)
		}
		suspect := Suspect{Record: &result.Flakiness{Failures: whole.failures, Runs: whole.runs}}
		for _, s := range shares {
			suspect.Consider(Circumstance{Kind: OnMachine, Flakes: s.failures, Runs: s.runs, Rivals: machines}, suspects)
		}
		alarms += len(suspect.Record.Causes)
	}
	if alarms > reports*falseAlarms {
		t.Errorf("%d false causes in %d reports", alarms, reports)
	}
}
