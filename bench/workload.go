package main

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

// workload describes a sharded run. Every format's generator writes the same one.
type workload struct {
	tests, shards       int
	perFile             int // the mean number of tests in a source file
	failRate, flakyRate float64
	logBytes            int // the mean per attempt; one in four prints
	// run numbers the runs of a history: names stay, while outcomes, durations and starts change.
	run int
}

func typical(tests, shards int) workload {
	return workload{tests: tests, shards: shards, perFile: 20, failRate: 0.005, flakyRate: 0.01, logBytes: 200}
}

// sourceFile is one class or spec, which one worker runs from start to end.
type sourceFile struct {
	shard, worker    int // shards count from 1
	host, area, name string
	start, end       time.Time
	tests            []testRun
}

type testRun struct {
	title    string
	skipped  bool
	attempts []attemptRun
}

type attemptRun struct {
	start    time.Time
	duration time.Duration
	failure  string // empty for a pass
	log      string
}

var (
	areas    = strings.Fields("audit booking crew fares fleet gates luggage meals routes seats tickets visas")
	actions  = strings.Fields("adds checks clears confirms copies counts hides lists moves prices prints reads saves sends splits swaps")
	things   = strings.Fields("booking cabin change delay fare gate layover manifest pass permit refund roster seat slot tag upgrade")
	messages = []string{
		"timed out after 30000ms waiting for #seat-%d", "expected status <200> but was <502> (request %d)",
		"connection refused on port %d", "expected fare <%d> but was <0>", "lock wait exceeded for transaction %d",
	}
)

// files yields the run's source files, shard by shard.
func (w workload) files() iter.Seq[*sourceFile] {
	return func(yield func(*sourceFile) bool) {
		names, dice := rand.New(rand.NewPCG(*seed, 0)), rand.New(rand.NewPCG(*seed, uint64(w.run)+1))
		pick := func(words []string) string { return words[names.IntN(len(words))] }
		runStart := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC).Add(time.Duration(w.run) * 3 * time.Hour)
		serial := 0
		for shard := 1; shard <= w.shards; shard++ {
			start := runStart.Add(time.Duration(dice.IntN(40_000)) * time.Millisecond)
			free := [2]time.Time{start, start}
			for left := (w.tests + w.shards - shard) / w.shards; left > 0; {
				serial++
				file := &sourceFile{shard: shard, host: fmt.Sprintf("runner-%03d", shard), area: pick(areas), name: fmt.Sprintf("Flight%s%d", pick(things), serial)}
				if free[1].Before(free[0]) {
					file.worker = 1
				}
				file.start, file.end = free[file.worker], free[file.worker]
				for i := range min(left, 1+names.IntN(2*w.perFile-1)) {
					title := fmt.Sprintf("%s the %s of a %s with %x [%d]", pick(actions), pick(things), pick(things), names.Uint32()>>8, i)
					file.tests = append(file.tests, w.runTest(file, title, math.Exp(6+names.NormFloat64()), dice))
				}
				left, free[file.worker] = left-len(file.tests), file.end.Add(300*time.Millisecond)
				if !yield(file) {
					return
				}
			}
		}
	}
}

func (w workload) runTest(file *sourceFile, title string, usualMillis float64, dice *rand.Rand) testRun {
	test, failures, attempts := testRun{title: title}, 0, 1
	switch roll := dice.Float64(); {
	case roll < w.failRate:
		failures, attempts = 2, 2
	case roll < w.failRate+w.flakyRate:
		failures, attempts = 1, 2
	case roll > 0.98:
		test.skipped, test.attempts = true, []attemptRun{{start: file.end}}
		return test
	}
	for n := range attempts {
		attempt := attemptRun{start: file.end, duration: time.Duration(1+usualMillis*math.Exp(0.15*dice.NormFloat64())) * time.Millisecond}
		if n < failures {
			attempt.failure = fmt.Sprintf(messages[dice.IntN(len(messages))], 1000+dice.IntN(60_000))
		}
		if dice.IntN(4) == 0 {
			var log strings.Builder
			for log.Len() < 4*w.logBytes {
				fmt.Fprintf(&log, "INFO GET /api/%s/%d -> 200 in %dms trace=%016x\n", file.area, dice.IntN(65536), dice.IntN(400), dice.Uint64())
			}
			attempt.log = log.String()[:4*w.logBytes]
		}
		test.attempts, file.end = append(test.attempts, attempt), file.end.Add(attempt.duration+2*time.Millisecond)
	}
	return test
}
