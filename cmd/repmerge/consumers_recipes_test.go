package main

import (
	"path/filepath"
	"testing"
)

// Each script in examples/runners leaves what the merge needs, with failures, after a re-run,
// and when the runner does not start.
func TestConsumerRecipes(t *testing.T) {
	needConsumers(t)
	for _, runner := range []struct{ script, project, env, args string }{
		{"pytest", "pytest", "", ""},
		{"go", "go", "", "./..."},
		{"playwright", "javascript", "", ""},
		{"maven", "java", "JAVA_HOME=/usr/lib/jvm/default-java", "-o -Dmaven.repo.local=/usr/share/maven-repo -Dout=target/surefire-reports " +
			"org.apache.maven.plugins:maven-compiler-plugin:3.10.1:testCompile org.apache.maven.plugins:maven-surefire-plugin:2.22.3:test"},
		{"gradle", "java", "JAVA_HOME=$TOOLS/conda/lib/jvm GRADLE_USER_HOME=$TOOLS/gradle", "--offline --no-daemon -Pout=build/test-results/test test"},
	} {
		t.Run(runner.script, func(t *testing.T) {
			t.Parallel()
			p := newSampleProject(t, runner.project)
			script, err := filepath.Abs("../../examples/runners/" + runner.script + ".sh")
			if err != nil {
				t.Fatal(err)
			}
			shard := func(attempt string, passes bool, args string, env ...string) {
				p.run(runner.env+` "$SCRIPT" `+runner.args+args, passes, append(env, "SCRIPT="+script, "RESULTS=results/shard-1-of-1/attempt-"+attempt)...)
			}
			shard("1", false, "", "FAIL=1")
			repmerge(t, p.dir, 1, "merge", "results")
			shard("2", true, "")
			requireText(t, repmerge(t, p.dir, 0, "merge", "results"), "flaky")
			shard("3", false, " --no-such-option")
			repmerge(t, p.dir, 0, "merge", "results", "--exit-zero")
			requireText(t, readFile(t, filepath.Join(p.dir, "report/summary.json")), `!"verdict": "pass"`, `"verdict": "`)
		})
	}
}
