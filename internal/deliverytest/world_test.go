package deliverytest

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/repmerge/repmerge/internal/forgetest"
)

// machine runs commands in one folder.
type machine struct {
	*testing.T
	dir string
	env []string
}

// newMachine drops the variables of any CI that runs these tests, so that none can name a real forge.
func newMachine(t *testing.T) machine {
	if os.Getenv("DELIVERY_TOOLS") == "" {
		t.Skip("run by make test-delivery")
	}
	ofCI := func(variable string) bool {
		return slices.ContainsFunc(strings.Fields("GITHUB_ GH_ GITLAB_ CI_ CIRCLE BUILD JENKINS_ TF_BUILD SYSTEM_ RUNNER_ REPMERGE_ MAKE"),
			func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	}
	return machine{t, t.TempDir(), append(slices.DeleteFunc(os.Environ(), ofCI), "CI=true", "npm_config_audit=false")}
}

func (m machine) in(dir string) machine {
	m.dir = m.path(dir)
	m.check(os.MkdirAll(m.dir, 0o777))
	return m
}

func (m machine) with(variables ...string) machine {
	m.env = slices.Concat(m.env, variables)
	return m
}

func (m machine) getenv(name string) (value string) {
	for _, variable := range m.env {
		if rest, ok := strings.CutPrefix(variable, name+"="); ok {
			value = rest
		}
	}
	return value
}

func (m machine) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.dir, name)
}

func (m machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// try runs a script as the CI systems do, stopping at the first command that fails.
func (m machine) try(script string, args ...string) (output string, ok bool) {
	cmd := exec.CommandContext(m.Context(), "bash", append([]string{"-eo", "pipefail", "-c", script, "step"}, args...)...)
	cmd.Dir, cmd.Env = m.dir, m.env
	content, err := cmd.CombinedOutput()
	m.Logf("$ %s\n%s", script, content)
	return strings.TrimSpace(string(content)), err == nil
}

func (m machine) run(script string, args ...string) string {
	m.Helper()
	output, ok := m.try(script, args...)
	if !ok {
		m.FailNow()
	}
	return output
}

func (m machine) read(name string) string {
	m.Helper()
	content, err := os.ReadFile(m.path(name))
	if !errors.Is(err, os.ErrNotExist) {
		m.check(err)
	}
	return string(content)
}

func (m machine) write(name, content string) {
	m.Helper()
	m.check(os.WriteFile(m.path(name), []byte(content), 0o666))
}

// copy lays a folder's content over another's, if the first exists.
func (m machine) copy(from, to string) {
	m.run(`if [ -d "$1" ]; then mkdir -p "$2" && cp -R "$1/." "$2"; fi`, from, to)
}

func (m machine) decodeYAML(name string, value any) {
	m.Helper()
	m.check(yaml.Unmarshal([]byte(m.read(name)), value))
}

const commitAll = `git init -q -b main && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm Start`

// publishSource makes a git repository of this checkout as it is now, and gives its URL.
func (m machine) publishSource(dir string) string {
	source := m.in(dir)
	source.run(`git -C "$1" ls-files -z --cached --others --exclude-standard | tar -C "$1" --null --ignore-failed-read -T - -cf - | tar -xf -`, checkoutRoot(m))
	source.run(commitAll)
	return "file://" + source.dir
}

func checkoutRoot(m machine) string {
	root, err := filepath.Abs("../..")
	m.check(err)
	return root
}

// world is a forge with a Jest project and a copy of repmerge, both under the account acme.
type world struct {
	machine
	forge          *forgetest.Server
	origin, source string
	examples       string
}

// The project has fewer files than the recipes have shards. One test fails when FLAKE is set.
var projectFiles = map[string]string{
	"package.json":         `{"name": "shop"}`,
	"package-lock.json":    `{"name": "shop", "lockfileVersion": 3, "packages": {"": {"name": "shop"}}}`,
	"cart total.test.js":   `test("adds up", () => {});`,
	"[id] $HOME's.spec.js": `test("opens", () => {}); test("closes", () => {});`,
	"pay.test.js":          `test("pays by card", () => expect(process.env.FLAKE).toBeFalsy());`,
}

func newWorld(t *testing.T, forge string) *world {
	w := &world{machine: newMachine(t)}
	w.forge, w.examples = forgetest.New(t, forge), filepath.Join(checkoutRoot(w.machine), "examples")
	w.forge.Open("acme", "fix", "head")
	w.source = w.publishSource("forge/acme/repmerge.git")

	project := w.in("project")
	for name, content := range projectFiles {
		project.write(name, content)
	}
	project.run(commitAll+` && git clone -q --bare . "$1"`, w.path("forge/acme/shop.git"))
	w.origin = "file://" + w.path("forge/acme/shop.git")
	// Node looks upwards, so every job finds Jest here although the project's own "npm ci" installs nothing.
	w.check(os.Symlink(filepath.Join(os.Getenv("DELIVERY_TOOLS"), "node_modules"), w.path("node_modules")))
	return w
}

// agent gives a job a new, empty workspace.
func (w *world) agent(variables ...string) machine {
	dir, err := os.MkdirTemp(w.dir, "job")
	w.check(err)
	return w.in(filepath.Join(dir, "work")).with(variables...)
}

func (w *world) checkout(m machine) machine {
	m.run(`git clone -q --depth 1 "$1" .`, w.origin)
	return m
}

// history gives the commit of the ref that holds it, or "".
func (w *world) history() string {
	return w.run(`git ls-remote "$1" refs/repmerge/history`, w.origin)
}

// expect checks a report, whatever the shards did, against the project's four tests.
func (w *world) expect(report, verdict string, failed, flaky int) {
	w.Helper()
	var summary struct {
		Verdict  string
		Counts   struct{ Tests, Failed, Flaky int }
		Problems []any
	}
	w.check(json.Unmarshal([]byte(w.read(filepath.Join(report, "summary.json"))), &summary))
	if counts := summary.Counts; summary.Verdict != verdict || counts.Tests != 4 || counts.Failed != failed || counts.Flaky != flaky || len(summary.Problems) > 0 {
		w.Fatalf("got %+v, want %s with %d failed and %d flaky of 4", summary, verdict, failed, flaky)
	}
}

// expectComment requires a request to have one comment, which holds the given text.
func (w *world) expectComment(number int, text string) {
	w.Helper()
	if comments := w.forge.Requests[number-1].Comments; len(comments) != 1 {
		w.Fatalf("%d comments, want 1", len(comments))
	} else if !strings.Contains(comments[0].Body, text) {
		w.Fatalf("%q is not in the comment:\n%s", text, comments[0].Body)
	}
}

func pairs(variables map[string]string) (list []string) {
	for name, value := range variables {
		list = append(list, name+"="+value)
	}
	return list
}
