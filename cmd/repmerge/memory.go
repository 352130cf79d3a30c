package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector suits the garbage collector to a short job that keeps most of what it allocates. It
// lets a small heap grow undisturbed, and keeps a large one's garbage to a smaller share than usual.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const (
		undisturbed  = 80 << 20
		smallestHeap = 4 << 20 // as the runtime takes it to be
		leastPercent = 45
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(max(int(100*undisturbed/live)-100, leastPercent))
	runtime.AddCleanup(new([64]byte), func(struct{}) { tuneCollector() }, struct{}{}) // after the next collection
}
