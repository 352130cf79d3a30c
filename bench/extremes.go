package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

func init() {
	topics["million"], topics["details"], topics["commands"] = benchMillion, benchDetails, benchCommands
}

// benchMillion takes the formats other than JUnit from 100,000 to a million tests.
func benchMillion(s *session) {
	for _, format := range []struct {
		name  string
		write func(string, workload)
	}{{"blobs", writeBlobs}, {"JSON", writePlaywrightJSON}, {"Allure", writeAllure}} {
		format.write(s.path("large"), typical(100_000, 32))
		format.write(s.path("huge"), typical(1_000_000, 128))
		costs := s.race(3, s.merge("merge, 100,000 tests in "+format.name, "large"), s.merge("merge, 1,000,000 tests in "+format.name, "huge"))
		s.atMost(format.name+", 100,000 to 1,000,000 tests: growth in time", costs[1].seconds/costs[0].seconds, 12)
		check(errors.Join(os.RemoveAll(s.path("large")), os.RemoveAll(s.path("huge"))))
	}
}

// benchDetails times runs that are mostly steps or attachments.
func benchDetails(s *session) {
	const depth = 100
	steps := strings.Repeat(`[{"name":"opens the next page","status":"failed","start":1,"stop":2,"steps":`, depth) + "[]" + strings.Repeat("}]", depth)
	for i := range 5000 {
		writeFile(s.path(fmt.Sprintf("steps/%d-result.json", i)), fmt.Appendf(nil, `{"fullName":"t%d","name":"t%[1]d","status":"failed","steps":%s}`, i, steps))
	}
	s.race(3, s.merge("5,000 failures, each 100 steps deep", "steps"))

	attach := func(name string, count, size int) cost {
		var cases strings.Builder
		for i := range count {
			writeFile(s.path(fmt.Sprintf("in/shots/%d.png", i)), fmt.Appendf(nil, "\x89PNG\r\n\x1a\n%d%s", i, strings.Repeat("x", size)))
			fmt.Fprintf(&cases, `<testcase name="t%d"><system-out>[[ATTACHMENT|shots/%[1]d.png]]</system-out></testcase>`, i)
		}
		writeFile(s.path("in/junit.xml"), []byte("<testsuite>"+cases.String()+"</testsuite>"))
		defer os.RemoveAll(s.path("in"))
		return s.race(3, s.merge(name, "in"))[0]
	}
	attach("20,000 attachments of 10 KB", 20_000, 10_000)
	small, large := attach("20 attachments of 3 MB", 20, 3_000_000), attach("20 attachments of 30 MB", 20, 30_000_000)
	s.atMost("ten times the attachments' size: growth in memory", large.megabytes/small.megabytes, 1.2)
}

// benchCommands times the commands that read a history, on 2,000 runs.
func benchCommands(s *session) {
	s.addRuns(s.path("history"), 2000, 2000)
	on := func(args ...string) job {
		return s.repmerge(strings.Join(args, " ")+", 2,000 runs of 2,000 tests", append(args, "--history", "history")...)
	}
	s.race(3, on("history", "list"), on("flakes"), on("flakes", "--format", "html"), on("flakes", "--window", "0"), on("quarantine"),
		on("durations"), on("plan", "--target", "15m"))
	s.race(1, on("history", "compact"))
}
