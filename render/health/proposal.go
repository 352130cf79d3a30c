package health

import (
	"fmt"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/quarantine"
)

// Proposal lays out what to add to the quarantine file, keep in it and release from it.
func Proposal(proposal *quarantine.Proposal) *Document {
	list := func(heading string, decisions []quarantine.Decision) section {
		table := text.Table{Header: []string{"Test", "Expires", "Reason"}}
		for i := range decisions {
			decision := &decisions[i]
			title := decision.Title()
			if title == "" {
				title = decision.Key.String()
			}
			table.Add(title, decision.Expires, decision.Reason)
		}
		return section{heading, table}
	}
	return &Document{
		fmt.Sprintf("Quarantine: %d to add, %d to keep, %d to release.", len(proposal.Add), len(proposal.Keep), len(proposal.Release)),
		[]section{list("Add", proposal.Add), list("Keep", proposal.Keep), list("Release", proposal.Release)},
	}
}
