package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/schedule"
)

// itemFlags say what split and plan share out, and how long each item takes.
type itemFlags struct {
	durations  string
	glob, null bool
}

func (f *itemFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.durations, "durations", "", "the `file` that 'repmerge durations' wrote")
	flags.BoolVar(&f.glob, "glob", false, "take each item as a pattern of files, with ** for any folders")
	flags.BoolVarP(&f.null, "null", "0", false, "items on standard input end with NUL, as from 'find -print0'")
	fromEnvironment(flags, "durations")
}

// items gives the arguments or, without any, what is piped in.
func (f *itemFlags) items(cmd *cobra.Command, args []string) (items []string, err error) {
	if len(args) == 0 || slices.Equal(args, []string{"-"}) {
		if info, err := os.Stdin.Stat(); len(args) > 0 || err == nil && info.Mode()&os.ModeCharDevice == 0 {
			if args, err = f.readList(cmd); err != nil {
				return nil, err
			}
		}
	}
	args = slices.DeleteFunc(args, func(item string) bool { return item == "" })
	if !f.glob {
		return args, nil
	}
	for _, pattern := range args {
		files, err := matchingFiles(pattern)
		if err != nil {
			return nil, fmt.Errorf("--glob %q: %w", pattern, err)
		}
		items = append(items, files...)
	}
	return items, nil
}

func (f *itemFlags) readList(cmd *cobra.Command) ([]string, error) {
	content, err := textfile.Decode(cmd.InOrStdin())
	list := string(content)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the items: %w", err)
	case f.null:
		return strings.Split(list, "\x00"), nil
	case strings.Contains(list, "\x00"):
		return nil, errors.New("the list of items holds NUL bytes; pass --null if they separate the items, or else save it as UTF-8")
	}
	lines := strings.FieldsFunc(list, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines, nil
}

func matchingFiles(pattern string) ([]string, error) {
	matches, err := doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	var files []string
	for _, match := range matches {
		// The tests of installed packages are not the project's.
		if match = filepath.ToSlash(match); !strings.Contains("/"+match, "/node_modules/") || strings.Contains(pattern, "node_modules") {
			files = append(files, match)
		}
	}
	if err == nil && len(files) == 0 {
		err = errors.New("no file matches")
	}
	return files, err
}

// load gives no durations only if none were named. A shard that went on without a file which the
// others could read would split differently, and so drop tests.
func (f *itemFlags) load(cmd *cobra.Command) (*schedule.Durations, error) {
	if !cmd.Flags().Changed("durations") {
		return &schedule.Durations{}, nil
	}
	content, err := textfile.Read(f.durations)
	var durations *schedule.Durations
	if err == nil {
		durations, err = schedule.ParseDurations(content)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the durations in %q: %w\nWrite them with 'repmerge durations -o FILE', and give every shard the same copy", f.durations, err)
	}
	return durations, nil
}

// noteFewTimings shows a name of each kind, since the usual cause is that they are spelled differently.
func noteFewTimings(cmd *cobra.Command, durations *schedule.Durations, inventory *schedule.Inventory) {
	if len(durations.Items) == 0 && durations.By != "" {
		say(cmd, "the durations hold no timing yet, so all items count the same")
	} else if len(durations.Items) > 0 && 2*inventory.Timed <= len(inventory.Items) {
		say(cmd, "only %s of %s have a timing; the durations are by %s, with names such as %q",
			text.Number(inventory.Timed), text.Count(len(inventory.Items), "item"), durations.By, durations.Items[0].Name)
	}
}
