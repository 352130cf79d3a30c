// Package parallel spreads numbered jobs over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Run runs jobs 0 to count-1 on every core, each with a worker of its own.
func Run(count int, newWorker func() func(job int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) {
		group.Go(func() {
			work := newWorker()
			for job := int(next.Add(1)) - 1; job < count; job = int(next.Add(1)) - 1 {
				work(job)
			}
		})
	}
	group.Wait()
}

// Start runs a job in the background, and returns the function that waits for its result.
func Start[T any](job func() (T, error)) func() (T, error) {
	wait := sync.OnceValues(job)
	go func() { _, _ = wait() }()
	return wait
}
