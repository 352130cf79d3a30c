package allure

import (
	"cmp"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/result"
)

// process is one run of Playwright's runner. It is zero for other runners.
type process struct{ host, id string }

// processOf reads a thread's name, which is pid-RUNNER-worker-SLOT.
func processOf(r *record) process {
	id, _, found := strings.Cut(r.attempt[0].Worker, "-worker-")
	if r.runner != result.Playwright || !found {
		return process{}
	}
	return process{r.attempt[0].Host, id}
}

// markUnstarted finds the tests that a stopped Playwright run never reached. The adapter writes them
// as skipped on worker 0 at the moment when the runner began, well before any worker could.
func markUnstarted(records []*record) {
	const workerStartUp = 100 * time.Millisecond
	type opening struct {
		start     result.Instant
		skips     []*record
		isSettled bool
	}
	openings := map[process]*opening{}
	for _, r := range records {
		runner, attempt := processOf(r), &r.attempt[0]
		if runner == (process{}) {
			continue
		}
		o := openings[runner]
		if o == nil {
			o = &opening{start: attempt.Start}
			openings[runner] = o
		}
		switch {
		case o.isSettled:
		case attempt.Start == o.start && attempt.Status == result.Skipped && attempt.Duration == 0 && strings.HasSuffix(attempt.Worker, "-worker-0"):
			o.skips = append(o.skips, r)
		default:
			if o.isSettled = true; attempt.Start.Sub(o.start) < workerStartUp {
				o.skips = nil
			}
		}
	}
	for _, o := range openings {
		for _, r := range o.skips {
			if attempt := &r.attempt[0]; attempt.More().Reason == "" {
				attempt.Status, attempt.Detail.Reason = result.Incomplete, "The test did not run."
			}
		}
	}
}

// placeInPools keys Marathon's attempts by pool and name, and reports whether there were any. Only
// an attachment's path names the pool, so an attempt without one takes its device's.
func placeInPools(records []*record, report *result.Report) (found bool) {
	// Results that were pulled from the devices report the same attempts again, with their steps.
	fromDevices := strings.HasSuffix(report.Path, "device-files/allure-results") || strings.HasSuffix(report.Path, "allure-device-results")
	if fromDevices {
		report.Richness++
	}
	pools, only := map[string]string{}, ""
	for _, r := range records {
		if r.runner == result.Marathon && r.Variant != "" {
			pools[r.attempt[0].Host] = r.Variant
		}
	}
	for _, pool := range pools {
		if only != "" && pool != only {
			only = ""
			break
		}
		only = pool
	}
	for _, r := range records {
		if fromDevices {
			r.runner, r.Suite, r.attempt[0].Host, r.attempt[0].Worker = result.Marathon, "", "", ""
		}
		if r.runner == result.Marathon {
			r.Variant = cmp.Or(r.Variant, pools[r.attempt[0].Host], only)
			r.key, found = xxh3.HashString(r.Variant+"\x00"+r.Class+"\x00"+r.Name), true
		}
	}
	return found
}
