package merge

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// RunnerStatus is how a test runner, or its CI job, ended.
type RunnerStatus struct {
	text string
	code int  // 0 for success; 1 for a failure that has no code
	cut  bool // cancelled or skipped
}

// ParseRunnerStatus reads an exit code, or success, failure, cancelled or skipped.
func ParseRunnerStatus(text string) (RunnerStatus, error) {
	status := RunnerStatus{text: strings.ToLower(strings.TrimSpace(text))}
	switch status.text {
	case "success", "succeeded":
	case "failure", "failed":
		status.code = 1
	case "cancelled", "canceled", "skipped":
		status.code, status.cut = 1, true
	default:
		var err error
		if status.code, err = strconv.Atoi(status.text); err != nil {
			return status, fmt.Errorf("%q is neither an exit code nor success, failure, cancelled or skipped", text)
		}
	}
	return status, nil
}

// explainedBy reports whether that many failed tests account for the status. From 124 up, a code
// means a time-out or a signal, unless it counts the failures, as Mocha's does.
func (s RunnerStatus) explainedBy(failures int) bool {
	const firstFatal = 124
	killed := s.code < 0 || s.code >= firstFatal && s.code != min(failures, 255)
	return s.code == 0 || failures > 0 && !s.cut && !killed
}

const statusRemedy = "Look in the job's log for a crash, a time-out or an error outside the tests."

// checkExitFiles holds each exit-code file against the reports beneath its folder.
func (m *merger) checkExitFiles() {
	names, shards := elementCache{}, map[string]*result.Shard{}
	for i := range m.run.Shards {
		shards[m.run.Shards[i].Name] = &m.run.Shards[i]
	}
	for _, file := range m.inputs.Statuses {
		where := names.folder(path.Dir(file.Path))
		parts := m.reportsOf(file, where)
		if m.isReplaced(parts, where) {
			continue
		}
		failures := 0
		for _, p := range uniqueLeaders(parts) {
			failures += p.failures
			if shard := shards[p.source.Shard]; shard != nil {
				shard.Status = file.Content
			}
		}
		status, err := ParseRunnerStatus(file.Content)
		switch {
		case err != nil:
			m.problem(result.DamagedFile, file.Path, file.Path+": "+err.Error(), "Write the runner's status to it, as in: echo $? > exit-code")
		case len(parts) == 0:
			m.problem(result.MissingShard, file.Path, fmt.Sprintf("%s says %s, but no report lies beside it", file.Path, status.text),
				"Check where the runner writes its report. A shard with nothing to run can write <testsuites/> to a .xml file.")
		case !status.explainedBy(failures):
			m.problem(result.RunnerStatus, file.Path, fmt.Sprintf("%s says that the runner ended with %s, which no result explains", file.Path, status.text), statusRemedy)
		case status.code == 0:
			for _, p := range parts {
				p.Problems = withoutKind(p.Problems, result.NoTests)
			}
		}
	}
}

// uniqueLeaders adds the reports that hold these ones' tests, where they were copies.
func uniqueLeaders(parts []*part) (unique []*part) {
	seen := map[*part]bool{}
	for _, p := range parts {
		for _, holder := range []*part{p, p.leader()} {
			if !seen[holder] {
				seen[holder], unique = true, append(unique, holder)
			}
		}
	}
	return unique
}

// reportsOf finds the reports that an exit-code file speaks of. One that lies above several
// attempts speaks of the latest.
func (m *merger) reportsOf(file result.ExitFile, where place) []*part {
	parts := filter(m.beneath(path.Dir(file.Path)), func(p *part) bool { return p.Later == file.Later })
	if len(parts) == 0 && where.numbered { // it may have been uploaded apart from its report
		parts = filter(m.parts, func(p *part) bool {
			return p.numbered && p.number == where.number && (!where.marked || p.attempt == where.attempt) &&
				path.Dir(p.set) == path.Dir(where.set)
		})
		if len(groupBy(uniqueLeaders(parts), func(p *part) string { return p.source.Shard })) > 1 || m.hasSet(where.set) {
			return nil
		}
	}
	latest := map[string]int{}
	for _, p := range parts {
		latest[p.source.Shard] = max(latest[p.source.Shard], p.ciAttempt())
	}
	return filter(parts, func(p *part) bool { return p.ciAttempt() == latest[p.source.Shard] })
}

func (m *merger) hasSet(name string) bool {
	return slices.ContainsFunc(m.parts, func(p *part) bool { return p.set == name })
}

// isReplaced reports whether a whole later copy has made the status a thing of the past.
func (m *merger) isReplaced(parts []*part, where place) bool {
	if len(parts) > 0 {
		return !slices.ContainsFunc(parts, func(p *part) bool { return !p.cleared })
	}
	return slices.ContainsFunc(m.parts, func(p *part) bool {
		return p.attempt > where.attempt && isBeneath(p.stripped, where.stripped) && len(p.Tests) > 0 && len(p.Problems) == 0
	})
}
