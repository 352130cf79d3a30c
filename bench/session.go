package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// session is one topic's scratch folder and tally.
type session struct {
	dir    string // commands run here
	root   string // the checkout
	binary string
	missed int
}

// job is a command to time.
type job struct {
	name   string
	args   []string
	env    []string
	stdin  string // a file in the scratch folder
	exits  []int  // the codes that are fine besides 0
	before func() // runs untimed before each run
}

// cost is what a job took.
type cost struct {
	seconds, megabytes float64
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

// repmerge makes a job of a repmerge command. Any verdict is fine.
func (s *session) repmerge(name string, args ...string) job {
	return job{name: name, args: append([]string{s.binary}, args...), exits: []int{1, 3}}
}

// merge makes a job of a merge into a fresh folder, as CI does it.
func (s *session) merge(name string, args ...string) job {
	merge := s.repmerge(name, append([]string{"merge", "-o", "report"}, args...)...)
	merge.before = func() { check(os.RemoveAll(s.path("report"))) }
	return merge
}

// once runs a job, with no CI variables, and stops the benchmark if it fails.
func (s *session) once(j job) cost {
	if j.before != nil {
		j.before()
	}
	cmd := exec.Command(j.args[0], j.args[1:]...)
	var messages bytes.Buffer
	cmd.Dir, cmd.Stderr = s.dir, &messages
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "TMPDIR=" + os.TempDir()}, j.env...)
	if j.stdin != "" {
		input := must(os.Open(s.path(j.stdin)))
		defer input.Close()
		cmd.Stdin = input
	}
	start := time.Now()
	err := cmd.Run()
	seconds := time.Since(start).Seconds()
	if err != nil && !slices.Contains(j.exits, cmd.ProcessState.ExitCode()) {
		log.Panicf("%s: %v\n%s", strings.Join(j.args, " "), err, &messages)
	}
	return cost{seconds, peakMegabytes(cmd.ProcessState)}
}

// race times the jobs in turns, so that a noisy moment hits them alike, and prints their costs.
// More than one round is preceded by a warm-up.
func (s *session) race(rounds int, jobs ...job) []cost {
	debug.FreeOSMemory()
	resetPeak()
	floor := 1.05 * s.once(job{args: []string{"true"}}).megabytes // a child's peak starts at this process's size
	costs, times := make([]cost, len(jobs)), make([][]float64, len(jobs))
	for round := range rounds + min(rounds-1, 1) {
		for i, j := range jobs {
			if took := s.once(j); round > 0 || rounds == 1 {
				times[i], costs[i].megabytes = append(times[i], took.seconds), max(costs[i].megabytes, took.megabytes)
			}
		}
	}
	for i, j := range jobs {
		slices.Sort(times[i])
		costs[i].seconds = times[i][rounds/2]
		memory := fmt.Sprintf("%.0f", costs[i].megabytes)
		if costs[i].megabytes < floor {
			memory = "≤" + memory
		}
		fmt.Printf("   %-58s %8.3f s %6s MB\n", j.name, costs[i].seconds, memory)
	}
	return costs
}

// atLeast prints a figure beside its target.
func (s *session) atLeast(what string, value, target float64) {
	s.judge(what, value, "at least", target, value >= target)
}

// atMost prints a figure beside its limit.
func (s *session) atMost(what string, value, limit float64) {
	s.judge(what, value, "at most", limit, value <= limit)
}

func (s *session) judge(what string, value float64, bound string, target float64, met bool) {
	word := "met"
	if !met {
		word = "MISSED"
		s.missed++
	}
	fmt.Printf(" > %-58s %8.2f   %s: %s %g\n", what, value, word, bound, target)
}
