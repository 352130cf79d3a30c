package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/forge/owners"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/quarantine"
)

const requestFooter = `
A quarantined test still runs and is still reported, but its failures do not fail the verdict.
repmerge keeps this request up to date, until someone else pushes to its branch.
`

// Request gives the title of the pull request for a proposal, and a body of at most limit bytes.
func Request(proposal *quarantine.Proposal, limit int) (title, body string) {
	type group struct {
		verb      string
		decisions []quarantine.Decision
	}
	updated := slices.DeleteFunc(slices.Clone(proposal.Keep), func(d quarantine.Decision) bool { return !d.Updated })
	groups := slices.DeleteFunc([]group{{"Add", proposal.Add}, {"Release", proposal.Release}, {"Update", updated}},
		func(g group) bool { return len(g.decisions) == 0 })

	var counts []string
	var out strings.Builder
	const closingLine = 80
	for done, g := range groups {
		counts = append(counts, strings.ToLower(g.verb)+" "+text.Count(len(g.decisions), "test"))
		end := out.Len() + (limit-len(requestFooter)-out.Len())/(len(groups)-done) - closingLine
		fmt.Fprintf(&out, "### %s\n\n", g.verb)
		for i := range g.decisions {
			item := evidence(&g.decisions[i], g.verb != "Release")
			if out.Len()+len(item) > end {
				fmt.Fprintf(&out, "- and %s more, which the diff shows\n", text.Number(len(g.decisions)-i))
				break
			}
			out.WriteString(item)
		}
		out.WriteString("\n")
	}
	return "Quarantine: " + strings.Join(counts, ", "), out.String() + "---" + requestFooter
}

func evidence(d *quarantine.Decision, stays bool) string {
	const longest = 400
	lines := []string{text.Code(text.Shorten(cmp.Or(d.Title(), d.Key.String()), longest)), text.Markdown(text.Shorten(d.Reason, 2*longest))}
	if stays {
		if d.Message != "" {
			lines = append(lines, "Latest failure: "+text.Code(text.Shorten(d.Message, longest)))
		}
		for _, cause := range d.Causes {
			lines = append(lines, text.Markdown(text.Shorten(cause.Text, longest)))
		}
		lines = append(lines, "Expires on "+d.Expires+".")
	}
	if names := strings.Fields(d.Owner); len(names) > 0 {
		for i, name := range names {
			if !owners.IsOwner(name) { // owners are the one thing that is meant to be a mention
				names[i] = text.Markdown(name)
			}
		}
		lines = append(lines, "Owner: "+strings.Join(names, " "))
	}
	return "- " + strings.Join(lines, "\n  - ") + "\n"
}
