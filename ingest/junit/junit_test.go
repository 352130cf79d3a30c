package junit

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

func readInput(t testing.TB, in *source.Input) (*result.Report, error) {
	in.File, in.Spool = source.OnDisk("junit.xml", &source.Roots{}), &source.Spool{}
	t.Cleanup(in.Spool.Close)
	report := &result.Report{}
	return report, read(in, report)
}

func readText(t testing.TB, document string) *result.Report {
	t.Helper()
	head := []byte(document[:min(len(document), source.HeadSize)])
	report, err := readInput(t, &source.Input{Reader: strings.NewReader(document), Head: head})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestTimes(t *testing.T) {
	const unknown = -1
	for _, c := range []struct {
		time, neighbour string
		want            float64
	}{
		{"1.5", "", 1.5}, {"0,160", "2.5", 0.16}, {"1,024.12", "", 1024.12}, {"1.024,12", "", 1024.12}, {"2.5e-3", "", 0.0025},
		{"1,234", "0,5", 1.234}, {"1,234", "0.5", 1234}, {"1,234,567", "", 1234567}, {" 3 ", "", 3},
		{"", "", unknown}, {"-1", "", unknown}, {"NaN", "", unknown}, {"1e300", "", unknown},
	} {
		attempt := readText(t, `<testsuite><testcase name="a" time="`+c.time+`"/><testcase name="b" time="`+c.neighbour+`"/></testsuite>`).Tests[0].Attempts[0]
		if attempt.Untimed != (c.want == unknown) || !attempt.Untimed && attempt.Duration.Seconds() != c.want {
			t.Errorf("%q beside %q gives %v, want %v", c.time, c.neighbour, attempt.Duration, c.want)
		}
	}
}

func TestStartsAreEstimatedFromTheSuite(t *testing.T) {
	nine := result.At(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC))
	for header, want := range map[string][2]result.Instant{
		`timestamp="2026-03-02T10:00:00+01:00" time="4"`: {nine, nine.Add(2 * time.Second)},
		`timestamp="2026-03-02T09:00:00" time="2"`:       {nine, nine}, // so they ran side by side
		`timestamp="2026-03-02T09:00:04 UTC" time="4"`:   {nine, nine.Add(2 * time.Second)},
		`timestamp="1970-01-01T00:00:00"`:                {},
		`timestamp="0001-01-01T00:00:00Z"`:               {},
	} {
		tests := readText(t, `<testsuite `+header+`><testcase name="a" time="2"/><testcase name="b" time="2"/></testsuite>`).Tests
		if got := [2]result.Instant{tests[0].Attempts[0].Start, tests[1].Attempts[0].Start}; got != want {
			t.Errorf("%s gives %v, want %v", header, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for document, want := range map[string]string{
		"<?xml version='1.0' encoding='ISO-8859-15'?><testsuite><testcase name='caf\xe9 \xa4'/></testsuite>":           "café €",
		"\n <?xml version='1.0' encoding='UTF-16'?><testsuite><testcase name='café'/></testsuite>":                     "café",
		"<!DOCTYPE a [<!ELEMENT a ANY>]><x:testsuite><x:testcase name='a>b &#x1F600;&#0;&#xD800;\xff'/></x:testsuite>": "a>b 😀���",
	} {
		if got := readText(t, document).Tests[0].Name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHugeTextsKeepTheirEnds(t *testing.T) {
	middle := strings.Repeat("<testcase/> &amp; é ", 1<<19)
	escaped := strings.ReplaceAll(middle, "<", "&lt;")
	report := readText(t, `<testsuite><testcase name="a"><failure message="first `+escaped+` last">first `+escaped+` last</failure>`+
		`<system-out><![CDATA[first `+middle+`]]><![CDATA[ last]]></system-out></testcase><testcase name="b"/></testsuite>`)
	attempt := report.Tests[0].Attempts[0]
	for _, text := range []string{attempt.Failure.Message, attempt.Failure.Trace.String(), attempt.Detail.Stdout.String()} {
		if !strings.HasPrefix(text, "first <testcase/> &") || !strings.HasSuffix(text, " last") || !strings.Contains(text, "repmerge cut") || len(text) > source.LogLimit+100 {
			t.Errorf("got %d bytes: %.40q", len(text), text)
		}
	}
	if len(report.Tests) != 2 {
		t.Errorf("got %d tests", len(report.Tests))
	}
}

// FuzzRead requires that a document reads the same whole as streamed, and that no failure passes.
func FuzzRead(f *testing.F) {
	samples, _ := filepath.Glob("../../fixtures/*/*/*/in/*.xml")
	more, _ := filepath.Glob("../../fixtures/runs/*/in/*.xml")
	for _, sample := range append(samples, more...) {
		content, err := os.ReadFile(sample)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content, uint16(len(content)/2))
	}
	f.Fuzz(func(t *testing.T, document []byte, split uint16) {
		document = document[:min(len(document), source.HeadSize)]
		whole, wholeErr := readInput(t, &source.Input{Reader: bytes.NewReader(document), Head: document, Whole: true})
		padding := bytes.Repeat([]byte{' '}, 256<<10-int(split)%(len(document)+1)) // the scanner's buffer then ends inside the document
		stream := io.MultiReader(bytes.NewReader(padding), iotest.HalfReader(bytes.NewReader(document)))
		streamed, streamedErr := readInput(t, &source.Input{Reader: stream, Head: document})
		if (wholeErr == nil) != (streamedErr == nil) || len(whole.Tests) != len(streamed.Tests) {
			t.Fatalf("whole: %d tests, %v; streamed: %d tests, %v", len(whole.Tests), wholeErr, len(streamed.Tests), streamedErr)
		}
		for i, test := range whole.Tests {
			if test.Identity != streamed.Tests[i].Identity || test.Outcome != streamed.Tests[i].Outcome {
				t.Fatalf("whole %+v, streamed %+v", test, streamed.Tests[i])
			}
			if test.Outcome == result.Passed && test.Attempts[len(test.Attempts)-1].Status == result.Failed {
				t.Fatalf("%+v passed", test)
			}
		}
	})
}
