// Package terminal prints a run's verdict for someone watching a console or a CI log.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/summary"
	"github.com/repmerge/repmerge/result"
)

const (
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	dim    = "2"

	mostListed = 10
	longest    = 160
)

type printer struct {
	strings.Builder
	colour bool
}

func (p *printer) paint(style, s string) string {
	if !p.colour {
		return s
	}
	return "\x1b[" + style + "m" + s + "\x1b[0m"
}

// Write ends with the verdict and the report, where the eye lands. No line starts with a test's text.
func Write(w io.Writer, s *summary.Summary, report string, colour bool) error {
	p := &printer{colour: colour}
	p.tests("flaky", yellow, s.Flaky, s.Counts.Flaky, 3)
	p.tests("quarantined", yellow, s.Quarantined, s.Counts.Quarantined, 3)
	p.tests("no result", yellow, s.Incomplete, s.Counts.Incomplete, 3)
	p.tests("failed", red, s.Failed, s.Counts.Failed, mostListed)
	for _, note := range s.Notes[:min(len(s.Notes), mostListed)] {
		fmt.Fprintf(p, "%s %s\n", p.paint(yellow, "note:"), text.Line(note))
	}
	for i, problem := range s.Problems {
		if i == mostListed {
			p.more(len(s.Problems)-i, "problems")
			break
		}
		fmt.Fprintf(p, "%s %s\n", p.paint(red, "problem:"), text.Line(problem.Message))
		if next := i + 1; problem.Remedy != "" && (next == min(len(s.Problems), mostListed) || s.Problems[next].Remedy != problem.Remedy) {
			fmt.Fprintf(p, "  %s\n", p.paint(dim, "└ "+text.Line(problem.Remedy)))
		}
	}
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	style := map[result.Verdict]string{result.VerdictPass: green, result.VerdictFail: red, result.VerdictIncomplete: yellow}[s.Verdict]
	fmt.Fprintf(p, "%s  %s; %s\n", p.paint(style, strings.ToUpper(string(s.Verdict))), s.Tally(), s.Pace())
	fmt.Fprintf(p, "Report: %s\n", text.Line(report))
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *printer) tests(label, style string, tests []summary.Test, total, most int) {
	shown := tests[:min(len(tests), most)]
	for i := range shown {
		test := &shown[i]
		fmt.Fprintf(p, "%s %s", p.paint(style, label+":"), text.Shorten(text.Line(test.Title()), longest))
		if test.Standing != "" && label == "failed" {
			p.WriteString(" (" + strings.ReplaceAll(string(test.Standing), "-", " ") + ")")
		}
		p.WriteString("\n")
		if label == "failed" && test.Message != "" {
			fmt.Fprintf(p, "  %s\n", p.paint(dim, "└ "+text.Shorten(text.Line(test.Headline()), longest)))
		}
		if label == "failed" && test.Quarantine != "" {
			fmt.Fprintf(p, "  %s\n", p.paint(dim, "└ "+text.Line(test.Quarantine)))
		}
		if test.NewSignature {
			fmt.Fprintf(p, "  %s\n", p.paint(dim, "└ its entry has not seen this error: "+text.Shorten(text.Line(test.Headline()), longest)))
		}
	}
	p.more(total-len(shown), label)
}

func (p *printer) more(count int, label string) {
	if count > 0 {
		fmt.Fprintf(p, "%s\n", p.paint(dim, fmt.Sprintf("%s: and %s more", label, text.Number(count))))
	}
}
