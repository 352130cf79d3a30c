package flaky

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
)

const (
	// leastFlakes is the fewest flakes from which a cause is drawn.
	leastFlakes = 4
	// falseAlarms bounds the chance that a whole report names any circumstance that is a coincidence.
	falseAlarms = 0.01
	// A circumstance must raise the flake rate this many times over to be worth a look.
	leastContrast = 4
	// A kind of message is named when this share of the flakes have it.
	leastMessageShare = 0.8
)

// Suspect is a flaky test with enough flakes to look for their cause.
type Suspect struct {
	*Test
	Record *result.Flakiness
	// Since is the first run that counts, and Flakes are those from then on.
	Since  int
	Flakes []*Failure
}

// Suspects picks the tests to look into, given the records that Assess returned.
func (h *History) Suspects(records []result.Flakiness) (suspects []Suspect) {
	for i, test := range h.Tests {
		if records[i].Status != result.ConditionFlaky || records[i].Failures < leastFlakes {
			continue
		}
		suspect := Suspect{Test: test, Record: &records[i], Since: test.since}
		for j := range test.Failures {
			if failure := &test.Failures[j]; failure.IsFlake() && failure.Run >= test.since {
				suspect.Flakes = append(suspect.Flakes, failure)
			}
		}
		suspects = append(suspects, suspect)
	}
	return suspects
}

// The kinds of circumstance.
const (
	OnMachine = "machine"
	InVariant = "variant"
	After     = "after"
	Beside    = "beside"
)

var prepositions = map[string]string{OnMachine: "on machine", InVariant: "in variant", After: "right after", Beside: "beside"}

// Circumstance is something that was true of some of a test's runs.
type Circumstance struct {
	Kind, Name   string
	Flakes, Runs int
	// Rivals is how many circumstances of this kind could as well have been picked.
	Rivals int
}

// Consider adds a circumstance to the suspect's causes if chance cannot explain how its flakes
// gather there. The more suspects a report has, the stronger the evidence must be.
func (s *Suspect) Consider(c Circumstance, suspects int) {
	here := share{c.Flakes, c.Runs}
	s.compare(c, here, share{s.Record.Failures, s.Record.Runs}.minus(here), suspects)
}

func (s *Suspect) compare(c Circumstance, here, elsewhere share, suspects int) {
	if here.failures < leastFlakes || elsewhere.runs < max(elsewhere.failures, 1) || elsewhere.failures < 0 ||
		here.rate() < leastContrast*elsewhere.rate() ||
		coincidence(here, elsewhere)*float64(c.Rivals*suspects*len(prepositions)) > falseAlarms {
		return
	}
	s.Record.Causes = append(s.Record.Causes, result.Cause{Kind: c.Kind,
		Text: fmt.Sprintf("Failed %v %s %s, against %v otherwise.", here, prepositions[c.Kind], c.Name, elsewhere)})
}

// coincidence is the chance of so many failures here if they fell at random: Fisher's exact test, one-sided.
func coincidence(here, elsewhere share) (chance float64) {
	whole := here.plus(elsewhere)
	for k := here.failures; k <= min(whole.failures, here.runs); k++ {
		chance += math.Exp(logChoose(here.runs, k) + logChoose(elsewhere.runs, whole.failures-k) - logChoose(whole.runs, whole.failures))
	}
	return chance
}

func logChoose(n, k int) float64 {
	logFactorial := func(x int) float64 {
		value, _ := math.Lgamma(float64(x + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// ConsiderVariants compares each suspect with the same test in other variants.
func ConsiderVariants(suspects []Suspect, records []result.Flakiness) {
	type family struct {
		share
		variants int
	}
	withoutVariant := func(id result.Identity) result.Identity {
		id.Variant = ""
		return id
	}
	families := map[result.Identity]family{}
	for i := range records {
		if record := &records[i]; record.Variant != "" && record.Status != result.ConditionBroken {
			f := families[withoutVariant(record.Identity)]
			families[withoutVariant(record.Identity)] = family{f.plus(share{record.Failures, record.Runs}), f.variants + 1}
		}
	}
	for _, s := range suspects {
		if f := families[withoutVariant(s.Identity)]; s.Variant != "" {
			here := share{s.Record.Failures, s.Record.Runs}
			s.compare(Circumstance{Kind: InVariant, Name: s.Variant, Rivals: f.variants}, here, f.minus(here), len(suspects))
		}
	}
}

// symptoms are kinds of failure, known by phrases in lower case. The first that fits counts, since a
// connection that timed out is the network's fault, and a lock that did is another test's.
var symptoms = []struct {
	kind, description string
	phrases           []string
}{
	{"shared-data", "clashes over shared data, so look for tests that use the same records, files or ports", []string{
		"duplicate key", "duplicate entry", "unique constraint", "uniqueviolation", "already exists", "already been taken",
		"deadlock", "database is locked", "lock wait timeout", "optimisticlock", "could not serialize access",
		"concurrentmodification", "concurrent map", "data race", "race detected", "already in use", "eaddrinuse", "eexist",
		"used by another process"}},
	{"network", "network errors, so look at the services that it calls", []string{
		"connection refused", "connection reset", "connection closed", "connection aborted", "connection timed out",
		"connect timed out", "connectexception", "connectionerror", "socketexception", "sockettimeout", "unknownhost",
		"econnrefused", "econnreset", "econnaborted", "etimedout", "enotfound ", "eai_again", "socket hang up", "net::err_",
		"broken pipe", "no such host", "name resolution", "unreachable network", "network is unreachable", "no route to host",
		"dial tcp", "bad gateway", "service unavailable", "gateway timeout", "tls handshake", "fetch failed"}},
	{"timeout", "timeouts, so look for a fixed wait or a slow machine", []string{
		"timeout", "timed out", "deadline exceeded"}},
}

func (f *Failure) symptom() int {
	message := strings.ToLower(f.Type + " " + f.Message)
	if f.TimedOut {
		message += " timeout"
	}
	for i, symptom := range symptoms {
		if slices.ContainsFunc(symptom.phrases, func(phrase string) bool { return strings.Contains(message, phrase) }) {
			return i
		}
	}
	return -1
}

// ConsiderMessages names the kind of failure that nearly all the suspect's flakes share, if any.
func (s *Suspect) ConsiderMessages() {
	counts := map[int]int{}
	for _, flake := range s.Flakes {
		counts[flake.symptom()]++
	}
	for i, symptom := range symptoms {
		if counts[i] >= leastFlakes && float64(counts[i]) >= leastMessageShare*float64(len(s.Flakes)) {
			s.Record.Causes = append(s.Record.Causes, result.Cause{Kind: symptom.kind,
				Text: fmt.Sprintf("%d of its %s are %s.", counts[i], text.Count(len(s.Flakes), "flake"), symptom.description)})
		}
	}
}
