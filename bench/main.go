// Command bench times whole repmerge commands beside their peers, on runs that it generates, and
// prints each target as a ratio from this one run. Run it with make bench.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// topics holds the benchmarks that each file registers.
var topics = map[string]func(*session){}

var (
	binary  = flag.String("binary", "bin/repmerge", "the repmerge to time")
	repeats = flag.Int("repeats", 7, "timed runs of each quick command")
	seed    = flag.Uint64("seed", 1, "changes the generated runs")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	known := slices.Sorted(maps.Keys(topics))
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = known
	}
	fmt.Printf("%s/%s, %d cores; medians of whole processes, and the highest peak memory\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	missed := 0
	for _, name := range chosen {
		if topics[name] == nil {
			log.Fatalf("there is no benchmark %q: choose from %s", name, strings.Join(known, ", "))
		}
		s := &session{dir: must(os.MkdirTemp("", "repmerge-bench-")), root: must(os.Getwd()), binary: must(filepath.Abs(*binary))}
		fmt.Printf("\n== %s\n", name)
		topics[name](s)
		check(os.RemoveAll(s.dir))
		missed += s.missed
	}
	fmt.Printf("\n%d targets missed\n", missed)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
