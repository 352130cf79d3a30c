package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/selector"
	"github.com/repmerge/repmerge/render/splitter"
	"github.com/repmerge/repmerge/schedule"
)

func init() { commands = append(commands, newSplitCommand) }

const maxShards = 100_000

type splitCommand struct {
	itemFlags
	out      outputFlags
	shards   int
	shard    string
	ifEmpty  string
	testList splitter.TestList
}

func newSplitCommand() *cobra.Command {
	var s splitCommand
	cmd := &cobra.Command{
		Use:   "split --shards N [--shard I] [ITEM...]",
		Short: "Share files, classes or tests out among shards by duration",
		Long: `Split assigns each item to exactly one shard, longest first. Items come from the arguments or
standard input, need not exist, and are printed as given. The result depends only on the items and
the durations, so every shard can work it out alone. Without --durations it splits evenly by count.`,
		Example: `  pytest $(repmerge split --durations durations.json --shards 8 --shard 3 --glob 'tests/**/test_*.py')
  go list ./... | repmerge split --durations durations.json --shard auto | xargs go test
  npx playwright test --list | repmerge split --shard 2/4 --format playwright -o shard.txt`,
		RunE: s.run,
	}
	s.register(cmd)
	s.out.register(cmd, splitter.ShardFormats...)
	flags := cmd.Flags()
	flags.IntVar(&s.shards, "shards", 0, "how many shards there are")
	flags.StringVar(&s.shard, "shard", "", "print only this shard: `I` or I/N, counted from 1, or auto for the CI's own")
	flags.StringVar(&s.ifEmpty, "if-empty", selector.NoTest, "the `item` to print for an empty shard, since a runner given none runs everything")
	flags.StringVar(&s.testList.Dir, "test-dir", "", "Playwright's testDir `folder`, for --format playwright (default from playwright.config)")
	return cmd
}

func (s *splitCommand) run(cmd *cobra.Command, args []string) error {
	index, total, err := s.position(cmd)
	if err != nil {
		return err
	}
	durations, err := s.load(cmd)
	if err != nil {
		return err
	}
	items, err := s.items(cmd, args)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return errors.New("no items to split; give them as arguments or on standard input")
	}
	if s.out.format == "playwright" {
		items = s.testList.Files(items)
	}
	inventory := durations.Match(items, 0)
	noteFewTimings(cmd, durations, inventory)

	shards := schedule.NewWorkload(inventory.Items, schedule.Overhead{}).Split(total)
	split := splitter.Split{Filled: min(total, len(inventory.Items)), Alone: index > 0, IfEmpty: s.ifEmpty}
	if split.Alone {
		shards = shards[index-1 : index]
	}
	if len(shards[len(shards)-1].Items) == 0 {
		say(cmd, "with %s, each shard after number %d is empty", text.Count(split.Filled, "item"), split.Filled)
	}
	split.Shards = splitter.Numbered(shards, max(index, 1), inventory)
	if s.out.format == "playwright" {
		if err := s.toTestList(split.Shards); err != nil {
			return err
		}
	}
	return s.out.write(cmd, func(w io.Writer) error { return split.Write(w, s.out.format) })
}

// position gives the index 0 when every shard is wanted.
func (s *splitCommand) position(cmd *cobra.Command) (index, total int, err error) {
	total = s.shards
	one := cmd.Flags().Changed("shard") // an unset variable must not list every shard
	if strings.EqualFold(s.shard, "auto") {
		if index, total, err = forge.Shard(os.Getenv); err != nil {
			return 0, 0, fmt.Errorf("--shard auto: %w", err)
		}
	} else if one {
		number, of, fraction := strings.Cut(s.shard, "/")
		if index, err = strconv.Atoi(number); err == nil && fraction {
			total, err = strconv.Atoi(of)
		}
		if err != nil {
			return 0, 0, fmt.Errorf("--shard is %q; give a number such as 3 or 3/8, or auto", s.shard)
		}
	}
	switch {
	case s.shards != 0 && s.shards != total:
		err = fmt.Errorf("--shards is %d, but --shard %s is one of %d; tests would be dropped or run twice", s.shards, s.shard, total)
	case total < 1 || total > maxShards:
		err = fmt.Errorf("--shards must be from 1 to %s", text.Number(maxShards))
	case one && (index < 1 || index > total):
		err = fmt.Errorf("--shard counts from 1 to %d, so there is no shard %d", total, index)
	}
	return index, total, err
}

func (s *splitCommand) toTestList(shards []splitter.Shard) (err error) {
	if s.testList.Dir == "" {
		err = s.testList.FindDir(os.DirFS("."))
	}
	var helpers []string
	if err == nil {
		helpers, err = checkout.TestHelpers(os.DirFS("."))
	}
	if err == nil {
		err = s.testList.Include(helpers)
	}
	for i := 0; i < len(shards) && err == nil; i++ {
		shards[i].Items, err = s.testList.Lines(shards[i].Items)
	}
	return err
}
