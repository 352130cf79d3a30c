package main

import (
	"fmt"
	"os"
	"path/filepath"
)

func init() { topics["allure"], topics["playwright"] = benchAllure, benchPlaywright }

// peer makes a job of a tool that make bench has installed. It writes to the folder "peer".
func (s *session) peer(name, program string, args ...string) job {
	return job{
		name: name, args: append([]string{filepath.Join(s.root, ".tools/peers/node_modules", program)}, args...),
		env:    []string{"ALLURE_NO_ANALYTICS=1", "PLAYWRIGHT_HTML_OPEN=never", "PLAYWRIGHT_HTML_OUTPUT_DIR=peer"},
		before: func() { check(os.RemoveAll(s.path("peer"))) },
	}
}

// growth times a format at two sizes, the larger of which stays in the folder "large", and returns both costs.
func (s *session) growth(format string, write func(string, workload)) (small, large cost) {
	check(os.RemoveAll(s.path("small")))
	check(os.RemoveAll(s.path("large")))
	write(s.path("small"), typical(10_000, 8))
	write(s.path("large"), typical(100_000, 32))
	costs := s.race(*repeats, s.merge("merge, 10,000 tests in "+format, "small"), s.merge("merge, 100,000 tests in "+format, "large"))
	s.atMost(format+", 10,000 to 100,000 tests: growth in time", costs[1].seconds/costs[0].seconds, 12)
	return costs[0], costs[1]
}

func benchAllure(s *session) {
	own, _ := s.growth("Allure", writeAllure)
	generate := []string{"generate", "-o", "peer"}
	for shard := 1; shard <= 8; shard++ {
		generate = append(generate, fmt.Sprintf("small/shard-%d", shard))
	}
	peers := s.race(1,
		s.peer("Allure 2, 10,000 tests", "allure-commandline/dist/bin/allure", generate...),
		s.peer("Allure 3, 10,000 tests", "allure/cli.js", generate...))
	s.atLeast("10,000 tests: speed over the faster Allure", min(peers[0].seconds, peers[1].seconds)/own.seconds, 10)
	s.atMost("10,000 tests: memory over the smaller Allure", own.megabytes/min(peers[0].megabytes, peers[1].megabytes), 0.5)
}

func benchPlaywright(s *session) {
	s.growth("JSON", writePlaywrightJSON)
	_, own := s.growth("blobs", writeBlobs)
	// This comes last, since it unpacks the blobs into their folder.
	peer := s.race(1, s.peer("playwright merge-reports, 100,000 tests", ".bin/playwright", "merge-reports", "--reporter", "html", "large"))[0]
	s.atLeast("100,000 tests: speed over merge-reports", peer.seconds/own.seconds, 10)
	s.atMost("100,000 tests: memory over merge-reports", own.megabytes/peer.megabytes, 0.5)
}
