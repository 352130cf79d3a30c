package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/repmerge/repmerge/quarantine"
)

// shopCases is a suite of twelve tests, which pass unless attempts says otherwise.
func shopCases(attempts map[string]string) (cases []teamCase) {
	for _, name := range strings.Fields("flaky breaks fine fixed slow a b c d e f g") {
		cases = append(cases, teamCase{name: "Shop." + name, attempts: attempts[name]})
	}
	return cases
}

// flakyShop has a history of twenty runs, in which one test flakes and another ends up broken.
func flakyShop(t *testing.T) *flakyTeam {
	team := newFlakyTeam(t)
	for run := range 20 {
		team.pushMain(shopCases(map[string]string{"flaky": attemptsIf(run%4 == 1, "F."), "breaks": attemptsIf(run >= 16, "FFF")})...)
	}
	team.record()
	return team
}

// merge merges a run of a new commit, and returns what it printed and its summary.
func (m *flakyTeam) merge(want int, cases []teamCase, args ...string) string {
	m.t.Helper()
	m.pushMain(cases...)
	n := len(m.runs) - 1
	stdout, stderr := finish(m.t, command(m.t, m.dir, append([]string{"merge", fmt.Sprint("runs/", n), "-o", "report",
		"--run-id", fmt.Sprint("run-", n), "--commit", fmt.Sprint("c", n), "--branch", "main"}, args...)...), want)
	if want == 2 {
		return stderr
	}
	return stdout + stderr + readFile(m.t, filepath.Join(m.dir, "report/summary.json"))
}

func (m *flakyTeam) quarantine(args ...string) string {
	m.t.Helper()
	proposal := decodeJSON[quarantine.Proposal](m.t, m.run(append([]string{"quarantine", "--history", "history", "--format", "json"}, args...)...))
	var decisions []string
	for i, list := range [][]quarantine.Decision{proposal.Add, proposal.Keep, proposal.Release} {
		for _, decision := range list {
			decisions = append(decisions, []string{"add ", "keep ", "release "}[i]+decision.Name)
		}
	}
	return strings.Join(decisions, ", ")
}

func (m *flakyTeam) requireDecisions(want string, args ...string) {
	m.t.Helper()
	if got := m.quarantine(args...); got != want {
		m.t.Fatalf("got %q, want %q", got, want)
	}
}

func TestQuarantineExcusesOneTestUntilItHeals(t *testing.T) {
	team := flakyShop(t)
	failing := shopCases(map[string]string{"flaky": "FFF"})
	team.requireDecisions("add flaky")
	team.merge(1, failing)
	team.requireDecisions("add flaky", "--write")
	team.requireDecisions("keep flaky")

	requireText(t, team.merge(0, failing), `"quarantined": 1`)
	team.merge(1, failing, "--no-quarantine")
	team.merge(0, shopCases(map[string]string{"flaky": "F."}), "--fail-on-flaky")
	team.merge(1, shopCases(map[string]string{"a": "F."}), "--fail-on-flaky")
	requireText(t, team.merge(1, failing, "--time", "2999-01-01T00:00:00Z"), "the entry expired on")
	requireText(t, team.merge(1, shopCases(map[string]string{"flaky": "FFF", "fine": "FFF"})), `"quarantined": 1`, `"failed": 1`)
	failing[0].message = "null pointers"
	requireText(t, team.merge(0, failing), `"new_signature": true`)

	for range 30 {
		team.pushMain(shopCases(nil)...)
	}
	team.record()
	team.requireDecisions("release flaky", "--write")
	team.merge(1, failing)
}

func TestQuarantineNeverExcusesATestThatBecameBroken(t *testing.T) {
	team := flakyShop(t)
	team.quarantine("--write")
	failing := shopCases(map[string]string{"flaky": "FFF"})
	team.merge(0, failing, "--history", "history")
	team.merge(0, failing, "--history", "history")
	requireText(t, team.merge(1, failing, "--history", "history"), "broken on the default branch")
	team.merge(1, failing, "--history", "history", "--branch", "feature")
	team.requireDecisions("release flaky")
}

