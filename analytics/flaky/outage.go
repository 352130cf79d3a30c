package flaky

import (
	"slices"

	"github.com/repmerge/repmerge/result"
)

// An outage is a shard in which far more tests failed than is usual for that shard. The tests must
// be ones that seldom fail, from several files, or else most of the shard.
const (
	outageTests  = 5
	outageFactor = 3 // times the shard's median, on top of outageTests
	outageFiles  = 3
	quietRate    = 0.05
	quietCount   = 3
)

type shardRun struct {
	shard string
	run   int
}

// markOutages sets aside the failures of every outage.
func (h *History) markOutages() {
	h.markBursts(func(*Test) bool { return true }, func(at shardRun, tests []*Test) bool {
		size := h.Runs[at.run].ShardSizes[at.shard]
		return size > 0 && 2*len(tests) > size
	})
	// Tests that outages hit again and again only look quiet once the plainer outages are gone.
	for range 2 {
		h.markBursts(h.isQuiet, func(_ shardRun, tests []*Test) bool {
			files := map[string]bool{}
			for _, test := range tests {
				files[test.Group()] = true
			}
			return len(files) >= outageFiles
		})
	}
	h.reclaimFlakes()
}

// reclaimFlakes takes back from an outage each failure that is not like its most common one, and is
// like several that the test has had at other times. Otherwise outages would lower every flake rate.
func (h *History) reclaimFlakes() {
	type symptom struct {
		shardRun
		signature result.Hash
	}
	counts, most := map[symptom]int{}, map[shardRun]int{}
	for _, test := range slices.Concat(h.Tests, h.Bystanders) {
		for i := range test.Failures {
			if failure := &test.Failures[i]; failure.kind == outage {
				seen := symptom{failure.place(), failure.Signature}
				counts[seen]++
				most[seen.shardRun] = max(most[seen.shardRun], counts[seen])
			}
		}
	}
	habits := map[result.Hash]int{}
	for _, test := range h.Tests {
		clear(habits)
		for i := range test.Failures {
			if failure := &test.Failures[i]; failure.kind != outage {
				habits[failure.Signature]++
			}
		}
		for i := range test.Failures {
			failure := &test.Failures[i]
			if failure.kind == outage && habits[failure.Signature] >= quietCount && counts[symptom{failure.place(), failure.Signature}] < most[failure.place()] {
				failure.kind = unproven
			}
		}
	}
}

func (f *Failure) place() shardRun { return shardRun{f.Shard, f.Run} }

func (h *History) isQuiet(test *Test) bool {
	failures, executions := 0, 0
	for i := range test.Failures {
		if test.Failures[i].kind != outage {
			failures++
		}
	}
	if failures < quietCount {
		return true
	}
	for run := range h.Runs {
		executions += test.executions(run)
	}
	return float64(failures) < quietRate*float64(executions)
}

// markBursts marks the shards in which unusually many of the counted tests failed, if widespread agrees.
func (h *History) markBursts(counted func(*Test) bool, widespread func(shardRun, []*Test) bool) {
	everyone, failing := slices.Concat(h.Tests, h.Bystanders), map[shardRun][]*Test{}
	for _, test := range everyone {
		if len(test.Failures) == 0 || !counted(test) {
			continue
		}
		for i := range test.Failures {
			at := test.Failures[i].place()
			if tests := failing[at]; len(tests) == 0 || tests[len(tests)-1] != test {
				failing[at] = append(tests, test)
			}
		}
	}
	counts := map[string][]int{}
	for at, tests := range failing {
		counts[at.shard] = append(counts[at.shard], len(tests))
	}
	medians := map[string]int{}
	for shard, nonzero := range counts {
		slices.Sort(nonzero)
		if middle := (len(h.Runs)-1)/2 - (len(h.Runs) - len(nonzero)); middle >= 0 {
			medians[shard] = nonzero[middle]
		}
	}
	down := map[shardRun]bool{}
	for at, tests := range failing {
		if len(tests) >= outageTests+outageFactor*medians[at.shard] && widespread(at, tests) {
			down[at], h.Runs[at.run].outage = true, true
		}
	}
	for _, test := range everyone {
		for i := range test.Failures {
			if failure := &test.Failures[i]; down[failure.place()] {
				failure.kind = outage
			}
		}
	}
}
