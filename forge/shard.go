package forge

import (
	"errors"
	"fmt"
	"strconv"
)

var shardVariables = []struct {
	index, total string
	first        int
}{
	{"CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL", 0},
	{"BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT", 0},
	{"SYSTEM_JOBPOSITIONINPHASE", "SYSTEM_TOTALJOBSINPHASE", 1},
	{"CI_NODE_INDEX", "CI_NODE_TOTAL", 1}, // GitLab
}

// Shard gives this job's place among its parallel copies, counted from 1 whatever the CI counts from.
func Shard(env Env) (index, total int, err error) {
	for _, names := range shardVariables {
		if env(names.index) == "" {
			continue
		}
		index, err := strconv.Atoi(env(names.index))
		index, total := index+1-names.first, env.number(names.total)
		if err != nil || index < 1 || index > total {
			return 0, 0, fmt.Errorf("%s is %q and %s is %q, which is no shard when counting from %d",
				names.index, env(names.index), names.total, env(names.total), names.first)
		}
		return index, total, nil
	}
	if env("GITLAB_CI") != "" && env("CI_NODE_TOTAL") == "1" { // a job without "parallel" has no index
		return 1, 1, nil
	}
	return 0, 0, errors.New("no variable gives this job's shard: GitLab, CircleCI, Buildkite and Azure Pipelines " +
		"set one for parallel jobs; on GitHub Actions and Jenkins pass the number, counted from 1")
}
