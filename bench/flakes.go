package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func init() { topics["flakes"] = benchFlakes }

// benchFlakes times the commands that read a history, before and after it is compacted.
func benchFlakes(s *session) {
	const tests, runs = 10_000, 200
	attempts := s.recordRuns(tests, 0, runs)
	writeJUnit(s.path("next"), historyRun(tests, runs))
	plain := s.merge("merge", "next")
	// Each timed merge records its run in a fresh copy, so that it always has one to add.
	withHistory := func(name, history string) job {
		merge := s.merge(name, "next", "--history", "copy", "--run-id", "next", "--commit", "next", "--branch", "main")
		merge.before = func() {
			plain.before()
			check(os.RemoveAll(s.path("copy")))
			linkTree(s.path(history), s.path("copy"))
		}
		return merge
	}
	measure := func(state string) {
		grouping := s.repmerge("one GROUP BY, "+state, "query", "--history", "history", "--format", "csv",
			"SELECT test_id, count(*), count(*) FILTER (WHERE status = 'failed'), avg(duration_us) FROM attempts GROUP BY test_id")
		reads := s.race(*repeats, s.repmerge("flakes, "+state, "flakes", "--history", "history", "--format", "json"), grouping)
		s.atMost("flakes: seconds, against 3 GROUP BYs or 1 s", reads[0].seconds, max(3*reads[1].seconds, 1))
		merges := s.race(*repeats, withHistory("merge --history, "+state, "history"), plain)
		s.atMost("merge --history: time over a merge without", merges[0].seconds/merges[1].seconds, 3)
	}
	measure("200 runs as recorded")
	compact := func() { s.once(s.repmerge("", "history", "compact", "--history", "history")) }
	compact()
	measure("200 runs compacted")
	s.atMost("compacted history: bytes per attempt", float64(bytesUnder(s.path("history")))/float64(attempts), 8)

	linkTree(s.path("history"), s.path("young"))
	s.recordRuns(tests, -3*runs, 0)
	compact()
	ages := s.race(*repeats, withHistory("merge --history, 800 runs", "history"), withHistory("merge --history, 200 runs", "young"))
	s.atMost("four times the history: growth in a merge's time", ages[0].seconds/ages[1].seconds, 1.2)
}

func historyRun(tests, run int) workload {
	w := typical(tests, 8)
	w.run, w.logBytes = run, 0
	return w
}

// recordRuns imports the runs of these numbers into the folder "history", a few at a time, and counts their attempts.
func (s *session) recordRuns(tests, from, to int) (attempts int) {
	const batch = 25
	for ; from < to; from += batch {
		var table strings.Builder
		table.WriteString("dir\trun_id\tcommit\tbranch\ttime\n")
		for run := from; run < min(from+batch, to); run++ {
			w := historyRun(tests, run)
			writeJUnit(s.path(fmt.Sprint("runs/", run)), w)
			for file := range w.files() {
				for _, test := range file.tests {
					attempts += len(test.attempts)
				}
			}
			fmt.Fprintf(&table, "%d\t%[1]d\tcommit%[1]d\tmain\t\n", run)
		}
		writeFile(s.path("runs/runs.tsv"), []byte(table.String()))
		s.once(s.repmerge("", "history", "import", "runs/runs.tsv", "--history", "history"))
		check(os.RemoveAll(s.path("runs")))
	}
	return attempts
}

func linkTree(from, to string) {
	check(filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(to, must(filepath.Rel(from, path)))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		return os.Link(path, target)
	}))
}

func bytesUnder(folder string) (total int64) {
	check(filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			total += must(entry.Info()).Size()
		}
		return err
	}))
	return total
}
