package ingest

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

const (
	goTestSample = `{"Time":"2026-03-02T09:00:00Z","Action":"start","Package":"shop"}
{"Time":"2026-03-02T09:00:01Z","Action":"run","Package":"shop","Test":"TestAdds"}
{"Time":"2026-03-02T09:00:01Z","Action":"output","Package":"shop","Test":"TestAdds","Output":"    a_test.go:3: hello\n"}
{"Time":"2026-03-02T09:00:02Z","Action":"pass","Package":"shop","Test":"TestAdds","Elapsed":1}
{"Time":"2026-03-02T09:00:02Z","Action":"pass","Package":"shop","Elapsed":2}`
	ctrfSample = `{"reportFormat":"CTRF","results":{"tool":{"name":"playwright"},"summary":{"tests":1},"tests":[{"name":"adds","status":"passed",
"duration":3,"start":1772442000,"suite":"eu > a.spec.ts","stdout":["x"],"retryAttempts":[{"status":"failed","message":"no"}]}]}}`
	allureName = "0f8fad5b-d9cb-469f-a165-70867728950e"
)

// jsonSamples gives a whole file of each kind, by name.
func jsonSamples(t testing.TB) map[string][]byte {
	first := func(pattern string) []byte {
		names, _ := filepath.Glob(filepath.Join("../fixtures/runs", pattern))
		content, err := os.ReadFile(slices.Min(append(names, "~ no file matches "+pattern)))
		if err != nil {
			t.Fatal(err)
		}
		return bytes.TrimSpace(content)
	}
	blob := func(pattern string) []byte {
		content := first(pattern)
		archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			t.Fatal(err)
		}
		events, _ := archive.Open("report.jsonl")
		content, _ = io.ReadAll(events)
		return bytes.TrimSpace(content)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, first("pw-1.50-json/in/results.json")); err != nil {
		t.Fatal(err)
	}
	return map[string][]byte{
		"old.jsonl": blob("pw-1.41-blob/in/*.zip"), "report.jsonl": blob("pw-max-failures-blob/in/*.zip"), "results.json": compact.Bytes(),
		"go.json": []byte(goTestSample), "ctrf.json": []byte(ctrfSample),
		allureName + "-result.json":    first("pw-repeat-each-allure/in/*/*-result.json"),
		allureName + "-container.json": first("pytest-rerun-all-formats/in/*/*/*-container.json"),
		allureName + "-globals.json":   []byte(`{"errors":[{"message":"no database","trace":"at seed","timestamp":1772442000000}]}`),
		"categories.json":              []byte(`[{"name":"Time-outs","messageRegex":".*timeout.*","matchedStatuses":["broken"]}]`),
	}
}

// readStream is what ingest does with one file.
func readStream(t testing.TB, name string, content io.Reader) (*result.Report, error) {
	spool := &source.Spool{}
	t.Cleanup(spool.Close)
	in := newReader(spool).begin(source.OnDisk(name, &source.Roots{}), content)
	report, format := &result.Report{Path: name}, claimant(in)
	switch {
	case format == nil:
		return report, unclaimedDamage(in)
	case format.Read != nil:
		return report, errors.Join(format.Read(in, report), spool.Flush())
	}
	part, err := format.ReadPart(in)
	format.Assemble([]any{part}, report)
	return report, err
}

func TestAJSONReportCutAnywhereIsDamaged(t *testing.T) {
	samples := jsonSamples(t)
	delete(samples, "categories.json") // which matters only beside results
	for name, whole := range samples {
		if _, err := readStream(t, name, bytes.NewReader(whole)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for size := 0; size < len(whole); size += 1 + size/200 {
			if _, err := readStream(t, name, bytes.NewReader(whole[:size])); err == nil || errors.Is(err, source.ErrUnrelated) {
				t.Fatalf("%s cut at %d gives %v", name, size, err)
			}
		}
	}
}

func FuzzJSONFormats(f *testing.F) {
	for name, content := range jsonSamples(f) {
		f.Add(name, content)
	}
	f.Fuzz(func(t *testing.T, name string, content []byte) {
		report, _ := readStream(t, name, iotest.HalfReader(bytes.NewReader(content)))
		for _, test := range report.Tests {
			has := func(status result.Status) bool {
				return slices.ContainsFunc(test.Attempts, func(attempt result.Attempt) bool { return attempt.Status == status })
			}
			if test.Outcome == result.Passed && (has(result.Failed) || !has(result.Passed)) || test.Outcome == result.Skipped && has(result.Failed) {
				t.Fatalf("%+v has the wrong outcome", test)
			}
			if !utf8.ValidString(test.Title()) || slices.ContainsFunc(test.Attempts, func(attempt result.Attempt) bool { return attempt.Duration < 0 }) {
				t.Fatalf("%+v has a bad name or duration", test)
			}
		}
	})
}

type endlessLetter byte

func (l endlessLetter) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(l)
	}
	return len(p), nil
}

func TestMemoryDoesNotGrowWithOneString(t *testing.T) {
	const size, most = 128 << 20, 48 << 20
	const spec = `{"config":{"rootDir":"/a"},"suites":[{"title":"a.ts","specs":[{"title":"t","tests":[{"results":[{"status":"passed",`
	const blob = `{"method":"onBlobReportMetadata","params":{"version":2}}
{"method":"onProject","params":{"project":{"suites":[{"title":"a.ts","entries":[{"testId":"t","title":"t"}]}]}}}
{"method":"onTestBegin","params":{"testId":"t","result":{"id":"r"}}}
{"method":"onStdIO","params":{"resultId":"r","type":"stdout","data":"…","isBase64":true}}
{"method":"onTestEnd","params":{"result":{"id":"r","status":"passed"}}}
{"method":"onEnd","params":{"result":{"status":"passed"}}}`
	for name, template := range map[string]string{
		"log.json":                  spec + `"stdout":[{"text":"…"}]}]}]}]}]}`,
		"attachment.json":           spec + `"attachments":[{"name":"video","body":"…"}]}]}]}]}]}`,
		"report.jsonl":              blob,
		"go.json":                   strings.Replace(goTestSample, "hello", "…", 1),
		"ctrf.json":                 strings.Replace(ctrfSample, `["x"]`, `["…"]`, 1),
		allureName + "-result.json": `{"name":"t","status":"passed","description":"…"}`,
	} {
		start, end, _ := strings.Cut(template, "…")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		report, err := readStream(t, name, io.MultiReader(strings.NewReader(start), io.LimitReader(endlessLetter('Q'), size), strings.NewReader(end)))
		runtime.ReadMemStats(&after)
		if err != nil || len(report.Tests) != 1 || report.Tests[0].Decisive().Status == result.Incomplete {
			t.Fatalf("%s gives %+v and %v", name, report, err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > most {
			t.Errorf("%s took %d MB", name, allocated>>20)
		}
		if name == "attachment.json" {
			content, _ := report.Tests[0].Attempts[0].Detail.Attachments[0].Open()
			if kept, err := io.Copy(io.Discard, content); kept != size/4*3 {
				t.Errorf("the attachment has %d bytes: %v", kept, err)
			}
		}
	}
}
