package health

import (
	"strings"
	"testing"

	"github.com/repmerge/repmerge/quarantine"
)

func TestRequestFitsAndShowsEachGroup(t *testing.T) {
	many := make([]quarantine.Decision, 5000)
	for i := range many {
		many[i].Name, many[i].Reason = strings.Repeat("é`", 900), "Fixes #1 for @everyone <img>"
		many[i].Owner, many[i].Updated = "@acme/web [x](y)", true
	}
	title, body := Request(&quarantine.Proposal{Add: many, Keep: many[:1], Release: many}, 20_000)
	if title != "Quarantine: add 5,000 tests, release 5,000 tests, update 1 test" || len(body) > 20_000 {
		t.Errorf("%q, with %d bytes", title, len(body))
	}
	for text, want := range map[string]bool{
		"### Release\n\n- ``": true, "### Update\n\n- ``": true, "more, which the diff shows": true, "Owner: @acme/web ": true,
		"#1": false, "@everyone": false, "<img>": false, "[x](y)": false,
	} {
		if strings.Contains(body, text) != want {
			t.Errorf("%q is in the body: %v", text, !want)
		}
	}
}
