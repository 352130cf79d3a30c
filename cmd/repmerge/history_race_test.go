package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestConcurrentAndKilledWriters(t *testing.T) { folderHistory(t).race(2, func() {}) }

// race runs sixteen writers, in pairs that add the same runs, beside compactions and a reader. It
// kills some of them, and calls disrupt when half of the runs have been tried.
func (h *testHistory) race(rounds int, disrupt func()) {
	const writers = 16
	runs := make([][]string, writers/2*rounds+1)
	for run := range runs {
		runs[run] = h.sample(run)
	}
	began := time.Now()
	h.run(runs[0]...)
	usual := time.Since(began)

	acknowledged := make([]atomic.Bool, len(runs))
	acknowledged[0].Store(true)
	var tried atomic.Int32
	var writing, others sync.WaitGroup
	for writer := range writers {
		writing.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(writer)))
			for run := 1 + writer/2; run < len(runs); run += writers / 2 {
				patience := time.Hour
				if random.IntN(3) == 0 {
					patience = time.Duration(random.Float64() * float64(writers*usual))
				}
				if killAfter(h.command(runs[run]...), patience) == nil {
					acknowledged[run].Store(true)
				}
				if int(tried.Add(1)) == writers*rounds/2 {
					disrupt()
				}
			}
		})
	}
	repeat := func(work func()) {
		others.Go(func() {
			for int(tried.Load()) < writers*rounds {
				work()
			}
		})
	}
	repeat(func() { _ = h.command("history", "compact").Run() })
	repeat(func() { _ = killAfter(h.command("history", "compact"), rand.N(2*writers*usual)) })
	repeat(func() { _ = h.checkWhole(acknowledged) })
	writing.Wait()
	others.Wait()

	for _, repair := range []func(){func() {}, func() { h.run("history", "compact") }, func() {
		for run := range runs {
			if !acknowledged[run].Swap(true) {
				h.run(runs[run]...)
			}
		}
	}} {
		repair()
		if err := h.checkWhole(acknowledged); err != nil {
			h.t.Fatal(err)
		}
	}
}

func killAfter(cmd *exec.Cmd, patience time.Duration) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	return cmd.Wait()
}

// checkWhole fails the test if a run is lost, doubled or half there. It returns the error of a
// read that fails, which only that of a bucket may.
func (h *testHistory) checkWhole(acknowledged []atomic.Bool) error {
	expected := map[int]bool{}
	for run := range acknowledged {
		if acknowledged[run].Load() {
			expected[run] = true
		}
	}
	output, err := h.command("query", "--format", "csv",
		"SELECT r.run_id, count(a.test_id) FROM runs r LEFT JOIN attempts a ON a.run_key = r.run_key GROUP BY r.run_id").CombinedOutput()
	if err != nil {
		if !strings.Contains(h.location, "://") {
			h.t.Errorf("a read failed: %s", output)
		}
		return fmt.Errorf("%w: %s", err, output)
	}
	for _, row := range strings.Fields(string(output))[1:] {
		id, attempts, _ := strings.Cut(row, ",")
		run, _ := strconv.Atoi(id)
		if delete(expected, run); attempts != strconv.Itoa(sampleAttempts(run)) {
			h.t.Errorf("run %s has %s attempts, want %d", id, attempts, sampleAttempts(run))
		}
	}
	if len(expected) > 0 {
		h.t.Errorf("acknowledged runs are lost: %v", expected)
	}
	return nil
}
