package listing

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// Runs writes runs as json, csv, markdown or an aligned table.
func Runs(w io.Writer, runs []store.Run, format string) error {
	type listed struct {
		ID       string           `json:"run_id"`
		Suite    string           `json:"suite"`
		Commit   string           `json:"commit"`
		Branch   string           `json:"branch"`
		Time     time.Time        `json:"time"`
		Verdict  result.Verdict   `json:"verdict"`
		Tests    int              `json:"tests"`
		Attempts int              `json:"attempts"`
		Problems []result.Problem `json:"problems,omitempty"`
	}
	list := make([]listed, len(runs))
	table := text.Table{Header: []string{"run_id", "suite", "commit", "branch", "time", "verdict", "tests", "attempts"}}
	for i, run := range runs {
		info := run.Info
		list[i] = listed{info.ID, store.PipelineOf(info.Suite), info.Commit, info.Branch, info.Time, run.Verdict, run.Tests, run.Attempts, run.Problems}
		if info.Suite != "" {
			list[i].Suite = info.Suite
		}
		if format != "csv" {
			info.Commit = fmt.Sprintf("%.12s", info.Commit)
		}
		table.Add(info.ID, list[i].Suite, info.Commit, info.Branch, info.Time.Format(time.RFC3339),
			string(run.Verdict), strconv.Itoa(run.Tests), strconv.Itoa(run.Attempts))
	}
	if format == "json" {
		return text.WriteJSON(w, map[string]any{"runs": list})
	}
	return table.Write(w, format)
}
