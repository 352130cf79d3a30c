package deliverytest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/repmerge/repmerge/internal/forgetest"
)

const shardCount = 4

func TestGitLabRecipe(t *testing.T) {
	w := newWorld(t, "gitlab")
	var file map[string]yaml.Node
	w.decodeYAML(filepath.Join(w.examples, "gitlab/gitlab-ci.yml"), &file)
	var global map[string]string
	variables := file["variables"]
	w.check(variables.Decode(&global))

	artifacts, jobs := map[string]machine{}, 9_000_000_000 // a retried job's artifacts replace its earlier ones
	job := func(name, index string, extra ...string) (machine, bool) {
		var definition struct {
			Variables   map[string]string
			Script      []string
			AfterScript []string `yaml:"after_script"`
			Needs       []string
			Artifacts   struct{ Paths []string }
		}
		node := file[name]
		w.check(node.Decode(&definition))
		jobs++
		m := w.checkout(w.agent(w.forge.Env()...)).with(pairs(global)...).with(pairs(definition.Variables)...).with(extra...)
		m = m.with("GITLAB_CI=true", "CI_PROJECT_DIR="+m.dir, "CI_SERVER_URL=file://"+w.path("forge"), "CI_PROJECT_ROOT_NAMESPACE=acme",
			"CI_PIPELINE_ID=1", fmt.Sprint("CI_JOB_ID=", jobs), "CI_JOB_URL=https://gitlab.example/job", "CI_DEFAULT_BRANCH=main",
			"CI_COMMIT_REF_NAME=fix", "CI_MERGE_REQUEST_IID=1", "CI_NODE_INDEX="+index, fmt.Sprint("CI_NODE_TOTAL=", shardCount))
		for _, need := range definition.Needs {
			for name, artifact := range artifacts {
				if strings.HasPrefix(name, need) {
					m.copy(artifact.dir, ".")
				}
			}
		}
		_, ok := m.try(strings.Join(definition.Script, "\n"))
		m.run(strings.Join(definition.AfterScript, "\n"))
		artifacts[name+index] = m.in("../artifacts")
		m.run(`if [ $# != 0 ]; then cp -R "$@" ../artifacts; fi`, definition.Artifacts.Paths...)
		return m, ok
	}

	if _, ok := job("prepare", ""); !ok {
		t.Fatal("prepare failed")
	}
	var failed []string
	for index := 1; index <= shardCount; index++ {
		if _, ok := job("test", fmt.Sprint(index), "FLAKE=1"); !ok {
			failed = append(failed, fmt.Sprint(index))
		}
	}
	merge, ok := job("merge", "")
	if ok || len(failed) != 1 || w.history() == "" {
		t.Fatalf("merge passed: %v; failed shards: %v; history: %q", ok, failed, w.history())
	}
	w.expect(merge.path("report"), "fail", 1, 0)
	w.expectComment(1, "pays by card")

	job("test", failed[0])
	if merge, ok = job("merge", "", "CI_JOB_RETRY_COUNT=1"); !ok {
		t.Fatal("the merge failed after the retry")
	}
	w.expect(merge.path("report"), "pass", 0, 0)
	w.expectComment(1, "https://gitlab.example/job/artifacts/file/report/index.html")
	if _, ok := job("quarantine", ""); !ok {
		t.Fatal("the bot failed")
	}
}

// githubElsewhere is how a job on another CI reaches the test forge, in place of a github.com remote.
func (w *world) githubElsewhere() []string {
	return []string{"REPMERGE_FORGE=github", "REPMERGE_REPO=acme/shop", "REPMERGE_API_URL=" + w.forge.API, "GITHUB_TOKEN=" + forgetest.Token}
}

type circleConfig struct {
	Executors      map[string]struct{ Environment map[string]string }
	Commands, Jobs map[string]struct {
		Environment map[string]string
		Steps       []any
	}
}

