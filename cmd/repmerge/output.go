package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/internal/textfile"
)

// outputFlags are --format and -o.
type outputFlags struct{ format, path string }

// register makes the first format the default.
func (o *outputFlags) register(cmd *cobra.Command, formats ...string) {
	o.format = formats[0]
	choiceFlag(cmd, &o.format, "format", "what to write", formats...)
	cmd.Flags().StringVarP(&o.path, "output", "o", "", "write to this `file` instead of standard output")
}

// write sends the data to standard output, or replaces the file whole.
func (o *outputFlags) write(cmd *cobra.Command, write func(io.Writer) error) error {
	if o.path == "" || o.path == "-" {
		return write(cmd.OutOrStdout())
	}
	return textfile.Replace(o.path, write)
}

// say prints one line for people on standard error. Its arguments may hold users' text.
func say(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln("repmerge: " + text.Line(fmt.Sprintf(format, args...)))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
