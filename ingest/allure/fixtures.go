package allure

import (
	"slices"

	"github.com/repmerge/repmerge/ingest/steptree"
	"github.com/repmerge/repmerge/result"
)

// container holds the fixtures that ran around some attempts, or around other containers.
type container struct {
	uuid            uint64
	children        []uint64
	befores, afters []fixture
}

type fixture struct {
	step      result.Step
	start     result.Instant
	hasFailed bool // itself, or one of its steps
	detail    result.Detail
}

func (p *parser) readContainer() *container {
	c := &container{}
	for key := range p.json.Members() {
		switch string(key) {
		case "uuid":
			c.uuid = p.json.ID()
		case "children":
			for range p.json.Elements() {
				c.children = append(c.children, p.json.ID())
			}
		case "befores":
			c.befores = p.readFixtures()
		case "afters":
			c.afters = p.readFixtures()
		}
	}
	slices.Sort(c.children)
	c.children = slices.Compact(c.children)
	return c
}

func (p *parser) readFixtures() (fixtures []fixture) {
	for range p.json.Elements() {
		p.steps.Reset()
		p.detail = result.Detail{}
		start := p.readStep(steptree.Root).start
		fixtures = append(fixtures, fixture{p.steps.Build()[0], start, p.steps.HasFailure(), p.detail})
	}
	return fixtures
}

// maxContainers bounds the fixtures of one attempt, and with that any cycle among containers.
const maxContainers = 200

// addFixtures puts the fixtures around each attempt's own steps.
func addFixtures(records []*record, containers []*container) {
	parents := map[uint64][]*container{}
	for _, c := range containers {
		for _, child := range c.children {
			parents[child] = append(parents[child], c)
		}
	}
	delete(parents, 0)
	var around []*container
	var befores, afters []fixture
	for _, r := range records {
		around = append(around[:0], parents[r.uuid]...)
		for i := 0; i < len(around) && len(around) < maxContainers; i++ {
			for _, outer := range parents[around[i].uuid] {
				if !slices.Contains(around, outer) {
					around = append(around, outer)
				}
			}
		}
		attempt := &r.attempt[0]
		befores, afters = befores[:0], afters[:0]
		for _, c := range around {
			befores, afters = appendOwn(befores, c.befores, attempt, true), appendOwn(afters, c.afters, attempt, false)
		}
		surround(attempt, befores, afters)
	}
}

// appendOwn leaves out the runs of a fixture that belong to other attempts, which pytest lists in
// the same container. An attempt's own is the last that began before it, or the first after it.
func appendOwn(own, fixtures []fixture, attempt *result.Attempt, before bool) []fixture {
	// An attempt whose set-up broke has only the moment at which the set-up began.
	brokeInSetUp := before && attempt.Duration == 0 && attempt.Failure != nil && attempt.Failure.Broken
	first := len(own)
	for _, f := range fixtures {
		timed := f.start != 0 && attempt.Start != 0
		if timed && (before && f.start > attempt.End() && !brokeInSetUp || !before && f.start < attempt.Start) {
			continue
		}
		i := slices.IndexFunc(own[first:], func(other fixture) bool { return other.step.Title == f.step.Title })
		if i < 0 || !timed {
			own = append(own, f)
		} else if before && (!brokeInSetUp || own[first+i].start < attempt.Start) {
			own[first+i] = f
		}
	}
	return own
}

func surround(attempt *result.Attempt, befores, afters []fixture) {
	explains := attempt.Status == result.Failed || attempt.Status == result.Incomplete || attempt.Detail != nil && attempt.Detail.Steps != nil
	for _, fixtures := range [...][]fixture{befores, afters} {
		slices.SortStableFunc(fixtures, func(a, b fixture) int { return int(a.start - b.start) })
		for i := range fixtures {
			explains = explains || fixtures[i].hasFailed && attempt.Status == result.Passed
			addDetail(attempt, &fixtures[i].detail)
		}
	}
	if explains && len(befores)+len(afters) > 0 {
		attempt.More().Steps = slices.Concat(stepsOf(befores), attempt.More().Steps, stepsOf(afters))
	}
}

func addDetail(attempt *result.Attempt, from *result.Detail) {
	if len(from.Attachments)+len(from.Secrets) > 0 {
		detail := attempt.More()
		detail.Attachments, detail.Secrets = append(detail.Attachments, from.Attachments...), append(detail.Secrets, from.Secrets...)
	}
}

func stepsOf(fixtures []fixture) (steps []result.Step) {
	for i := range fixtures {
		steps = append(steps, fixtures[i].step)
	}
	return steps
}