// circleSteps reports whether the steps succeeded.
func (w *world) circleSteps(m machine, config circleConfig, steps []any) bool {
	ok := true
	for _, step := range steps {
		fields, _ := step.(object)
		run, _ := fields["run"].(object)
		switch {
		case !ok && run["when"] != "always":
		case step == "checkout":
			w.checkout(m)
		case config.Commands[asText(step)].Steps != nil:
			ok = w.circleSteps(m, config, config.Commands[asText(step)].Steps)
		case fields["attach_workspace"] != nil:
			m.copy(w.path("workspace"), ".")
		case fields["persist_to_workspace"] != nil:
			for _, path := range fields["persist_to_workspace"].(object)["paths"].([]any) {
				m.run(`cp -R "$1" "$2"`, asText(path), w.in("workspace").dir)
			}
		case fields["run"] != nil:
			command, short := fields["run"].(string)
			if !short {
				command = asText(run["command"])
			}
			_, passed := m.try(command)
			ok = ok && passed
		}
	}
	return ok
}

func TestCircleCIRecipe(t *testing.T) {
	w := newWorld(t, "github")
	var config circleConfig
	w.decodeYAML(filepath.Join(w.examples, "circleci/config.yml"), &config)
	job := func(name string, index int) (machine, bool) {
		m := w.agent(w.githubElsewhere()...).with(pairs(config.Executors["default"].Environment)...).with(pairs(config.Jobs[name].Environment)...)
		m = m.with("CIRCLECI=true", "CIRCLE_PIPELINE_ID=1", "CIRCLE_BRANCH=fix", "CIRCLE_BUILD_NUM=12", "FLAKE=1", "REPMERGE_SOURCE="+w.source,
			"BASH_ENV="+m.path("../env"), fmt.Sprint("CIRCLE_NODE_INDEX=", index), fmt.Sprint("CIRCLE_NODE_TOTAL=", shardCount))
		return m, w.circleSteps(m, config, config.Jobs[name].Steps)
	}

	if _, ok := job("prepare", 0); !ok {
		t.Fatal("prepare failed")
	}
	for index := range shardCount {
		if _, ok := job("test", index); !ok {
			t.Fatal("a shard stopped the workflow")
		}
	}
	merge, ok := job("merge", 0)
	if ok || w.history() == "" {
		t.Fatalf("merge passed: %v; history: %q", ok, w.history())
	}
	w.expect(merge.path("report"), "fail", 1, 0)
	w.expectComment(1, "pays by card")
	if _, ok := job("quarantine", 0); !ok {
		t.Fatal("the bot failed")
	}
}

// Only the Jenkinsfile's shell steps run here, not its Groovy.
func TestJenkinsRecipe(t *testing.T) {
	w := newWorld(t, "github")
	steps := map[string]string{}
	for _, step := range regexp.MustCompile(`(?s)sh label: '(.*?)', script: '''(.*?)'''`).FindAllStringSubmatch(w.read(filepath.Join(w.examples, "jenkins/Jenkinsfile")), -1) {
		if steps[step[1]] = step[2]; strings.Contains(step[2], `\`) {
			t.Errorf("Groovy would change the backslash in %q", step[1])
		}
	}
	step := func(label string) string {
		if steps[label] == "" {
			t.Fatalf("no step %q", label)
		}
		return steps[label]
	}
	agent := func() machine {
		return w.checkout(w.agent(w.githubElsewhere()...)).with("PATH="+checkoutRoot(w.machine)+"/bin:"+w.getenv("PATH"), "REPMERGE_HISTORY=.repmerge-history",
			"JENKINS_URL=https://jenkins.example/", "BUILD_URL=https://jenkins.example/1/", "BUILD_TAG=shop-1", "CHANGE_ID=1", "CHANGE_BRANCH=fix", fmt.Sprint("SHARDS=", shardCount))
	}

	prepare, merge := agent(), agent()
	prepare.run(step("Read the durations"))
	merge.run(step("Clear earlier results"))
	for index := 1; index <= shardCount; index++ {
		shard := agent().with(fmt.Sprint("SHARD=", index), "FLAKE=1")
		shard.write("durations.json", prepare.read("durations.json"))
		shard.try(step("Run the tests"))
		merge.copy(shard.path("results"), "results")
	}
	if _, ok := merge.try(step("Merge")); ok || w.history() == "" {
		t.Fatalf("merge passed: %v; history: %q", ok, w.history())
	}
	w.expect(merge.path("report"), "fail", 1, 0)
	merge.run(step("Comment"))
	w.expectComment(1, "https://jenkins.example/1/artifact/report/index.html")
	agent().run(step("Propose what to quarantine and release"))
}
