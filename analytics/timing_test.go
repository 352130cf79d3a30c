package analytics

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

func storedRun(t *testing.T, tests ...*result.Test) (*Engine, string, *result.Run) {
	run, path := &result.Run{Tests: tests}, filepath.Join(t.TempDir(), "run.parquet")
	var content bytes.Buffer
	if err := store.WriteRun(&content, run); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	engine := Open()
	t.Cleanup(func() { _ = engine.Close() })
	return engine, path, run
}

func TestTiming(t *testing.T) {
	at := func(shard, worker string, start, length time.Duration, status result.Status) result.Attempt {
		return result.Attempt{Source: &result.Source{Shard: shard}, Host: "host", Worker: worker, Status: status,
			Start: result.Instant(1e15).Add(start * time.Second), Duration: length * time.Second}
	}
	subtest := at("shard-2", "0", 0, 3, result.Passed)
	subtest.Nested = true
	engine, path, run := storedRun(t,
		&result.Test{Key: 1, Identity: result.Identity{File: "a", Name: "retried"},
			Attempts: []result.Attempt{at("shard-2", "0", 0, 4, result.Failed), at("shard-2", "0", 4, 2, result.Passed)}},
		&result.Test{Key: 2, Identity: result.Identity{File: "a", Name: "sub"}, Attempts: []result.Attempt{subtest}},
		&result.Test{Key: 4, Attempts: []result.Attempt{at("shard-10", "none", 99, 0, result.Skipped)}},
		&result.Test{Key: 3, Identity: result.Identity{File: "b", Name: "late"}, Attempts: []result.Attempt{at("shard-10", "1", 2, 8, result.Passed)}})
	got, err := engine.Timing(t.Context(), run, func() (string, error) { return path, nil })
	want := &result.Timing{
		Wall: 10, MachineTime: 10, TestTime: 14,
		Machines: []result.Usage{{Name: "host", Workers: 2, Attempts: 5, Failures: 1, End: 10, Busy: 7, Retrying: 1, Idle: 3}},
		Shards: []result.Usage{
			{Name: "shard-2", Workers: 1, Attempts: 3, Failures: 1, End: 6, Busy: 6, Retrying: 2, Idle: 4},
			{Name: "shard-10", Workers: 1, Attempts: 2, Start: 2, End: 10, Busy: 8, Idle: 2},
		},
		SlowestTests: []result.Slow{{Name: "b › late", Seconds: 8}, {Name: "a › retried", Seconds: 6}, {Name: "a › sub", Seconds: 3}},
		SlowestFiles: []result.Slow{{Name: "b", Seconds: 8}, {Name: "a", Seconds: 6}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
	}
}

// A run's timing must not depend on which side of fewestForEngine it falls.
func TestGroupingChangesNoTiming(t *testing.T) {
	engine, path, _ := storedRun(t)
	db, err := engine.database()
	if err != nil {
		t.Fatal(err)
	}
	name := rapid.SampledFrom([]string{"", "a", "b", "shard-10", "é", "\xff", "\xfe"})
	attempt := rapid.Custom(func(t *rapid.T) result.Attempt {
		a := result.Attempt{Source: &result.Source{Shard: name.Draw(t, "shard")}, Host: name.Draw(t, "host"), Worker: name.Draw(t, "worker"),
			Start:  result.Instant(rapid.Int64Range(1e15, 1e15+1e7).Draw(t, "start")),
			Status: result.Status(rapid.IntRange(0, 3).Draw(t, "status")), Nested: rapid.Bool().Draw(t, "nested"), Untimed: rapid.Bool().Draw(t, "untimed")}
		if !a.Untimed {
			a.Duration = rapid.SampledFrom([]time.Duration{0, 999, 1500, time.Second, time.Hour}).Draw(t, "duration")
		}
		return a
	})
	rapid.Check(t, func(t *rapid.T) {
		run := &result.Run{}
		for range rapid.IntRange(0, 4*slowestCount).Draw(t, "tests") {
			key := rapid.IntRange(-30, 30).Draw(t, "key")
			run.Tests = append(run.Tests, &result.Test{Key: result.Hash(key), Attempts: rapid.SliceOfN(attempt, 1, 3).Draw(t, "attempts"),
				Identity: result.Identity{File: name.Draw(t, "file") + strconv.Itoa(key%9), Name: strconv.Itoa(key)}})
		}
		var content bytes.Buffer
		if err := store.WriteRun(&content, run); err != nil {
			t.Fatal(err)
		}
		file := filepath.Join(filepath.Dir(path), rand.Text()) // DuckDB caches a file by its name
		if err := os.WriteFile(file, content.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
		grouped, err := groupSpending(t.Context(), db, file)
		if got, want := grouped.timing(run), listSpending(run).timing(run); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("grouped %+v, %v\nlisted %+v", got, err, want)
		}
	})
}

func TestStepsAreStored(t *testing.T) {
	steps := []result.Step{
		{Title: "poll", Steps: []result.Step{{Title: "first\ntry", Failed: true}}},
		{Title: "pay", Failed: true, Steps: []result.Step{{Title: "fill"}, {Title: "click", Failed: true, Duration: time.Second}}},
	}
	attempt := func(status result.Status, steps []result.Step) result.Attempt {
		return result.Attempt{Source: &result.Source{}, Status: status, Detail: &result.Detail{Steps: steps}}
	}
	engine, path, _ := storedRun(t, &result.Test{Identity: result.Identity{Name: "not \xff text"},
		Attempts: []result.Attempt{attempt(result.Failed, steps), attempt(result.Passed, steps[:1])}})
	selection, err := store.OpenRun(path)
	if err != nil {
		t.Fatal(err)
	}
	data := engine.Data(selection)
	defer data.Close()
	got, err := data.Query(t.Context(), "SELECT name, step, step_us, recovered_steps FROM attempts ORDER BY attempt")
	want := [][]any{{"not \uFFFD text", "click", int64(1e6), nil}, {"not \uFFFD text", nil, nil, "first try"}}
	if err != nil || !reflect.DeepEqual(got.Rows, want) {
		t.Fatalf("got %v, %v", got.Rows, err)
	}
}
