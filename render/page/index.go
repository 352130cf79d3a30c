package page

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"

	"github.com/repmerge/repmerge/result"
)

// This file writes what the test list and the timeline need of every test. web/js/run.js reads it.

const testsPerPart = 20000

// runPart holds the tables that the other parts refer to.
type runPart struct {
	Tests     int         `json:"tests"`
	Attempts  int         `json:"attempts"`
	TestParts int         `json:"testParts"`
	Start     int64       `json:"start"` // in milliseconds since 1970; 0 if the input has no times
	Lanes     [][2]string `json:"lanes"` // machine and worker
	Shards    []string    `json:"shards"`
	Reasons   [][2]string `json:"reasons"` // headline and category
	// Details holds the first test of each part of details, for troubled and for other tests.
	Details map[string][]int `json:"details"`
}

// testsPart holds consecutive tests in columns, which are quick to write and to load.
type testsPart struct {
	Places [][5]string `json:"places"` // variant, suite, file, class and group
	Names  []string    `json:"names"`
	Keys   digits      `json:"keys"` // 16 each
	// Tests holds, for each test: place, outcome, line, occurrence, reason and number of attempts.
	Tests []int32 `json:"tests"`
	// Attempts holds, for each attempt: status with flags, start, duration, lane and shard. Times
	// are in milliseconds.
	Attempts []int64 `json:"attempts"`
	// Headlines has an entry for each test with a reason.
	Headlines []string `json:"headlines"`
	// Tagged lists the tests that have Tags.
	Tagged []int      `json:"tagged"`
	Tags   [][]string `json:"tags"`
}

// digits is text in a buffer that each part reuses.
type digits []byte

func (d digits) MarshalText() ([]byte, error) { return d, nil }

// The flags beside an attempt's status.
const (
	estimatedFlag = 8 << iota
	untimedFlag
	timedOutFlag
)

// indexer numbers shards as it meets them.
type indexer struct {
	*survey
	reasons     reasons
	shards      []string
	shardNumber map[string]int
	lastShard   int
	nextAttempt int
	keys        []byte
}

// writeIndex returns the run's part, which still lacks its Details.
func writeIndex(p *parts, run *result.Run, s *survey, r reasons) (*runPart, error) {
	index := indexer{survey: s, reasons: r, shardNumber: map[string]int{}}
	tables := &runPart{Tests: len(run.Tests), Attempts: len(s.laneOf)}
	size := min(len(run.Tests), testsPerPart)
	part := testsPart{Names: make([]string, 0, size), Tests: make([]int32, 0, 6*size), Attempts: make([]int64, 0, 6*size)}
	index.keys = make([]byte, 0, 16*size)
	for from := 0; from < len(run.Tests); from += testsPerPart {
		index.fill(&part, head(run.Tests[from:], testsPerPart))
		if err := p.add("tests-"+strconv.Itoa(tables.TestParts), &part); err != nil {
			return nil, err
		}
		tables.TestParts++
	}
	if run.Start != 0 {
		tables.Start = int64(s.start) / 1000
	}
	tables.Shards = index.shards
	for _, l := range s.lanes {
		tables.Lanes = append(tables.Lanes, [2]string{l.machine.name, l.worker})
	}
	for _, group := range r.all {
		tables.Reasons = append(tables.Reasons, [2]string{headline(group.Tests[0]), group.Category})
	}
	return tables, nil
}

func (x *indexer) fill(part *testsPart, tests []*result.Test) {
	*part = testsPart{Places: part.Places[:0], Names: part.Names[:0], Tests: part.Tests[:0], Attempts: part.Attempts[:0]}
	part.Keys = x.keys[:0]
	for i, test := range tests {
		if place := [5]string{test.Variant, test.Suite, test.File, test.Class, test.Group()}; i == 0 || place != part.Places[len(part.Places)-1] {
			part.Places = append(part.Places, place)
		}
		reason := 0
		if troubled(test) {
			reason = x.reasons.of[test].ID
			part.Headlines = append(part.Headlines, headline(test))
		}
		part.Names = append(part.Names, test.Name)
		part.Keys = hex.AppendEncode(part.Keys, binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(test.Key)))
		part.Tests = append(part.Tests,
			int32(len(part.Places)-1), int32(test.Outcome), test.Line, test.Occurrence, int32(reason), int32(len(test.Attempts)))
		for j := range test.Attempts {
			part.Attempts = x.appendAttempt(part.Attempts, &test.Attempts[j])
		}
		if test.Meta != nil && len(test.Meta.Tags) > 0 {
			part.Tagged, part.Tags = append(part.Tagged, i), append(part.Tags, test.Meta.Tags)
		}
	}
}

func (x *indexer) appendAttempt(columns []int64, a *result.Attempt) []int64 {
	status := int64(a.Status)
	if a.Estimated {
		status |= estimatedFlag
	}
	if a.Untimed {
		status |= untimedFlag
	}
	if a.TimedOut {
		status |= timedOutFlag
	}
	lane := x.laneOf[x.nextAttempt]
	x.nextAttempt++
	return append(columns, status, int64(a.Start-x.start)/1000, a.Duration.Milliseconds(), int64(lane), int64(x.shard(a.Source.Shard)))
}

func (x *indexer) shard(name string) int {
	if x.shards == nil || x.shards[x.lastShard] != name {
		number, known := x.shardNumber[name]
		if !known {
			number = len(x.shards)
			x.shardNumber[name], x.shards = number, append(x.shards, name)
		}
		x.lastShard = number
	}
	return x.lastShard
}

// link is the address of a test within the page.
func link(test *result.Test) string {
	if test.Occurrence > 0 {
		return "#tests?test=" + test.Key.String() + "-" + strconv.Itoa(int(test.Occurrence))
	}
	return "#tests?test=" + test.Key.String()
}
