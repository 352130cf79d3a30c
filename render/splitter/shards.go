package splitter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/selector"
	"github.com/repmerge/repmerge/schedule"
)

// Shard is a shard or a batch as users see it.
type Shard struct {
	Index   int      `json:"index"` // from 1
	Seconds float64  `json:"seconds"`
	Items   []string `json:"items"`
}

// Numbered spells the items of shards as they were given. The first has the index first.
func Numbered(shards []schedule.Shard, first int, inventory *schedule.Inventory) []Shard {
	numbered := make([]Shard, len(shards))
	for i, shard := range shards {
		numbered[i] = Shard{first + i, schedule.Seconds(shard.Duration), inventory.Given(shard.Items)}
	}
	return numbered
}

// ShardFormats are the formats of Split.Write.
var ShardFormats = []string{"lines", "comma", "nul", "json", "github", "playwright"}

// Split is the shards to print.
type Split struct {
	Shards []Shard
	Filled int // how many shards of the whole split have items
	// Alone says that one shard was asked for, so the output goes to a runner.
	Alone bool
	// IfEmpty stands in for the items of an empty shard, since a runner given nothing runs everything.
	IfEmpty string
}

// maxMatrix is the most jobs that GitHub Actions makes of a matrix.
const maxMatrix = 256

// Write writes nothing if the format cannot hold one of the items.
func (s *Split) Write(w io.Writer, format string) error {
	separator := map[string]string{"lines": "\n", "playwright": "\n", "comma": ",", "nul": "\x00"}[format]
	for _, shard := range s.Shards {
		for _, item := range shard.Items {
			if separator == "" && !utf8.ValidString(item) || separator != "" && format != "nul" && strings.ContainsAny(item, separator+"\n") {
				return fmt.Errorf("--format %s cannot hold the item %q; use --format nul", format, item)
			}
		}
	}
	switch format {
	case "json":
		return text.WriteJSON(w, map[string]any{"shards": s.Shards})
	case "github":
		return s.writeMatrix(w)
	}
	var out bytes.Buffer
	for _, shard := range s.Shards {
		if !s.Alone && separator == "\n" {
			fmt.Fprintf(&out, "# shard %d: %s", shard.Index, text.Count(len(shard.Items), "item"))
			if shard.Seconds > 0 {
				fmt.Fprintf(&out, ", %s", text.Seconds(shard.Seconds))
			}
			out.WriteByte('\n')
		} else if len(shard.Items) == 0 && s.IfEmpty != "" {
			shard.Items = []string{s.IfEmpty}
		}
		out.WriteString(strings.Join(shard.Items, separator))
		if format == "comma" {
			out.WriteByte('\n')
		} else if len(shard.Items) > 0 {
			out.WriteString(separator)
		}
		if format == "nul" && !s.Alone {
			out.WriteByte(0)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// writeMatrix writes one line, as $GITHUB_OUTPUT wants, and starts no job for an empty shard.
func (s *Split) writeMatrix(w io.Writer) error {
	type job struct {
		Shard
		Total int    `json:"total"`
		Args  string `json:"args"`
	}
	jobs := []job{}
	for _, shard := range slices.DeleteFunc(slices.Clone(s.Shards), func(shard Shard) bool { return len(shard.Items) == 0 }) {
		jobs = append(jobs, job{shard, s.Filled, selector.Words(shard.Items...)})
	}
	if len(jobs) > maxMatrix {
		return fmt.Errorf("a GitHub matrix holds at most %d jobs, not %d", maxMatrix, len(jobs))
	}
	return json.NewEncoder(w).Encode(map[string]any{"include": jobs})
}
