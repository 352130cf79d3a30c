package runlist

import (
	"fmt"
	"strings"
	"time"
)

// dayOrder says how to read 3/4/2026.
type dayOrder int

const (
	unknownOrder dayOrder = iota
	dayFirst
	monthFirst
)

var (
	plainDates      = []string{"2006-1-2", "2006/1/2", "2.1.2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "Jan 2 2006", "January 2 2006"}
	dayFirstDates   = []string{"2/1/2006", "2/1/06", "2-1-2006"}
	monthFirstDates = []string{"1/2/2006", "1/2/06", "1-2-2006"}
)

// dayOrderOf settles the order for a whole column, from the dates that can be read only one way.
func dayOrderOf(cells []string) dayOrder {
	var days, months bool
	for _, cell := range cells {
		if _, plain := parseWith(cell, plainDates); !plain {
			_, asDay := parseWith(cell, dayFirstDates)
			_, asMonth := parseWith(cell, monthFirstDates)
			days, months = days || asDay && !asMonth, months || asMonth && !asDay
		}
	}
	switch {
	case days && !months:
		return dayFirst
	case months && !days:
		return monthFirst
	}
	return unknownOrder
}

// parseTime reads a time without a zone as UTC.
func parseTime(cell string, order dayOrder) (time.Time, error) {
	if parsed, ok := parseWith(cell, plainDates); ok || cell == "" {
		return parsed, nil
	}
	asDay, dayOK := parseWith(cell, dayFirstDates)
	asMonth, monthOK := parseWith(cell, monthFirstDates)
	switch {
	case dayOK && (order == dayFirst || asDay.Equal(asMonth)):
		return asDay, nil
	case monthOK && order == monthFirst:
		return asMonth, nil
	case dayOK || monthOK:
		return time.Time{}, fmt.Errorf("time %q could have its day or its month first; write it like 2026-03-01T14:30:00Z", cell)
	}
	return time.Time{}, fmt.Errorf("time %q is not a date; write it like 2026-03-01T14:30:00Z", cell)
}

func parseWith(cell string, dates []string) (time.Time, bool) {
	cell = strings.Join(strings.Fields(strings.ReplaceAll(strings.ToUpper(cell), ", ", " ")), " ")
	cell = strings.TrimSuffix(strings.TrimSuffix(cell, " UTC"), " GMT")
	for _, date := range dates {
		for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04:05 PM", " 3:04 PM", ""} {
			for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", " Z0700", " Z07:00"} {
				if parsed, err := time.Parse(date+clock+zone, cell); err == nil && (clock != "" || zone == "") {
					return parsed.UTC(), true
				}
			}
		}
	}
	return time.Time{}, false
}
