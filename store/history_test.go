package store_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/analytics"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

const testsPerShard = 2

// shardsOf builds some shards of a run. Runs are ten days apart, so they span months.
func shardsOf(number int, shards ...int) *result.Run {
	began := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).AddDate(0, 0, 10*number)
	run := &result.Run{Info: result.RunInfo{ID: fmt.Sprint(number), Time: began.Add(time.Duration(slices.Min(shards)) * time.Minute)}, Verdict: result.VerdictPass}
	for _, shard := range shards {
		source := &result.Source{Shard: fmt.Sprint(shard), Digest: result.Hash(100*number + shard)}
		for test := range testsPerShard {
			run.Tests = append(run.Tests, &result.Test{Key: result.Hash(1 + 10*shard + test), Outcome: result.Passed, Attempts: []result.Attempt{
				{Start: result.At(began), Status: result.Passed, Source: source, Unanchored: number%2 == 1},
			}})
		}
	}
	return run
}

type workshop struct {
	*testing.T
	engine *analytics.Engine
}

func newWorkshop(t *testing.T) workshop {
	engine := analytics.Open()
	t.Cleanup(func() { _ = engine.Close() })
	return workshop{t, engine}
}

func (w workshop) must(_ any, err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workshop) open(dir string) *store.History {
	history, err := store.Open(w.Context(), dir, store.Cache{})
	w.must(nil, err)
	return history
}

func (w workshop) add(dir string, run *result.Run) {
	w.must(w.open(dir).Add(w.Context(), w.engine, run))
}

func (w workshop) compact(dir string) {
	w.must(w.open(dir).Compact(w.Context(), w.engine, []string{store.DefaultPipeline}))
}

func (w workshop) window(dir string, runs int) *analytics.Data {
	selection, err := w.open(dir).Select(w.Context(), store.Window{Pipelines: []string{store.DefaultPipeline}, Runs: runs})
	w.must(nil, err)
	data := w.engine.Data(selection)
	w.Cleanup(func() { _ = data.Close() })
	return data
}

// executions lists "run/test" for each row.
func (w workshop) executions(data *analytics.Data) ([]string, error) {
	return analytics.Select(w.Context(), data, "SELECT run_id || '/' || test_id FROM attempts ORDER BY 1", func(s *string) []any { return []any{s} })
}

// copyInto is what a user's cp does, and also what a compaction that is killed before its deletes leaves.
func (w workshop) copyInto(target, source string) {
	w.must(nil, fs.WalkDir(os.DirFS(source), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return os.MkdirAll(filepath.Join(target, path), 0o777)
		}
		content, err := os.ReadFile(filepath.Join(source, path))
		w.must(nil, err)
		return os.WriteFile(filepath.Join(target, path), content, 0o666)
	}))
}

func TestAnyRunsOfACompactedFileReadAlone(t *testing.T) {
	w, dir := newWorkshop(t), t.TempDir()
	for number, microseconds := range []time.Duration{0, 1, 1, 2, 5, 5} { // some runs begin together
		run := shardsOf(number, 1)
		run.Info.Time = time.Date(2026, 1, 9, 0, 0, 0, 0, time.UTC).Add(microseconds * time.Microsecond)
		w.add(dir, run)
	}
	w.compact(dir)
	all := w.window(dir, 0)
	for subset := range 1 << len(all.Runs()) {
		var runs []store.Run
		var want []string
		for i, run := range all.Runs() {
			if subset>>i&1 == 1 {
				runs, want = append(runs, run), append(want, run.Info.ID+"/11", run.Info.ID+"/12")
			}
		}
		if got, err := w.executions(all.Only(runs)); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v, want %v", got, err, want)
		}
	}
}

func TestEachExecutionCountsOnce(t *testing.T) {
	w := newWorkshop(t)
	rapid.Check(t, func(r *rapid.T) {
		dirs := []string{t.TempDir(), t.TempDir()}
		models := []map[string]bool{{}, {}}
		for range rapid.IntRange(1, 7).Draw(r, "steps") {
			side := rapid.IntRange(0, 1).Draw(r, "side")
			switch rapid.IntRange(0, 5).Draw(r, "step") {
			case 0:
				w.compact(dirs[side])
			case 1:
				w.copyInto(dirs[side], dirs[1-side])
				maps.Copy(models[side], models[1-side])
			default:
				run := shardsOf(rapid.IntRange(2, 4).Draw(r, "run"), rapid.SliceOfNDistinct(rapid.IntRange(1, 3), 1, 3, rapid.ID).Draw(r, "shards")...)
				w.add(dirs[side], run)
				for _, test := range run.Tests {
					models[side][fmt.Sprint(run.Info.ID, "/", int64(test.Key))] = true
				}
			}
		}
		w.copyInto(dirs[0], dirs[1])
		maps.Copy(models[0], models[1])
		want := slices.Sorted(maps.Keys(models[0]))
		size := rapid.IntRange(1, 3).Draw(r, "window")
		for runs, i := 0, len(want)-1; i >= 0; i-- {
			if i == len(want)-1 || want[i][0] != want[i+1][0] {
				if runs++; runs > size {
					want = want[i+1:]
					break
				}
			}
		}
		if got, err := w.executions(w.window(dirs[0], size)); err != nil || !slices.Equal(got, want) {
			r.Fatalf("got %v, %v; want %v", got, err, want)
		}
	})
}