func TestAnExcusedFailureInAShortRunIsIncomplete(t *testing.T) {
	team := flakyShop(t)
	team.quarantine("--write")
	stopped := shopCases(map[string]string{"flaky": "FFF"})[:1]
	for range 5 { // runs that stopped at a real failure must not lower what is expected
		team.pushMain(teamCase{name: "Shop.flaky"}, teamCase{name: "Shop.breaks", attempts: "F"})
	}
	team.record()
	history := []string{"--history", "history", "--branch", "feature"}
	requireText(t, team.merge(3, stopped, history...), "missing-tests", "lacks 11 of the 12 tests")
	requireText(t, team.merge(0, shopCases(nil)[:1], history...), "lacks 11 of the 12 tests")
	if output := team.merge(0, stopped, append(history, "--partial")...); strings.Contains(output, "lacks") {
		t.Errorf("a partial run misses tests: %s", output)
	}
}

func TestMergeComparesARunWithItsHistory(t *testing.T) {
	team := flakyShop(t)
	team.pushMain(shopCases(map[string]string{"breaks": "FFF", "fixed": "FFF"})...)
	team.record()
	cases := shopCases(map[string]string{"flaky": "FFF", "breaks": "FFF", "fine": "FFF"})
	cases[4].seconds, cases[11].name = 3, "Shop.renamed"
	team.merge(1, cases, "--history", "history", "--branch", "feature")
	type listed = []struct {
		Name, Title, Standing string
	}
	summary := decodeJSON[struct {
		Failed  listed
		Changes struct{ Fixed, Added, Removed, Slower listed }
	}](t, readFile(t, filepath.Join(team.dir, "report/summary.json")))
	var got []string
	for _, failure := range summary.Failed {
		got = append(got, failure.Name+" is "+failure.Standing)
	}
	requireText(t, fmt.Sprint(got), "flaky is known-flake", "breaks is already-broken", "fine is new")
	for want, list := range map[string]listed{"fixed": summary.Changes.Fixed, "renamed": summary.Changes.Added, "g": summary.Changes.Removed, "slow": summary.Changes.Slower} {
		if len(list) != 1 || list[0].Title != "Shop › "+want {
			t.Errorf("want just %s, got %+v", want, list)
		}
	}
}

func TestTheQuarantineFileIsFoundFromASubfolderAndMustBeSound(t *testing.T) {
	team := newFlakyTeam(t)
	git(t, team.dir, "init")
	file, failing := filepath.Join(team.dir, quarantine.Path), shopCases(map[string]string{"flaky": "F"})
	team.dir = filepath.Join(team.dir, "backend")
	writeFile(t, file, "version: 1\ntests:\n  - classname: Shop\n    name: flaky\n    expires: 2999-01-01\n")
	team.merge(0, failing)
	writeFile(t, file, "version: 1\ntests:\n  - classname: Shop\n    name: flaky\n    expires: soon\n")
	requireText(t, team.merge(2, shopCases(nil)), "quarantine.yaml: line 5")
	requireText(t, team.merge(2, failing, "--quarantine", "absent.yaml"), "absent.yaml")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	team.merge(1, failing)
}

// Every release must read this file, and find its tests by the ids that it holds.
func TestTheStoredQuarantineFileStillApplies(t *testing.T) {
	team := newFlakyTeam(t)
	stored := []string{"--quarantine", fixture(t, "quarantine-v1.yaml"), "--time", "2026-02-01T00:00:00Z"}
	output := team.merge(0, shopCases(map[string]string{"flaky": "FFF", "slow": "F"}), stored...)
	if !strings.Contains(output, `"quarantined": 2`) || strings.Contains(output, "new_signature") {
		t.Error(output)
	}
	team.merge(1, shopCases(map[string]string{"fine": "F"}), stored...)
}
