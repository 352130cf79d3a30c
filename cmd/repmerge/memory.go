package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector suits the garbage collector to a short job that keeps most of what it allocates. It
// runs less often than usual on a small heap, and keeps a large one's garbage to a smaller share.
func tuneCollector(makesLittleGarbage bool) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const (
		smallestHeap = 4 << 20 // as the runtime takes it to be
		leastPercent = 45
	)
	leastGarbage := uint64(64 << 20)
	if makesLittleGarbage { // then collecting sooner costs almost nothing
		leastGarbage = 16 << 20
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(sample[0].Value.Uint64(), smallestHeap)
	debug.SetGCPercent(max(int(100*leastGarbage/live), leastPercent))
	runtime.AddCleanup(new([64]byte), func(struct{}) { tuneCollector(makesLittleGarbage) }, struct{}{}) // after the next collection
}
