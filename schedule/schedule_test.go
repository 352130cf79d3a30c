package schedule

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/result"
)

func timed(by By, seconds map[string]int) *Durations {
	d := &Durations{By: by}
	for name, s := range seconds {
		d.Items = append(d.Items, Estimate{Item: Item{name, time.Duration(s) * time.Second}})
	}
	return d
}

func TestEachItemLandsOnceWhateverTheOrderOrSlashes(t *testing.T) {
	names := rapid.StringMatching(`([abc]/){0,3}[a-e]`)
	rapid.Check(t, func(t *rapid.T) {
		durations := timed(ByFile, rapid.MapOf(names, rapid.IntRange(0, 9)).Draw(t, "durations"))
		items := rapid.SliceOfDistinct(names, rapid.ID).Draw(t, "items")
		machines := rapid.IntRange(1, 6).Draw(t, "machines")
		split := func(items []string) (shards [][]string) {
			inventory := durations.Match(items, 0)
			for _, shard := range NewWorkload(inventory.Items, Overhead{}).Split(machines) {
				shards = append(shards, inventory.Given(shard.Items))
			}
			return shards
		}
		shards := split(items)
		if got := slices.Concat(shards...); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(items))) {
			t.Fatalf("%q became %q", items, shards)
		}
		windows := rapid.Permutation(items).Draw(t, "order")
		for i, item := range windows {
			windows[i] = `.\` + strings.ReplaceAll(item, "/", `\`)
		}
		slices.Reverse(durations.Items)
		for i, shard := range split(windows) {
			for j, item := range shard {
				shard[j] = strings.ReplaceAll(item[2:], `\`, "/")
			}
			if slices.Sort(shard); !slices.Equal(shard, shards[i]) {
				t.Fatalf("shard %d is %q on Windows, and else %q", i+1, shard, shards[i])
			}
		}
	})
}

func TestShardsDifferByAtMostOneItemAndPlansAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var items []Item
		for _, seconds := range rapid.SliceOfN(rapid.IntRange(0, 100), 1, 60).Draw(t, "seconds") {
			items = append(items, Item{Duration: time.Duration(seconds) * time.Second})
		}
		workload := NewWorkload(items, Overhead{Machine: time.Minute})
		plan := workload.Plan(Goal{Target: time.Duration(rapid.IntRange(1, 900).Draw(t, "target")) * time.Second})
		var walls []time.Duration
		for _, shard := range workload.Split(plan.Machines) {
			if walls = append(walls, shard.Duration); len(shard.Items) == 0 {
				t.Fatal("a machine has nothing to do")
			}
		}
		if slices.Max(walls) != plan.Wall || plan.Wall-slices.Min(walls) > plan.Longest.Duration {
			t.Fatalf("planned %v, split %v", plan.Wall, walls)
		}
		if plan.Met() != (plan.Goal.Target >= time.Minute+plan.Longest.Duration) {
			t.Fatalf("met is %t: %s", plan.Met(), plan.Why)
		}
		if plan.Machines > 1 && workload.On(plan.Machines-1).Wall <= max(plan.Goal.Target, plan.Wall) {
			t.Fatalf("fewer than %d machines would do", plan.Machines)
		}
	})
}

func TestMatch(t *testing.T) {
	type seconds = map[string]int
	for name, c := range map[string]struct {
		by          By
		known, want seconds
	}{
		"another root":        {ByFile, seconds{"/ci/7/t/a.js": 9, `C:\w\t\b.js`: 1}, seconds{"t/a.js": 9, "/home/me/t/b.js": 1}},
		"another folder":      {ByFile, seconds{"a.js": 9, "x/a.js": 5, "b.js": 1}, seconds{"e2e/a.js": 9, "e2e/x/a.js": 5, "../b.js": 1}},
		"moved":               {ByFile, seconds{"old/a.js": 9, "b.js": 1, "c.js": 2}, seconds{"new/a.js": 9}},
		"namesake":            {ByFile, seconds{"x/a.js": 9, "b.js": 1, "c.js": 2}, seconds{"x/a.js": 9, "y/a.js": 2}},
		"part of a name":      {ByFile, seconds{"data.js": 9, "b.js": 1, "c.js": 2}, seconds{"a.js": 2}},
		"decomposed accent":   {ByFile, seconds{"é.js": 9, "b.js": 1}, seconds{"e\u0301.js": 9}},
		"new among its kind":  {ByFile, seconds{"ui/a": 7, "ui/b": 8, "ui/c": 9, "d": 1, "e": 1, "f": 1, "g": 1}, seconds{"ui/a": 7, "ui/b": 8, "ui/c": 9, "ui/x/new": 8, "new2": 1}},
		"source of a class":   {ByClass, seconds{"shop.ATest": 9, "shop.BTest": 1}, seconds{"src/test/java/shop/ATest.java": 9, "BTest": 1}},
		"folder of a package": {ByClass, seconds{"example.com/shop/cart": 9, "example.com/shop/tax": 1}, seconds{"./cart": 9}},
		"test":                {ByTest, seconds{"t/a.py::x[1/2]": 9, "t/a.py::x[3/2]": 1}, seconds{"api/t/a.py::x[1/2]": 9, "t/a.py::x[4/2]": 5}},
	} {
		var items []string
		for item := range c.want {
			items = append(items, item)
		}
		inventory, got := timed(c.by, c.known).Match(items, 0), seconds{}
		for _, item := range inventory.Items {
			got[inventory.Given([]Item{item})[0]] = int(item.Duration.Seconds())
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		status      result.Condition
		rate, again float64
		want        []int
	}{
		{result.ConditionFlaky, 0.005, 0.5, nil},
		{result.ConditionFlaky, 0.05, 0.1, []int{2}},
		{result.ConditionFlaky, 0.05, 0.4, []int{3}},
		{result.ConditionFlaky, 0.5, 0.9, []int{4}},
		{result.ConditionBroken, 1, 0.9, nil},
	} {
		var got []int
		for _, retry := range Retries([]result.Flakiness{{Status: c.status, Rate: c.rate, RetryFailureRate: c.again}}) {
			got = append(got, retry.Attempts)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func FuzzParseDurations(f *testing.F) {
	f.Add([]byte(`{"schema":1,"by":"file","items":[{"name":"a/b","seconds":1.5}]}`), "x/a/b")
	f.Add([]byte(`{"schema":1,"by":"class","items":[{"name":"../#","seconds":0}]}`), "/")
	f.Fuzz(func(t *testing.T, content []byte, item string) {
		durations, err := ParseDurations(content)
		if err != nil {
			return
		}
		inventory := durations.Match([]string{item}, 0)
		if got := inventory.Given(inventory.Items); !slices.Equal(got, []string{item}) || inventory.Items[0].Duration < 0 {
			t.Fatalf("%q became %q: %v", item, got, inventory.Items)
		}
		var written bytes.Buffer
		if err := durations.Write(&written); err != nil {
			t.Fatal(err)
		}
		if _, err := ParseDurations(written.Bytes()); err != nil {
			t.Fatal(err)
		}
	})
}
