package junit

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/repmerge/repmerge/result"
)

// numberStyle settles whether a file's "1,234" is about one second or about twenty minutes.
type numberStyle struct {
	sawDot   bool
	pending  bool // the open case's time is such a number
	doubtful []*result.Attempt
}

const unknownTime time.Duration = -1

// seconds reads a time attribute, taking a lone comma as the decimal mark.
func (n *numberStyle) seconds(raw []byte) (duration time.Duration, ambiguous bool) {
	raw = bytes.TrimSpace(raw)
	comma, dot := bytes.LastIndexByte(raw, ','), bytes.LastIndexByte(raw, '.')
	n.sawDot = n.sawDot || dot > comma
	switch {
	case comma < 0:
	case dot > comma || bytes.Count(raw, []byte{','}) > 1:
		raw = bytes.ReplaceAll(raw, []byte{','}, nil)
	default:
		ambiguous = dot < 0 && len(raw)-comma == 4 && comma > 0 && comma <= 3 && raw[0] != '0'
		raw = bytes.Replace(bytes.ReplaceAll(raw, []byte{'.'}, nil), []byte{','}, []byte{'.'}, 1)
	}
	const year = 365 * 24 * 3600
	seconds, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || !(seconds >= 0 && seconds < year) {
		return unknownTime, false
	}
	return time.Duration(math.Round(seconds*1e6)) * time.Microsecond, ambiguous
}

// settle takes the comma for a thousands mark if other numbers in the file have a decimal point.
func (n *numberStyle) settle(suites []*suite) {
	if !n.sawDot {
		return
	}
	for _, attempt := range n.doubtful {
		attempt.Duration *= 1000
	}
	for _, s := range suites {
		if s.ambiguous {
			s.time *= 1000
		}
	}
}

func (p *parser) setTime(attempt *result.Attempt, raw []byte) {
	duration, ambiguous := p.numbers.seconds(raw)
	attempt.Duration, attempt.Untimed = max(duration, 0), duration == unknownTime
	if attempt == &p.testcase.main {
		p.numbers.pending = ambiguous
	}
}

func (p *parser) setStart(attempt *result.Attempt, raw []byte) {
	stamp := parseStamp(string(raw))
	attempt.Start = stamp.start
	p.report.Zoneless = p.report.Zoneless || stamp.zoneless
}

// stamp is a timestamp attribute.
type stamp struct {
	start    result.Instant
	zoneless bool
	marksEnd bool // the producer takes it as it writes the report
}

var stampLayouts = []struct {
	layout string
	stamp  stamp
}{
	{time.RFC3339, stamp{}},
	{"2006-01-02T15:04:05", stamp{zoneless: true}},
	{"2006-01-02T15:04:05Z0700", stamp{}},
	{"2006-01-02T15:04:05 MST", stamp{zoneless: true, marksEnd: true}}, // TestNG
	{"2006-01-02 15:04:05Z07:00", stamp{}},
	{"2006-01-02 15:04:05 -0700", stamp{}},
	{time.DateTime, stamp{zoneless: true}},
	{time.RFC1123, stamp{}},
}

func parseStamp(text string) stamp {
	for _, form := range stampLayouts {
		if parsed, err := time.ParseInLocation(form.layout, text, time.UTC); err == nil && parsed.Year() > 1970 && parsed.Year() < 2200 {
			form.stamp.start = result.At(parsed)
			return form.stamp
		}
	}
	return stamp{}
}
