package main

import (
	"os"
	"os/exec"
	"path/filepath"
)

func init() { topics["junit"], topics["shapes"] = benchJUnit, benchShapes }

func (s *session) goJUnit(folder string) job {
	if _, err := os.Stat(s.path("gojunit")); err != nil {
		build := exec.Command("go", "build", "-o", s.path("gojunit"), "./bench/gojunit")
		build.Stderr = os.Stderr
		check(build.Run())
	}
	return job{name: "go-junit, parsing only", args: []string{s.path("gojunit"), folder}}
}

func benchJUnit(s *session) {
	writeJUnit(s.path("100"), typical(100, 4))
	small := s.race(5**repeats, s.merge("merge, 100 tests", "100"), job{name: "node -e 0", args: []string{"node", "-e", "0"}})
	s.atMost("100 tests: time over node -e 0", small[0].seconds/small[1].seconds, 2)

	writeJUnit(s.path("10k"), typical(10_000, 8))
	medium := s.race(*repeats, s.merge("merge, 10,000 tests", "10k"), s.goJUnit("10k"))

	writeJUnit(s.path("100k"), typical(100_000, 32))
	reading := job{name: "only reading the files", args: []string{s.path("gojunit"), "-read", "100k"}}
	large := s.race(*repeats, s.merge("merge, 100,000 tests", "100k"), s.goJUnit("100k"), reading)
	s.atLeast("100,000 tests: speed over go-junit's parse", large[1].seconds/large[0].seconds, 2.5)
	s.atMost("100,000 tests: peak MB", large[0].megabytes, 250)
	s.atMost("10,000 to 100,000 tests: growth in time", large[0].seconds/medium[0].seconds, 12)
	joiner := filepath.Join(s.root, ".tools/peers/node_modules/.bin/jrm")
	if _, err := os.Stat(joiner); err == nil {
		peer := s.race(1, job{name: "junit-report-merger", args: []string{joiner, "joined.xml", "100k/**/*.xml"}})
		s.atLeast("100,000 tests: speed over junit-report-merger", peer[0].seconds/large[0].seconds, 25)
	}

	writeJUnit(s.path("1m"), typical(1_000_000, 128))
	huge := s.race(5, s.merge("merge, 1,000,000 tests", "1m"), s.merge("merge, 100,000 tests, in turn with it", "100k"))
	s.atMost("1,000,000 tests: peak MB", huge[0].megabytes, 1000)
	s.atMost("100,000 to 1,000,000 tests: growth in time", huge[0].seconds/huge[1].seconds, 12)
}

// benchShapes times the runs that are unlike the typical one.
func benchShapes(s *session) {
	shape := func(name string, w workload, change func(*workload)) cost {
		change(&w)
		writeJUnit(s.path("in"), w)
		defer os.RemoveAll(s.path("in"))
		return s.race(3, s.merge(name, "in"), s.goJUnit("in"))[0]
	}
	usual := typical(100_000, 32)
	shape("200,000 files of one test", typical(200_000, 32), func(w *workload) { w.perFile = 1 })
	shape("100,000 tests in 1,000 shards", usual, func(w *workload) { w.shards = 1000 })
	shape("100,000 tests, all failing", usual, func(w *workload) { w.failRate = 1 })
	long := shape("10,000 tests with 200 MB of logs", typical(10_000, 8), func(w *workload) { w.logBytes = 20_000 })
	longer := shape("10,000 tests with 600 MB of logs", typical(10_000, 8), func(w *workload) { w.logBytes = 60_000 })
	s.atMost("three times the logs: growth in memory", longer.megabytes/long.megabytes, 1.2)

	writeOneJUnit(s.path("one/junit.xml"), usual)
	s.race(3, s.merge("100,000 tests in one file", "one"), s.goJUnit("one"))

	writeJUnit(s.path("in"), usual)
	s.once(job{args: []string{"tar", "czf", "in.tar.gz", "in"}})
	s.race(3, s.merge("100,000 tests in a tar.gz", "in.tar.gz"))
}
