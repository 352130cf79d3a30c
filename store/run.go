package store

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/result"
)

// Run is what is stored of a run as a whole.
type Run struct {
	// Key is equal for every recording of one CI run, its re-runs included.
	Key      result.Hash      `json:"key"`
	Info     result.RunInfo   `json:"info"`
	Verdict  result.Verdict   `json:"verdict"`
	Problems []result.Problem `json:"problems"`
	Tests    int              `json:"tests"`
	Attempts int              `json:"attempts"`
}

// ProblemLines gives the problems' messages, one to a line.
func (r *Run) ProblemLines() string {
	lines := make([]string, len(r.Problems))
	for i, problem := range r.Problems {
		lines[i] = problem.Message
	}
	return strings.Join(lines, "\n")
}

const runKey = "repmerge.run"

// WriteRun writes a run's attempts as the Parquet file of a report.
func WriteRun(w io.Writer, run *result.Run) error {
	recording, rows := tabulate(run)
	encoded, err := json.Marshal(recording.Run)
	if err != nil {
		return err
	}
	return writeTable(w, attemptColumns(recording), rows, map[string]string{runKey: string(encoded)})
}

// OpenRun selects the one run in a file that WriteRun wrote.
func OpenRun(path string) (*Selection, error) {
	content, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var encoded *string
	err = readTable(path, content, "merge the results again", func(reader *file.Reader) error {
		encoded = reader.MetaData().KeyValueMetadata().FindValue(runKey)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var run Run
	if encoded == nil || json.Unmarshal([]byte(*encoded), &run) != nil {
		return nil, fmt.Errorf("%s is not the run.parquet of a report", path)
	}
	return &Selection{Runs: []Run{run}, report: path}, nil
}

// KeyOf gives the key under which a run is stored.
func KeyOf(run *result.Run) result.Hash { return headOf(run).Key }

func headOf(run *result.Run) Run {
	head := Run{Info: run.Info, Verdict: run.Verdict, Problems: run.Problems, Tests: len(run.Tests)}
	if head.Info.ID == "" { // outside CI, the same results are the same run
		var content result.Hash
		for _, test := range run.Tests {
			content += test.Key ^ test.Attempts[len(test.Attempts)-1].Source.Digest
		}
		head.Info.ID = "local-" + content.String()[:12]
	}
	head.Info.Time = head.Info.Time.UTC().Truncate(time.Microsecond)
	head.Info.Attempt = max(head.Info.Attempt, 1)
	head.Key = hashOf(PipelineOf(head.Info.Suite), head.Info.ID, head.Info.Commit)
	return head
}

// tabulate flattens a run into a record and a row per attempt.
func tabulate(run *result.Run) (*record, []row) {
	recording := &record{Run: headOf(run)}
	rows := make([]row, 0, len(run.Tests)+len(run.Tests)/16)
	indexes := map[result.Hash]int32{}
	var last origin
	var index, latest int32
	for _, test := range run.Tests {
		for i := range test.Attempts {
			attempt := &test.Attempts[i]
			if from := (origin{attempt.Source, test.Variant, attempt.Unanchored}); from != last {
				id, known := from.id(&recording.Run), false
				if index, known = indexes[id]; !known {
					index = int32(len(indexes))
					indexes[id], recording.Sources = index, recording.Sources.with(id)
				}
				last = from
			}
			rerun := int32(max(attempt.Source.Attempt, 1))
			latest = max(latest, rerun)
			rows = append(rows, row{test: test, attempt: attempt, number: int32(i + 1), source: index, rerun: rerun, outcome: test.Outcome})
		}
	}
	// The newest copy of a shard belongs to the CI's current attempt, whatever its path says.
	if unseen := int32(recording.Info.Attempt) - latest; unseen > 0 {
		for i := range rows {
			rows[i].rerun += unseen
		}
	}
	recording.Info.Attempt = max(recording.Info.Attempt, int(latest))
	recording.Attempts = len(rows)
	return recording, rows
}

// origin is the part of a report that a history stores, or knows already, as a whole.
type origin struct {
	source     *result.Source
	variant    string
	unanchored bool
}

// id is equal for equal reports. With start times they are one execution in whichever run they
// turn up; without, two runs may well write the same bytes.
func (o origin) id(run *Run) result.Hash {
	id := o.source.Digest ^ hashOf(PipelineOf(run.Info.Suite), o.variant)
	if o.unanchored {
		id ^= run.Key
	}
	return id
}

func hashOf(parts ...string) result.Hash {
	return result.Hash(xxh3.HashString(strings.Join(parts, "\x00")))
}
