// Command repmerge merges the results of a sharded test run into one verdict and one report, and
// learns flake rates and durations from the history of those runs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/repmerge/repmerge/internal/text"
)

// exitCode ends the program with a code and no further message.
type exitCode int

const (
	exitFail       exitCode = 1
	exitError      exitCode = 2
	exitIncomplete exitCode = 3
)

func (c exitCode) Error() string { return "exit code " + strconv.Itoa(int(c)) }

func main() { os.Exit(int(run())) }

func run() exitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills at once

	cmd, err := newRootCommand().ExecuteContextC(ctx)
	var code exitCode
	if err == nil || errors.As(err, &code) {
		return code
	}
	if cmd.Name() == "merge" {
		withdrawVerdict(os.Args[1:])
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "repmerge:", text.Plain(err.Error()))
	return exitError
}
