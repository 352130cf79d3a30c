package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/quarantine"
)

// quarantineFileFlag is --quarantine.
type quarantineFileFlag struct{ given string }

func (q *quarantineFileFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&q.given, "quarantine", "",
		"the quarantine `file` (default: "+quarantine.Path+" at the git root, else in the working folder)")
	fromEnvironment(cmd.Flags(), "quarantine")
}

func (q *quarantineFileFlag) path() string {
	if q.given != "" {
		return q.given
	}
	root, _ := forge.Root()
	if here, _ := os.Getwd(); here == root { // keeps the machine's folders out of reports
		root = ""
	}
	return filepath.Join(root, quarantine.Path)
}

// load reads the file. Only the default one may be missing, and then it has no entries.
func (q *quarantineFileFlag) load() (*quarantine.File, error) {
	return readQuarantine(q.path(), q.given == "")
}

func readQuarantine(path string, mayBeMissing bool) (*quarantine.File, error) {
	file, err := os.Open(path)
	if mayBeMissing && errors.Is(err, fs.ErrNotExist) {
		return quarantine.Parse(path, nil)
	}
	var content []byte
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, quarantine.MaxBytes+1))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the quarantine file: %w", err)
	}
	return quarantine.Parse(path, content)
}
