package allure

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/result"
)

// rule is an entry of categories.json. A part that is left out matches everything.
type rule struct {
	statuses       []status
	message, trace func(text string) bool
	flaky          *bool
}

func parseCategories(content []byte, into *sideFile) error {
	json := jsonscan.Over(content)
	for range json.Elements() {
		var name, message, trace string
		var r rule
		for key := range json.Members() {
			switch string(key) {
			case "name":
				name = json.String()
			case "matchedStatuses":
				for range json.Elements() {
					r.statuses = append(r.statuses, statusOf(json.String()))
				}
			case "messageRegex":
				message = json.String()
			case "traceRegex":
				trace = json.String()
			case "flaky":
				r.flaky = new(json.Bool())
			}
		}
		var err error
		if r.message, err = compileWhole(message); err == nil {
			r.trace, err = compileWhole(trace)
		}
		if err != nil {
			into.notes = append(into.notes, fmt.Sprintf("The category %q in categories.json was left out; correct its pattern: %v", name, err))
		} else if name != "" {
			into.categories = append(into.categories, result.Category{Name: name, Matches: r.matches})
		}
	}
	return json.Finish()
}

// compileWhole reads a Java pattern, which must match the whole of a text. Go's own engine takes
// linear time, so the backtracking one gets only what needs it, such as a look-ahead.
func compileWhole(pattern string) (func(text string) bool, error) {
	if pattern == "" {
		return nil, nil
	}
	whole := `(?s)\A(?:` + pattern + `)\z`
	if linear, err := regexp.Compile(whole); err == nil {
		return linear.MatchString, nil
	}
	backtracking, err := regexp2.Compile(whole)
	if err != nil {
		return nil, err
	}
	backtracking.MatchTimeout = time.Second
	var tooSlow error
	return func(text string) (matched bool) {
		if tooSlow == nil {
			matched, tooSlow = backtracking.MatchString(text)
		}
		return matched
	}, nil
}

func (r rule) matches(test *result.Test) bool {
	failure, actual := test.Decisive().Failure, failed
	if failure.Broken {
		actual = broken
	}
	flaky := test.Outcome == result.Flaky || test.Meta != nil && slices.Contains(test.Meta.Tags, "flaky") // the adapter's own mark
	return (len(r.statuses) == 0 || slices.Contains(r.statuses, actual)) && (r.flaky == nil || *r.flaky == flaky) &&
		(r.message == nil || r.message(failure.Message)) && (r.trace == nil || r.trace(failure.Trace.String()))
}
