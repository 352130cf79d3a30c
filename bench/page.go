package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
)

func init() { topics["page"] = benchPage }

// browsing is what page.js measures, in milliseconds.
type browsing struct{ Failures, List, Search, Test, Timeline, Zoom float64 }

func benchPage(s *session) {
	usual, size := s.browse("100,000 tests", typical(100_000, 32))
	s.atMost("100,000 tests: seconds until failures show", usual.Failures/1000, 1.5)
	s.atMost("100,000 tests: slowest search, in ms", usual.Search, 100)
	s.atMost("100,000 tests: MB of index.html", size, 5)

	failing := typical(100_000, 32)
	failing.failRate = 0.2
	s.browse("100,000 tests with 20,000 failures", failing)
	s.browse("1,000,000 tests", typical(1_000_000, 128))
}

// browse merges a run and times its report in Chromium. It also gives the size of index.html in MB.
func (s *session) browse(name string, w workload) (took browsing, size float64) {
	writeJUnit(s.path("in"), w)
	defer os.RemoveAll(s.path("in"))
	s.once(s.merge(name, "in"))
	index := s.path("report/index.html")
	browser := exec.Command("node", "bench/page.js", index)
	browser.Stderr = os.Stderr
	check(json.Unmarshal(must(browser.Output()), &took))
	size = float64(must(os.Stat(index)).Size()) / 1e6
	fmt.Printf("   %s, %.1f MB\n     failures show %.0f ms, list %.0f ms, slowest search %.0f ms, a test %.0f ms, timeline %.0f ms, zoom %.0f ms\n",
		name, size, took.Failures, took.List, took.Search, took.Test, took.Timeline, took.Zoom)
	return took, size
}
