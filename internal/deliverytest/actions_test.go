package deliverytest

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/internal/forgetest"
)

type step struct {
	ID, Uses, Run, If string
	With, Env         map[string]string
	Lenient           bool `yaml:"continue-on-error"`
}

type githubJob struct {
	If           string
	Env, Outputs map[string]string
	Strategy     struct{ Matrix string }
	Steps        []step
}

// workflowRun stands in for GitHub's runner. Only the actions that GitHub supplies are imitated.
type workflowRun struct {
	*world
	jobs        map[string]githubJob
	id, attempt int
	event       object
	needs       object
}

func (w *world) startWorkflow(file string, id int, event object) *workflowRun {
	var workflow struct{ Jobs map[string]githubJob }
	w.decodeYAML(filepath.Join(w.examples, "github", file), &workflow)
	event["repository"] = object{"full_name": "acme/shop", "default_branch": "main"}
	return &workflowRun{w, workflow.Jobs, id, 1, event, object{}}
}

func (r *workflowRun) artifact(run, name string) string {
	return r.path("artifacts/" + run + "/" + name)
}

func (r *workflowRun) matrix(name string) []any {
	return scope{"needs": r.needs}.evaluate(r.jobs[name].Strategy.Matrix).(object)["include"].([]any)
}

// job runs one job, or one leg of it, and reports whether it succeeded.
func (r *workflowRun) job(name string, leg any, afterFailure bool, variables ...string) bool {
	m, job := r.agent(variables...), r.jobs[name]
	temp := m.in("../temp")
	event, _ := json.Marshal(r.event)
	temp.write("event.json", string(event))
	m = m.with(pairs(job.Env)...).with("GITHUB_ACTIONS=true", "GITHUB_API_URL="+r.forge.API, "GITHUB_REPOSITORY=acme/shop",
		"GITHUB_SERVER_URL=https://github.example", "GITHUB_RUN_ID="+strconv.Itoa(r.id), "GITHUB_RUN_ATTEMPT="+strconv.Itoa(r.attempt),
		"GITHUB_SHA=commit"+strconv.Itoa(r.id), "GITHUB_REF=refs/heads/main", "GITHUB_EVENT_PATH="+temp.path("event.json"),
		"GITHUB_WORKSPACE="+m.dir, "GITHUB_PATH="+temp.path("path"), "GITHUB_STEP_SUMMARY="+temp.path("summary"),
		"RUNNER_TEMP="+temp.dir, "RUNNER_OS=Linux", "RUNNER_ARCH=X64")
	s := scope{"needs": r.needs, "matrix": leg, "runner": object{"temp": temp.dir}, "steps": object{}, "github": object{
		"token": forgetest.Token, "repository": "acme/shop", "repository_owner": "acme", "run_attempt": r.attempt, "event": r.event,
	}}
	if !s.allows(job.If, afterFailure) {
		r.Fatalf("the job %s was skipped", name)
	}
	ok := r.steps(m, s, job.Steps)
	outputs := object{}
	for name, value := range job.Outputs {
		outputs[name] = s.expand(value)
	}
	r.needs[name] = object{"outputs": outputs}
	return ok
}

func (r *workflowRun) steps(m machine, s scope, steps []step) bool {
	failed := false
	for _, step := range steps {
		if !s.allows(step.If, failed) {
			continue
		}
		outputs, perform := object{}, runStep
		if step.Uses != "" {
			perform = r.use
		}
		ok := perform(m, s, step, outputs)
		s["steps"].(object)[step.ID] = object{"outputs": outputs, "outcome": map[bool]string{true: "success", false: "failure"}[ok]}
		if !ok && step.Lenient {
			r.Errorf("a step failed, although the job goes on: %s", step.Run)
		}
		failed = failed || !ok
	}
	return !failed
}

func runStep(m machine, s scope, step step, outputs object) bool {
	m.write("../temp/output", "")
	path := append(strings.Fields(m.read("../temp/path")), m.getenv("PATH"))
	m = m.with("GITHUB_OUTPUT="+m.path("../temp/output"), "PATH="+strings.Join(path, ":"))
	for name, value := range step.Env {
		m = m.with(name + "=" + s.expand(value))
	}
	_, ok := m.try(s.expand(step.Run))
	for line := range strings.Lines(m.read("../temp/output")) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		outputs[name] = value
	}
	return ok
}

func (r *workflowRun) use(m machine, s scope, step step, outputs object) bool {
	input := func(name string) string { return s.expand(step.With[name]) }
	run := cmp.Or(input("run-id"), strconv.Itoa(r.id))
	switch action, _, _ := strings.Cut(step.Uses, "@"); action {
	case "actions/setup-node":
	case "actions/checkout":
		m.run(`git clone -q --depth 1 "$1" "$2"`, "file://"+r.path("forge/"+cmp.Or(input("repository"), "acme/shop")+".git"), cmp.Or(input("path"), "."))
	case "actions/cache/restore":
		outputs["cache-hit"] = exists(r.path("cache/" + input("key")))
		m.copy(r.path("cache/"+input("key")), input("path"))
	case "actions/cache/save":
		m.copy(input("path"), r.path("cache/"+input("key")))
	case "actions/upload-artifact":
		artifact := r.artifact(run, input("name"))
		if exists(artifact) && input("overwrite") != "true" {
			return false
		}
		r.check(os.RemoveAll(artifact))
		m.copy(input("path"), artifact)
		outputs["artifact-url"] = "https://github.example/artifacts/" + run
	case "actions/download-artifact":
		matches, _ := filepath.Glob(r.artifact(run, input("name")+input("pattern")))
		for _, match := range matches {
			into := input("path")
			if len(matches) > 1 && input("merge-multiple") != "true" {
				into += "/" + filepath.Base(match)
			}
			m.copy(match, into)
		}
	default:
		return r.composite(m.with("GITHUB_ACTION_PATH="+m.path(action)), s, step)
	}
	return true
}

func (r *workflowRun) composite(m machine, outer scope, call step) bool {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	m.decodeYAML(call.Uses+"/action.yml", &action)
	inputs := object{}
	for name, input := range action.Inputs {
		inputs[name] = outer.expand(cmp.Or(call.With[name], input.Default))
	}
	inner := maps.Clone(outer)
	inner["inputs"], inner["steps"] = inputs, object{}
	return r.steps(m, inner, action.Runs.Steps)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
