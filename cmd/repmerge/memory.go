package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector suits the garbage collector to a short job that keeps most of what it allocates.
// It does not run below a heap that typical runs never reach, and from there on keeps garbage
// to a smaller share than usual.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const firstCollection, garbagePercent = 96 << 20, 50
	debug.SetGCPercent(-1)
	noLimit := debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new([64]byte), func(struct{}) { // the first collection frees this
		debug.SetGCPercent(garbagePercent)
		debug.SetMemoryLimit(noLimit)
	}, struct{}{})
}
