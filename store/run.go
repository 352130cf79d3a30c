package store

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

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

const runKey = "repmerge.run"

// WriteRun writes a run's attempts as the Parquet file of a report.
func WriteRun(w io.Writer, run *result.Run) error {
	head, rows := tabulate(run)
	encoded, err := json.Marshal(head)
	if err != nil {
		return err
	}
	return writeTable(w, attemptColumns(&head), rows, map[string]string{runKey: string(encoded)})
}

// OpenRun selects the one run in a file that WriteRun wrote.
func OpenRun(path string) (*Selection, error) {
	reader, err := file.OpenParquetFile(path, false)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; merge the results again", path, err)
	}
	defer reader.Close()
	if err := checkVersion(path, reader); err != nil {
		return nil, err
	}
	var run Run
	if encoded := reader.MetaData().KeyValueMetadata().FindValue(runKey); encoded == nil || json.Unmarshal([]byte(*encoded), &run) != nil {
		return nil, fmt.Errorf("%s is not the run.parquet of a report", path)
	}
	return &Selection{Runs: []Run{run}, Files: []File{{Path: path}}}, nil
}

func checkVersion(name string, reader *file.Reader) error {
	stated := reader.MetaData().KeyValueMetadata().FindValue(versionKey)
	if stated == nil {
		return fmt.Errorf("%s was not written by repmerge", name)
	}
	if version, err := strconv.Atoi(*stated); err != nil || version > Version {
		return newerSchema(name, *stated)
	}
	return nil
}

func newerSchema(name, version string) error {
	return fmt.Errorf("%s has schema version %s, and this repmerge reads up to version %d; upgrade repmerge", name, version, Version)
}

// tabulate flattens a run into its head and a row per attempt.
func tabulate(run *result.Run) (Run, []row) {
	rows := make([]row, 0, len(run.Tests)+len(run.Tests)/16)
	var content result.Hash
	var source *result.Source
	latest := 1
	for _, test := range run.Tests {
		for i := range test.Attempts {
			attempt := &test.Attempts[i]
			rows = append(rows, row{test: test, attempt: attempt, number: int32(i + 1)})
			if source = attempt.Source; source.Attempt > latest {
				latest = source.Attempt
			}
			content += source.Digest ^ test.Key
		}
	}
	head := Run{Info: run.Info, Verdict: run.Verdict, Problems: run.Problems, Tests: len(run.Tests), Attempts: len(rows)}
	if head.Info.ID == "" { // outside CI, the same results are the same run
		head.Info.ID = "local-" + content.String()[:12]
	}
	head.Info.Time = head.Info.Time.UTC()
	head.Info.Attempt = max(head.Info.Attempt, 1)
	head.Key = hashOf(head.Info.Suite, head.Info.ID, head.Info.Commit)
	identifySources(&head, rows, max(head.Info.Attempt-latest, 0))
	return head, rows
}

// identifySources gives each row the id of its report. A report with start times is the same
// execution in whichever run it turns up; equal bytes without them prove that only within one run.
func identifySources(run *Run, rows []row, earlierReruns int) {
	type origin struct {
		source     *result.Source
		variant    string
		unanchored bool
	}
	var last origin
	var id result.Hash
	for i := range rows {
		r := &rows[i]
		if o := (origin{r.attempt.Source, r.test.Variant, r.attempt.Unanchored}); o != last {
			last, id = o, o.source.Digest^hashOf(o.variant)
			if o.unanchored {
				id ^= run.Key
			}
		}
		r.source, r.rerun = id, int32(max(last.source.Attempt, 1)+earlierReruns)
	}
}

func hashOf(parts ...string) result.Hash {
	return result.Hash(xxh3.HashString(strings.Join(parts, "\x00")))
}
