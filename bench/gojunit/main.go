// Command gojunit is the benchmark's baseline: it only parses a folder of JUnit files with go-junit,
// or with -read only reads them.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/joshdk/go-junit"
)

func main() {
	readOnly := flag.Bool("read", false, "read the files without parsing them")
	flag.Parse()
	run := parse
	if *readOnly {
		run = read
	}
	count, err := run(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(count)
}

func parse(folder string) (tests int, err error) {
	suites, err := junit.IngestDir(folder)
	for _, suite := range suites {
		tests += suite.Totals.Tests
	}
	return tests, err
}

func read(folder string) (size int, err error) {
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		size += len(content)
		return err
	})
	return size, err
}
