package analytics

import (
	"fmt"
	"slices"

	"github.com/repmerge/repmerge/analytics/flaky"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/store"
)

// placeRuns works out which runs speak for the default branch. stated is its name, if the caller knows it.
func placeRuns(runs []store.Run, stated string) []flaky.Run {
	name := defaultBranch(runs, stated)
	landed := map[string]bool{}
	for i := range runs {
		if info := &runs[i].Info; isPush(info) && info.Branch == name {
			landed[info.Commit] = true
		}
	}
	placed := make([]flaky.Run, len(runs))
	for i, run := range runs {
		info := &run.Info
		placed[i] = flaky.Run{ID: info.ID, Commit: info.Commit, Branch: info.Branch, Time: info.Time}
		// A merge queue lands the very commit that it tested, if that passes.
		queued := info.QueueBase != "" && info.QueueBase == name && (landed[info.Commit] || run.Verdict == result.VerdictPass)
		switch {
		case queued || isPush(info) && info.Branch == name:
			placed[i].Branch, placed[i].Default = name, true
		case info.PullRequest != 0 && (info.Fork || info.Branch == name || info.Branch == ""):
			placed[i].Branch = fmt.Sprintf("%s (pull request %d)", info.Branch, info.PullRequest)
		case info.Fork:
			placed[i].Branch += " (fork)"
		}
	}
	return placed
}

func isPush(info *result.RunInfo) bool {
	return !info.Fork && info.PullRequest == 0 && info.QueueBase == ""
}

// defaultBranch is the stated one, else the latest on record, else the likeliest among the runs.
// Runs that name no branch stand in for a default branch that has none.
func defaultBranch(runs []store.Run, name string) string {
	pushes, busiest := map[string]int{}, ""
	for _, run := range slices.Backward(runs) {
		if name == "" {
			name = run.Info.DefaultBranch
		}
		if branch := run.Info.Branch; isPush(&run.Info) {
			if pushes[branch]++; pushes[branch] > pushes[busiest] {
				busiest = branch
			}
		}
	}
	switch {
	case name != "" && (pushes[name] > 0 || pushes[""] == 0):
		return name
	case name != "":
		return ""
	case pushes["main"] > 0:
		return "main"
	case pushes["master"] > 0:
		return "master"
	}
	return busiest
}