func TestAReaderFollowsFilesThatMove(t *testing.T) {
	w, dir := newWorkshop(t), t.TempDir()
	w.add(dir, shardsOf(1, 1))
	w.add(dir, shardsOf(2, 1))
	data := w.window(dir, 0)
	before, err := w.executions(data)
	w.must(nil, err)
	w.add(dir, shardsOf(0, 1))
	w.compact(dir)
	if after, err := w.executions(data); err != nil || len(after) != 2*testsPerShard || !slices.Equal(after, before) {
		t.Fatalf("got %v, %v; want %v", after, err, before)
	}
}

func (w workshop) files(dir, table, month string) []string {
	paths, err := filepath.Glob(filepath.Join(dir, "v1", table, "*", "month="+month, "*"))
	w.must(nil, err)
	return paths
}

func TestAWindowOpensNoOlderFile(t *testing.T) {
	w, dir := newWorkshop(t), t.TempDir()
	for run := range 12 {
		w.add(dir, shardsOf(run, 1))
	}
	for _, path := range slices.Concat(w.files(dir, "*", "2026-0[12]"), w.files(dir, "runs", "2026-03")[:1]) {
		w.must(nil, os.WriteFile(path, []byte("damaged"), 0o666))
	}
	if got, err := w.executions(w.window(dir, 5)); err != nil || len(got) != 5*testsPerShard {
		t.Fatal(got, err)
	}
	if _, err := w.open(dir).Select(t.Context(), store.Window{Pipelines: []string{store.DefaultPipeline}, Runs: 6}); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Fatalf("a damaged file gave %v", err)
	}
}

func TestAMissingFileIsNoShorterHistory(t *testing.T) {
	w, dir := newWorkshop(t), t.TempDir()
	w.add(dir, shardsOf(1, 1))
	w.add(dir, shardsOf(2, 1))
	w.must(nil, os.Remove(w.files(dir, "attempts", "*")[0]))
	if got, err := w.executions(w.window(dir, 0)); err == nil || !strings.Contains(err.Error(), "is missing") {
		t.Fatal(got, err)
	}
	if _, err := w.open(dir).Compact(t.Context(), w.engine, []string{store.DefaultPipeline}); err == nil || len(w.files(dir, "runs", "*")) != 2 {
		t.Fatalf("the compaction went ahead: %v", err)
	}
}

func TestPruneRemovesOnlyOldLeftovers(t *testing.T) {
	w, dir := newWorkshop(t), t.TempDir()
	w.add(dir, shardsOf(1, 1))
	w.add(dir, shardsOf(2, 1))
	w.must(nil, os.Remove(w.files(dir, "runs", "*")[0])) // as if its writer were still at work
	const old = "v1/attempts/pipeline=default/month=2026-01/20260101T000000Z-compacted-1_x.parquet"
	for _, name := range []string{old, "tmp/1_x", "tmp/my_notes.txt", "tmp/a_b"} {
		w.must(nil, os.WriteFile(filepath.Join(dir, strings.ReplaceAll(name, "1_x", "1_abcdefghijklmnop")), nil, 0o666))
	}
	plan, err := w.open(dir).PlanPrune(t.Context(), []string{store.DefaultPipeline}, store.Retention{Newest: 5})
	w.must(nil, err)
	w.must(nil, w.open(dir).Prune(t.Context(), w.engine, plan))
	if left, _ := os.ReadDir(filepath.Join(dir, "tmp")); len(plan.Leftovers) != 2 || len(left) != 2 || len(w.files(dir, "attempts", "*")) != 2 {
		t.Fatalf("deleted %v", plan.Leftovers)
	}
}

// FuzzRunsFile requires damage to give an error or runs, and never a crash.
func FuzzRunsFile(f *testing.F) {
	const name = "v1/runs/pipeline=default/month=2026-01/20260101T000000Z-compacted-x.parquet"
	seeds, err := filepath.Glob("../fixtures/history-v1/v1/runs/*/*/*")
	if err != nil || len(seeds) == 0 {
		f.Fatal("the stored history is missing", err)
	}
	content, err := os.ReadFile(seeds[0])
	if err != nil {
		f.Fatal(err)
	}
	for cut := 0; cut < len(content); cut += 97 {
		f.Add(slices.Concat(content[:cut], []byte{0xff}, content[cut+1:]))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		w, dir := workshop{T: t}, t.TempDir()
		w.must(nil, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		w.must(nil, os.WriteFile(filepath.Join(dir, name), content, 0o666))
		if _, err := w.open(dir).Select(t.Context(), store.Window{Pipelines: []string{store.DefaultPipeline}}); err != nil && !strings.Contains(err.Error(), dir) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
