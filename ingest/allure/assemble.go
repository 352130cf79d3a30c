package allure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/internal/order"
	"github.com/repmerge/repmerge/result"
)

// assemble makes one report of a folder's files.
func assemble(parts []any, report *result.Report) {
	var (
		records    []*record
		containers []*container
		runWide    []*globals
		sides      []*sideFile
	)
	for _, part := range parts {
		switch part := part.(type) {
		case *record:
			if part != nil {
				records = append(records, part)
			}
		case *container:
			containers = append(containers, part)
		case *globals:
			runWide = append(runWide, part)
		case *sideFile:
			sides = append(sides, part)
		}
	}
	records = inOrder(records)
	for _, r := range records {
		if attempt := &r.attempt[0]; attempt.Start != 0 {
			report.Start, report.End = cmp.Or(report.Start, attempt.Start), max(report.End, attempt.End())
		}
	}
	if len(containers) > 0 {
		addFixtures(records, containers)
	}
	markUnstarted(records)
	isMarathon := placeInPools(records, report)
	report.Tests = fold(records)
	addGlobals(report, runWide, records)
	for _, side := range sides {
		// Marathon's environment.xml is its whole configuration, with any passwords in it.
		if len(report.Tests) > 0 && (!isMarathon || !strings.HasSuffix(side.path, ".xml")) {
			side.addTo(report)
		}
	}
}

// inOrder sorts by start and drops copies. A retry follows a failure, which settles a tie.
func inOrder(records []*record) []*record {
	passedLast := func(r *record) bool { return r.attempt[0].Status == result.Passed }
	slices.SortFunc(records, func(a, b *record) int {
		if byStart := cmp.Compare(a.attempt[0].Start, b.attempt[0].Start); byStart != 0 {
			return byStart
		}
		return cmp.Or(order.Flags(a.isRetry, b.isRetry), order.Flags(passedLast(a), passedLast(b)),
			strings.Compare(a.Name, b.Name), cmp.Compare(a.key, b.key), cmp.Compare(a.uuid, b.uuid))
	})
	return slices.CompactFunc(records, func(a, b *record) bool {
		return a.uuid == b.uuid && a.uuid != 0 && a.key == b.key && a.Name == b.Name &&
			a.attempt[0].Start == b.attempt[0].Start && a.attempt[0].Status == b.attempt[0].Status
	})
}
