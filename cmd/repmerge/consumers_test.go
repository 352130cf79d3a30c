package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

// consumerTools links the npm packages into dir, and gives the variables that the other tools need.
func consumerTools(dir string) (env []string, err error) {
	tools := os.Getenv("CONSUMER_TOOLS")
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return []string{
		"PATH=" + strings.Join([]string{tools + "/bin", tools + "/node_modules/.bin", tools + "/conda/bin", os.Getenv("PATH")}, ":"),
		"TOOLS=" + tools, "HOME=" + dir, "GOCACHE=" + filepath.Join(cache, "go-build"), "GOTOOLCHAIN=local", "LC_ALL=C.UTF-8",
		"npm_config_update_notifier=false",
	}, os.Symlink(tools+"/node_modules", filepath.Join(dir, "node_modules"))
}

func needConsumers(t *testing.T) {
	if os.Getenv("CONSUMER_TOOLS") == "" {
		t.Skip("run by 'make test-consumers'")
	}
	t.Parallel()
}

func TestConsumerSplitters(t *testing.T) {
	needConsumers(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/consumers/splitters",
		Setup: func(env *testscript.Env) error {
			variables, err := consumerTools(env.WorkDir)
			env.Vars = append(env.Vars, variables...)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "json": scriptJSON},
	})
}

// Each sample test logs a label to $RAN, and fails if the label starts with "bad" and $FAIL is set.
func TestConsumerRunners(t *testing.T) {
	needConsumers(t)
	for _, runner := range []struct{ name, project, program, everything string }{
		{"pytest", "pytest", "pytest --junitxml=$OUT/{n}.xml", ""},
		{"go", "go", "gotestsum --junitfile $OUT/{n}.xml --", "./..."},
		{"jest", "javascript", "JEST_JUNIT_ADD_FILE_ATTRIBUTE=true JEST_JUNIT_OUTPUT_FILE=$OUT/{n}.xml jest --reporters=jest-junit", ""},
		{"vitest", "javascript", "vitest run --reporter=junit --outputFile=$OUT/{n}.xml", ""},
		{"playwright", "javascript", "PLAYWRIGHT_JSON_OUTPUT_FILE=$OUT/{n}.json playwright test --reporter=json", ""},
		{"maven", "java", "JAVA_HOME=/usr/lib/jvm/default-java mvn -o -Dmaven.repo.local=/usr/share/maven-repo -Dout=$OUT " +
			"org.apache.maven.plugins:maven-compiler-plugin:3.10.1:testCompile org.apache.maven.plugins:maven-surefire-plugin:2.22.3:test", ""},
		{"gradle", "java", "JAVA_HOME=$TOOLS/conda/lib/jvm GRADLE_USER_HOME=$TOOLS/gradle gradle --offline --no-daemon -Pout=$OUT test", ""},
	} {
		t.Run(runner.name, func(t *testing.T) {
			t.Parallel()
			p := newSampleProject(t, runner.project)
			all := p.run(strings.ReplaceAll(runner.program, "{n}", "1")+" "+runner.everything, false, "OUT=results", "FAIL=1")
			isBad := func(label string) bool { return strings.HasPrefix(label, "bad") }
			good := slices.DeleteFunc(slices.Clone(all), isBad)
			bad := slices.DeleteFunc(slices.Clone(all), func(label string) bool { return !isBad(label) })
			if len(good) < 3 || len(bad) < 3 {
				t.Fatalf("the sample ran only %q", all)
			}
			repmerge(t, p.dir, 1, "merge", "results", "-o", "report")

			expect := func(want []string, out string, args ...string) {
				t.Helper()
				script := repmerge(t, p.dir, 0, append([]string{"rerun", "--for", runner.name, "--command", runner.program}, args...)...)
				if got := p.run(script, true, "OUT="+out); !slices.Equal(got, want) {
					t.Errorf("%s\nran  %q\nwant %q", script, got, want)
				}
			}
			expect(bad, "retry", "report")
			repmerge(t, p.dir, 0, "merge", "results", "--retry", "retry", "-o", "green")
			expect(nil, "unused", "green")

			p.quarantineFailures("report")
			expect(good, "others", "--quarantined", "skip")
		})
	}
}

type sampleProject struct {
	*testing.T
	dir string
	env []string
}

func newSampleProject(t *testing.T, name string) sampleProject {
	p := sampleProject{T: t, dir: t.TempDir()}
	archive, err := txtar.ParseFile("testdata/consumers/runners/" + name + ".txtar")
	if err == nil {
		err = txtar.Write(archive, p.dir)
	}
	if err == nil {
		p.env, err = consumerTools(p.dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// run pipes a script to the shell, and gives the sorted labels of the tests that ran.
func (p sampleProject) run(script string, passes bool, env ...string) []string {
	p.Helper()
	log := filepath.Join(p.TempDir(), "ran")
	writeFile(p, log, "")
	shell := exec.CommandContext(p.Context(), "sh")
	shell.Dir, shell.Stdin, shell.Env = p.dir, strings.NewReader(script), slices.Concat(p.env, env, []string{"RAN=" + log})
	if output, err := shell.CombinedOutput(); (err == nil) != passes {
		p.Fatalf("%s\nended with %v:\n%s", script, err, output)
	}
	return slices.Sorted(strings.Lines(readFile(p, log)))
}

func (p sampleProject) quarantineFailures(report string) {
	entries := repmerge(p, p.dir, 0, "query", "--format", "json",
		"SELECT DISTINCT variant, suite, file, classname, name, runner, '2999-01-01' AS expires FROM attempts WHERE outcome = 'failed'", report)
	writeFile(p, filepath.Join(p.dir, ".repmerge/quarantine.yaml"), strings.Replace(entries, `"rows"`, `"version": 1, "tests"`, 1))
}
