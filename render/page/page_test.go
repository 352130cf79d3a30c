package page

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/result"
)

// memory is a Folder. It keeps nothing if it is nil.
type memory map[string]*bytes.Buffer

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func (m memory) Create(name string) (io.WriteCloser, error) {
	if m == nil {
		return unclosed{io.Discard}, nil
	}
	m[name] = &bytes.Buffer{}
	return unclosed{m[name]}, nil
}

func someTiming() (*result.Timing, error) { return &result.Timing{Wall: 1}, nil }

// generate makes a run in files of 20 tests, of which a quarter print. Each failure has its own
// signature, and a message of the given size.
func generate(tests, machines, failEvery, messageSize int) *result.Run {
	run := &result.Run{Verdict: result.VerdictFail, Start: 1}
	sources, clocks := make([]result.Source, machines), make([]result.Instant, machines)
	output := &result.Detail{Stdout: result.LogOf(strings.Repeat("2026-01-05 INFO handled a \"request\" without trouble\n", 15))}
	for i := range tests {
		machine := i / 20 % machines
		sources[machine].Shard = fmt.Sprint("shard-", machine+1)
		a := result.Attempt{Start: clocks[machine] + 1, Duration: time.Duration(1+i%97) * time.Millisecond, Source: &sources[machine], Status: result.Passed}
		clocks[machine] = a.End()
		if i%4 == 0 {
			a.Detail = output
		}
		if i%failEvery == 0 {
			message := strings.Repeat("<", messageSize)
			a.Status, a.Failure = result.Failed, &result.Failure{Message: message, Trace: result.LogOf(message), Signature: result.Hash(i)}
		}
		run.Tests = append(run.Tests, &result.Test{
			Identity: result.Identity{File: fmt.Sprintf("tests/file_%d.py", i/20), Name: fmt.Sprintf("test_handles_the_case_%d", i)},
			Attempts: []result.Attempt{a}, Outcome: a.Status, Key: result.Hash(i), Runner: result.Pytest,
		})
		run.Counts.Add(a.Status)
	}
	return run
}

func TestIndexStaysSmall(t *testing.T) {
	for name, run := range map[string]*result.Run{
		"many tests":    generate(100_000, 32, 200, 100),
		"many machines": generate(20_000, 1000, 3, 10),
		"all fail":      generate(20_000, 8, 1, 100),
		"long messages": generate(2000, 8, 2, 10_000),
	} {
		out := memory{}
		if err := Write(out, run, someTiming, Options{}); err != nil {
			t.Fatal(err)
		}
		if size := out["index.html"].Len(); size >= 5_000_000 {
			t.Errorf("%s: index.html has %d bytes", name, size)
		}
	}
}

func TestSingleFileEmbedsAttachmentsUpToItsLimit(t *testing.T) {
	run := generate(30_000, 2, 100, 10)
	attach := func(content string, size int64) result.Attachment {
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
		return result.Attachment{Name: content, Stored: "attachments/" + content, Size: size, Open: open}
	}
	run.Tests[0].Attempts[0].Detail = &result.Detail{Attachments: []result.Attachment{attach("large", MostEmbedded+1), attach("small", 5), attach("small", 5)}}
	out := memory{}
	if err := Write(out, run, someTiming, Options{SingleFile: true}); err != nil {
		t.Fatal(err)
	}
	index := out["index.html"].String()
	if small, large := strings.Count(index, `"c21hbGw="`), strings.Count(index, `"bGFyZ2U="`); len(out) != 1 || small != 1 || large != 0 {
		t.Errorf("%d files, with the small attachment %d times and the large one %d times", len(out), small, large)
	}
}

type fullDisk struct{ name string }

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func (f fullDisk) Create(name string) (io.WriteCloser, error) {
	if name == f.name {
		return unclosed{f}, nil
	}
	return unclosed{io.Discard}, nil
}

func TestNoFailedWriteIsLost(t *testing.T) {
	run, out := generate(testsPerPart+1, 2, 10_000, 10), memory{}
	if err := Write(out, run, someTiming, Options{}); err != nil {
		t.Fatal(err)
	}
	for name := range out {
		if err := Write(fullDisk{name}, run, someTiming, Options{}); !errors.Is(err, errFull) {
			t.Errorf("%s could not be written, yet Write returned %v", name, err)
		}
	}
}

func TestChartsAccountForEveryAttempt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run := generate(rapid.IntRange(1, 2*mostBars).Draw(t, "tests"), rapid.IntRange(1, 40).Draw(t, "machines"), rapid.IntRange(1, 500).Draw(t, "fail every"), 1)
		s := newSurvey(run.Tests)
		timeline, busy := s.timeline(), 0.0
		for a := range s.attempts() {
			busy += a.Duration.Seconds()
			band := timeline.Bands[slices.Index(s.machines, s.lanes[a.lane].machine)]
			middle, drawn := s.since(a.Start)+a.Duration.Seconds()/2, false
			for _, bar := range band.Rows[0] {
				drawn = drawn || bar.Start <= middle && middle <= bar.End && (a.Status != result.Failed || bar.Mark == "failed")
			}
			if !drawn {
				t.Fatalf("%s is not on the timeline", a.test.Name)
			}
		}
		values := s.utilization().Series[0].Values
		for _, percent := range values {
			busy -= percent / 100 * float64(len(s.lanes)) * s.span() / float64(len(values))
		}
		if busy > 1e-6 || busy < -1e-6 {
			t.Fatalf("the utilization chart is off by %v s", busy)
		}
	})
}

func BenchmarkWrite(b *testing.B) {
	for _, tests := range []int{100, 100_000} {
		run := generate(tests, 1+tests/3200, 70, 200)
		b.Run(fmt.Sprint(tests), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := Write(memory(nil), run, someTiming, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
