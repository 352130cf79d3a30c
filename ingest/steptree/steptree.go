// Package steptree collects an attempt's steps. Most attempts pass and their steps are dropped, so
// collecting allocates nothing once a Builder has been used a few times.
package steptree

import (
	"time"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// Root is the parent of the outermost steps.
const Root = -1

// maxDepth bounds the recursion of whatever shows the tree. Deeper steps become siblings.
const maxDepth = 200

// Builder holds steps in the order they began. The zero value is empty.
type Builder struct {
	nodes  []node
	titles []byte
	failed bool
}

type node struct {
	parent, depth int
	from, to      int // of the title
	duration      time.Duration
	failed        bool
	message       string
}

// Reset empties the builder.
func (b *Builder) Reset() { b.nodes, b.titles, b.failed = b.nodes[:0], b.titles[:0], false }

// Add begins a step and returns its number.
func (b *Builder) Add(parent int) int {
	added := node{parent: parent}
	if parent != Root {
		if added.depth = b.nodes[parent].depth + 1; added.depth == maxDepth {
			added.parent, added.depth = b.nodes[parent].parent, maxDepth-1
		}
	}
	b.nodes = append(b.nodes, added)
	return len(b.nodes) - 1
}

// Name gives a step its title, or adds words to the one that it has.
func (b *Builder) Name(step int, words []byte) {
	if len(words) == 0 {
		return
	}
	n, from := &b.nodes[step], len(b.titles)
	if n.to > n.from {
		b.titles = append(append(b.titles, b.titles[n.from:n.to]...), ' ')
	}
	b.titles = append(b.titles, words...)
	n.from, n.to = from, len(b.titles)
}

// Time sets a step's duration.
func (b *Builder) Time(step int, duration time.Duration) { b.nodes[step].duration = duration }

// Fail marks a step as failed.
func (b *Builder) Fail(step int, message string) {
	b.nodes[step].failed, b.nodes[step].message, b.failed = true, message, true
}

// HasFailure reports whether any step failed.
func (b *Builder) HasFailure() bool { return b.failed }

// Keep gives the attempt its steps if they explain anything: it broke off or failed, or it passed
// although a step failed.
func (b *Builder) Keep(attempt *result.Attempt) {
	if len(b.nodes) > 0 && attempt.Status != result.Skipped && (b.failed || attempt.Status != result.Passed) {
		attempt.More().Steps = b.Build()
	}
}

// Build returns the outermost steps.
func (b *Builder) Build() []result.Step {
	// All steps share one array, in which the children of each step lie together.
	room := make([]int, len(b.nodes)+1) // by parent + 1: first its children's count, then where the next goes
	for i := range b.nodes {
		room[b.nodes[i].parent+1]++
	}
	steps := make([]result.Step, len(b.nodes))
	outermost, used := room[0], room[0]
	room[0] = 0
	for i, n := range b.nodes {
		step := &steps[room[n.parent+1]]
		room[n.parent+1]++
		*step = result.Step{Title: source.Message(b.titles[n.from:n.to]), Error: n.message, Duration: n.duration, Failed: n.failed}
		if children := room[i+1]; children > 0 {
			step.Steps, room[i+1] = steps[used:used+children:used+children], used
			used += children
		}
	}
	return steps[:outermost:outermost]
}
