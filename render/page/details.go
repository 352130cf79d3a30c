package page

import (
	"strconv"

	"github.com/repmerge/repmerge/render/selector"
	"github.com/repmerge/repmerge/result"
)

// This file writes what the page shows once a test is opened. web/js/types.d.ts mirrors it.

const (
	detailBytesPerPart = 512 << 10
	// In larger runs only the tests that did not pass come with a rerun command.
	mostTestsWithCommands = 5000
)

type testDetail struct {
	Test        int               `json:"test"`
	Attempts    []attemptDetail   `json:"attempts,omitempty"`
	Rerun       string            `json:"rerun,omitempty"`
	Description string            `json:"description,omitempty"`
	Annotations []result.Property `json:"annotations,omitempty"`
	Parameters  []result.Property `json:"parameters,omitempty"`
	Links       []result.Property `json:"links,omitempty"`
	Past        *result.Past      `json:"past,omitempty"`
}

type attemptDetail struct {
	Source      string             `json:"source,omitempty"`
	Type        string             `json:"type,omitempty"`
	Message     string             `json:"message,omitempty"`
	Trace       string             `json:"trace,omitempty"`
	Snippet     string             `json:"snippet,omitempty"`
	Location    string             `json:"location,omitempty"`
	Reason      string             `json:"reason,omitempty"`
	Stdout      string             `json:"stdout,omitempty"`
	Stderr      string             `json:"stderr,omitempty"`
	Steps       []stepDetail       `json:"steps,omitempty"`
	Attachments []attachmentDetail `json:"attachments,omitempty"`
}

// stepDetail is a step in a tree that is listed depth first.
type stepDetail struct {
	Depth    int    `json:"depth"`
	Title    string `json:"title"`
	Duration int64  `json:"duration"` // in milliseconds
	Failed   bool   `json:"failed,omitempty"`
	Error    string `json:"error,omitempty"`
}

// detailer collects details until they fill a part, so that memory does not grow with the logs.
type detailer struct {
	parts    *parts
	files    *embedder
	batch    []testDetail
	attempts []attemptDetail // backs those of the batch
	logs     []byte          // and so does this
	size     int             // roughly, of the batch's JSON
}

// write stores the details of the troubled tests, or of the others, and returns the first test of
// each part.
func (d *detailer) write(kind string, tests []*result.Test, wantTroubled bool) ([]int, error) {
	firsts := []int{}
	for i, test := range tests {
		if troubled(test) == wantTroubled {
			d.add(i, test, wantTroubled || len(tests) <= mostTestsWithCommands)
		}
		if len(d.batch) > 0 && (d.size >= detailBytesPerPart || i == len(tests)-1) {
			if err := d.parts.add(kind+"-"+strconv.Itoa(len(firsts)), d.batch); err != nil {
				return nil, err
			}
			firsts = append(firsts, d.batch[0].Test)
			d.batch, d.attempts, d.logs, d.size = d.batch[:0], d.attempts[:0], d.logs[:0], 0
		}
	}
	return firsts, nil
}

func (d *detailer) add(index int, test *result.Test, withCommand bool) {
	detailed := false
	for i := range test.Attempts {
		detailed = detailed || test.Attempts[i].Failure != nil || test.Attempts[i].Detail != nil
	}
	if !detailed && !withCommand && test.Meta == nil && test.Past == nil {
		return
	}
	detail := testDetail{Test: index, Past: test.Past}
	if withCommand {
		detail.Rerun = selector.Command(test)
	}
	if meta := test.Meta; meta != nil {
		detail.Description, detail.Annotations, detail.Parameters, detail.Links = meta.Description, meta.Annotations, meta.Parameters, meta.Links
	}
	if detailed {
		from := len(d.attempts)
		for i := range test.Attempts {
			d.attempts = append(d.attempts, d.attempt(&test.Attempts[i]))
		}
		detail.Attempts = d.attempts[from:]
	}
	d.size += 100 + len(detail.Rerun) + len(detail.Description)
	d.batch = append(d.batch, detail)
}

func (d *detailer) attempt(a *result.Attempt) (detail attemptDetail) {
	if f := a.Failure; f != nil {
		detail = attemptDetail{Source: a.Source.Path, Type: f.Type, Message: f.Message, Trace: f.Trace.View(&d.logs), Snippet: f.Snippet, Location: location(f)}
	}
	if more := a.Detail; more != nil {
		detail.Reason, detail.Stdout, detail.Stderr = more.Reason, more.Stdout.View(&d.logs), more.Stderr.View(&d.logs)
		detail.Steps = d.appendSteps(nil, more.Steps, 0)
		for _, attachment := range more.Attachments {
			described := d.files.describe(attachment, a.Status == result.Failed)
			detail.Attachments = append(detail.Attachments, described)
			d.size += 150 + len(described.Text)
		}
	}
	d.size += len(detail.Message) + len(detail.Trace) + len(detail.Snippet) + len(detail.Reason) + len(detail.Stdout) + len(detail.Stderr)
	return detail
}

func (d *detailer) appendSteps(list []stepDetail, steps []result.Step, depth int) []stepDetail {
	for _, step := range steps {
		d.size += 50 + len(step.Title) + len(step.Error)
		list = append(list, stepDetail{depth, step.Title, step.Duration.Milliseconds(), step.Failed, step.Error})
		list = d.appendSteps(list, step.Steps, depth+1)
	}
	return list
}

func location(f *result.Failure) string {
	if f.File != "" && f.Line > 0 {
		return f.File + ":" + strconv.Itoa(f.Line)
	}
	return f.File
}
