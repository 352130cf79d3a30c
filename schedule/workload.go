// Package schedule holds duration estimates, splits work over machines and sizes the pool.
//
// Every shard computes its split alone, so all arithmetic that decides a split is on whole numbers,
// which come out the same on every platform.
package schedule

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"
)

// Item is work that stays on one machine: a file, a class or a test.
type Item struct {
	Name     string
	Duration time.Duration
}

// Overhead is time spent beside the tests.
type Overhead struct{ Machine, Item time.Duration }

// Shard is one machine's share.
type Shard struct {
	Items    []Item        // longest first
	Duration time.Duration // overheads included
}

// Workload is a set of items, ready to be assigned to any number of machines.
type Workload struct {
	items    []Item // longest first, then by name
	overhead Overhead
}

// NewWorkload sorts items in place and keeps them.
func NewWorkload(items []Item, overhead Overhead) *Workload {
	slices.SortFunc(items, func(a, b Item) int {
		if a.Duration != b.Duration {
			return cmp.Compare(b.Duration, a.Duration)
		}
		return strings.Compare(a.Name, b.Name)
	})
	return &Workload{items, overhead}
}

// Len is the number of items.
func (w *Workload) Len() int { return len(w.items) }

// Longest is the item that bounds the run, however many machines there are.
func (w *Workload) Longest() Item {
	if len(w.items) == 0 {
		return Item{}
	}
	return w.items[0]
}

// Split assigns the items to one or more machines. A shard is empty only if items run out.
func (w *Workload) Split(machines int) []Shard {
	shards := make([]Shard, machines)
	pool := w.assign(machines, func(item Item, index int) { shards[index].Items = append(shards[index].Items, item) })
	for _, m := range pool {
		shards[m.index].Duration = m.load
	}
	return shards
}

// Outlook is what to expect of a number of machines.
type Outlook struct {
	Machines    int
	Wall        time.Duration // until the last machine finishes
	MachineTime time.Duration // summed over the machines
}

// On gives the times of Split without building its lists.
func (w *Workload) On(machines int) Outlook {
	outlook := Outlook{Machines: machines}
	for _, m := range w.assign(machines, func(Item, int) {}) {
		outlook.Wall = max(outlook.Wall, m.load)
		outlook.MachineTime += m.load
	}
	return outlook
}

// WhatIf gives outlooks from one machine to most, rising. Large counts are sampled, but most and
// each count in marks are always there.
func (w *Workload) WhatIf(most int, marks ...int) []Outlook {
	counts := append([]int{most}, marks...)
	for n := 1; n < most; n += max(1, 1<<bits.Len(uint(n))/8) { // 1 to 8, 10, 12, 14, 16, 20, 24…
		counts = append(counts, n)
	}
	slices.Sort(counts)
	var outlooks []Outlook
	for _, n := range slices.Compact(counts) {
		if n > 0 {
			outlooks = append(outlooks, w.On(n))
		}
	}
	return outlooks
}

// assign gives each item in turn to the machine with the least work.
func (w *Workload) assign(machines int, place func(item Item, index int)) pool {
	idle := make(pool, machines)
	for i := range idle {
		idle[i] = machine{index: i, load: w.overhead.Machine}
	}
	for _, item := range w.items {
		place(item, idle[0].index)
		idle[0].load += item.Duration + w.overhead.Item
		idle[0].items++
		idle.sinkFirst()
	}
	return idle
}

type machine struct {
	load         time.Duration
	items, index int
}

// freerThan breaks ties by the number of items, so that instant ones spread too.
func (m *machine) freerThan(other *machine) bool {
	if m.load != other.load {
		return m.load < other.load
	}
	return m.items < other.items || m.items == other.items && m.index < other.index
}

// pool is a binary heap with the freest machine first.
type pool []machine

// sinkFirst restores the heap after its first machine took an item. It is the inner loop of every
// report's what-if chart, which is why it does not go through container/heap's interface.
func (p pool) sinkFirst() {
	for parent, child := 0, 1; child < len(p); parent, child = child, 2*child+1 {
		if child+1 < len(p) && p[child+1].freerThan(&p[child]) {
			child++
		}
		if !p[child].freerThan(&p[parent]) {
			return
		}
		p[parent], p[child] = p[child], p[parent]
	}
}
