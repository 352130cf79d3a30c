package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/repmerge/repmerge/result"
)

// suiteOf writes JUnit for tests such as "a b! c? d~": passed, failed, skipped and flaky.
func suiteOf(tests string) string {
	var cases strings.Builder
	for test := range strings.FieldsSeq(tests) {
		body := map[byte]string{'!': `<failure message="no"/>`, '?': `<skipped/>`, '~': `<flakyFailure message="no"/>`}[test[len(test)-1]]
		fmt.Fprintf(&cases, "<testcase classname=\"C\" name=%q time=\"0.1\">%s</testcase>\n", strings.TrimRight(test, "!?~"), body)
	}
	return "<testsuite name=\"C\">\n" + cases.String() + "</testsuite>\n"
}

func goSuiteOf(tests string) string {
	return strings.Replace(suiteOf(tests), "\n", `<properties><property name="go.version" value="go1"/></properties>`, 1)
}

type files map[string]string

// write takes content that starts with "=" as it stands, and any other as a list for suiteOf.
func (f files) write(t testing.TB) string {
	dir := t.TempDir()
	for name, content := range f {
		literal, isLiteral := strings.CutPrefix(content, "=")
		if !isLiteral {
			literal = suiteOf(content)
		}
		writeFile(t, filepath.Join(dir, "in", name), literal)
	}
	return dir
}

const cutOff = `=<testsuite name="C"><testcase classname="C" name="a"/><testcase classname="C" name="b">`

var rules = []struct {
	name  string
	files files
	args  string
	want  string // the verdict, then the counts that are not zero
	says  string // a pattern for the problems and notes
}{
	{"shards from one", files{"shard-1.xml": "a", "shard_02.xml": "b"}, "--shards any", "pass passed=2", ""},
	{"padded numbers", files{"shard_01/j.xml": "a", "shard_02/j.xml": "b"}, "--shards 2", "pass passed=2", ""},
	{"first shard missing", files{"shard-2.xml": "a", "shard-3.xml": "b"}, "", "incomplete passed=2", "^shard 1 is missing"},
	{"a range missing", files{"shard-1-of-5.xml": "a", "shard-5-of-5.xml": "b"}, "", "incomplete passed=2", "shards 2 to 4 of 5 are missing"},
	{"check turned off", files{"shard-3-of-5.xml": "a"}, "--shards any", "pass passed=1", ""},
	{"fail outranks incomplete", files{"shard-1-of-2.xml": "a!"}, "", "fail failed=1", "shard 2 of 2"},
	{"a folder with no report", files{"shard-1/j.xml": "a", "shard-2/log.txt": "=boom"}, "", "incomplete passed=1", "shard 2 is missing"},
	{"another leg cannot stand in", files{"linux/shard-1.xml": "a", "windows/shard-2.xml": "b"}, "--shards 2", "incomplete passed=2", "from linux/shard-N"},
	{"one total and no number in common", files{"x7-shard-1-of-2/j.xml": "a", "k9-shard-2-of-2/j.xml": "b"}, "", "pass passed=2", ""},
	{"a copy cannot stand in", files{"shard-1.xml": "a", "shard-2.xml": "a"}, "--shards 2", "incomplete passed=1", "shard 2 of 2"},
	{"a stray copy starts no set", files{"shard-1.xml": "a", "shard-2.xml": "b", "copy/shard-2.xml": "b"}, "", "pass passed=2", ""},
	{"legs with equal bytes", files{"a/shard-1.xml": "a", "a/shard-2.xml": "b", "b/shard-1.xml": "a", "b/shard-2.xml": "c"}, "", "pass passed=3", ""},
	{"a class is no shard", files{"TEST-db.Shard3.xml": "a", "TEST-db.B.xml": "b"}, "--shards 1", "pass passed=2", ""},
	{"too few unnumbered", files{"a/j.xml": "a", "b/j.xml": "b", "b/k.xml": "c"}, "--shards 3", "incomplete passed=3", "expects 3 shards, and 2"},
	{"too many unnumbered", files{"a.xml": "a", "b.xml": "b"}, "--shards 1", "incomplete passed=2", "expects 1"},
	{"declared sets", files{"jest-shard-1.xml": "a", "jest-shard-2.xml": "b", "py-a/j.xml": "c"}, "--shards jest-*=2 --shards py-*=1", "pass passed=3", ""},
	{"an empty shard", files{"shard-1.xml": "a", "shard-2.xml": "=<testsuites/>"}, "--shards 2", "pass passed=1", ""},
	{"Playwright lists nothing", files{"shard-1.xml": "a", "shard-2.xml": `=<testsuites id="" name=""></testsuites>`}, "", "incomplete passed=1", "global setup"},
	{"Playwright lists nothing and exits 0", files{"shard-1/j.xml": "a", "shard-2/j.xml": `=<testsuites id="" name=""/>`, "shard-2/exit-code": "=0"}, "", "pass passed=1", ""},
	{"no tests", files{"j.xml": "=<testsuites/>"}, "", "incomplete", "no tests"},
	{"no tests allowed", files{"j.xml": "=<testsuites/>"}, "--allow-empty", "pass", ""},
	{"damage is not emptiness", files{"j.xml": "="}, "--allow-empty", "incomplete", "the file is empty"},
	{"a failed download", files{"a.xml": "a", "b.xml": `={"message": "Not Found"}`, "template.xml": "={% block %}"}, "", "incomplete passed=1", "^in/b.xml: the file holds JSON[^;]*$"},
	{"suites inside another root", files{"a.xml": "a", "b.xml": "=<report><build/>" + suiteOf("b!") + "</report>"}, "", "fail passed=1 failed=1", "^$"},
	{"XML that only quotes suites", files{"a.xml": "a", "b.xml": "=<doc><![CDATA[" + suiteOf("b!") + "]]></doc>"}, "", "pass passed=1", "^$"},
	{"fail on flaky", files{"j.xml": "a~"}, "--fail-on-flaky", "fail flaky=1", ""},

	{"a failure explains its status", files{"shard-1/j.xml": "a!", "shard-1/exit-code": "=1\r\n"}, "", "fail failed=1", "^$"},
	{"a flake explains no status", files{"j.xml": "a~", "exit-code": "=1"}, "", "incomplete flaky=1", "ended with 1"},
	{"a status with no report", files{"a/j.xml": "a", "b/exit-code": "=0"}, "", "incomplete passed=1", "no report lies beside it"},
	{"an unreadable status", files{"j.xml": "a", "exit-code": "="}, "", "incomplete passed=1", "neither an exit code"},
	{"a status that a glob leaves out", files{"shard-1/junit/j.xml": "a", "shard-1/exit-code": "=137"}, "in/**/*.xml", "incomplete passed=1", "137"},
	{"nothing explains cancelled", files{"j.xml": "a!"}, "--runner-status cancelled", "fail failed=1", "cancelled"},
	{"a good status", files{"j.xml": "a"}, "--runner-status Success", "pass passed=1", ""},

	{"a later failure decides", files{"attempt-1/j.xml": "a b!", "attempt-2/j.xml": "a! b"}, "", "fail flaky=1 failed=1", ""},
	{"the same failure after a pass", files{"attempt-1/j.xml": "a!", "attempt-2/j.xml": "a", "attempt-3/j.xml": "a!"}, "", "fail failed=1", ""},
	{"Bazel fails as it did before", files{"t/test_attempts/attempt_1.xml": "a!", "t/test_attempts/attempt_2.xml": "a b!", "t/test.xml": "a!"}, "", "fail failed=2", ""},
	{"attempts count as numbers", files{"j-attempt-9.xml": "a!", "j-attempt-10.xml": "a"}, "--shards 1", "pass flaky=1", ""},
	{"an unmarked copy is the first", files{"shard-1/j.xml": "a!", "shard-1-attempt-2/j.xml": "a"}, "", "pass flaky=1", ""},
	{"a later skip clears nothing", files{"attempt-1/j.xml": "a! b", "attempt-2/j.xml": "a? b?"}, "", "fail passed=1 failed=1", ""},
	{"another shard's attempt clears nothing", files{"linux/attempt-1/j.xml": "a!", "windows/attempt-2/j.xml": "a"}, "", "fail passed=1 failed=1", "--variant"},
	{"a whole copy clears damage", files{"attempt-1/j.xml": cutOff, "attempt-1/exit-code": "=137", "attempt-2/j.xml": "a b c"}, "", "pass passed=3", ""},
	{"a partial copy clears no damage", files{"attempt-1/j.xml": cutOff, "attempt-2/j.xml": "b"}, "", "incomplete passed=2", "cut off"},
	{"a damaged later copy", files{"attempt-1/j.xml": "a b", "attempt-2/j.xml": cutOff}, "", "incomplete passed=1 incomplete=1", "cut off"},
	{"a re-run of a shard that wrote nothing", files{"shard-1/attempt-1/exit-code": "=137", "shard-1/attempt-2/j.xml": "a"}, "", "pass passed=1", ""},
	{"a re-run that wrote nothing", files{"shard-1/attempt-1/j.xml": "a", "shard-1/attempt-2/exit-code": "=137"}, "", "incomplete passed=1", "137"},
	{"a re-run gets past a suite error", files{"attempt-1/j.xml": `=<testsuite name="C"><error/></testsuite>`, "attempt-2/j.xml": "a"}, "", "pass passed=1", "got past it"},
	{"a re-run omits the suite in error", files{"attempt-1/j.xml": `=<testsuite name="D"><error/></testsuite>`, "attempt-2/j.xml": "a"}, "", "fail passed=1 failed=1", ""},
	{"which of two namesakes ran again", files{"attempt-1/j.xml": "a! a", "attempt-2/j.xml": "a"}, "", "fail passed=2 failed=1", ""},
	{"Bazel's attempts", files{"t/test.xml": "a b", "t/test_attempts/attempt_1.xml": "a! b", "u/test.xml": "c"}, "--shards 2", "pass passed=2 flaky=1", ""},
	{"a named retry", files{"shard-1/j.xml": "a! b", "shard-1/exit-code": "=1", "again/j.xml": "a"}, "--shards 1 --retry in/again", "pass passed=1 flaky=1", ""},
	{"a retry does not explain a kill", files{"s/j.xml": "a!", "s/exit-code": "=137", "again/j.xml": "a"}, "--retry in/again", "incomplete flaky=1", "137"},
	{"one retry for two failures", files{"linux/j.xml": "a! b", "windows/j.xml": "a! c", "again/j.xml": "a"}, "--retry in/again", "fail passed=3 failed=2", ""},
	{"no retry across variants", files{"linux/j.xml": "a!", "windows/j.xml": "a"}, "--variant in/{variant}/** --retry in/windows", "fail passed=1 failed=1", ""},
	{"variants keep equal bytes apart", files{"l/j.xml": "a", "w/j.xml": "a"}, "--variant linux=in/l --variant windows=./in/w/", "pass passed=2", ""},
	{"a variant that never arrived", files{"l/j.xml": "a"}, "--variant linux=in/l --variant windows=in/w", "incomplete passed=1", "in/w"},

	{"repeats are tests", files{"j.xml": "a! a"}, "", "fail passed=1 failed=1", "--repeats retries"},
	{"repeats as retries", files{"j.xml": "a! a! a b! b!"}, "--repeats retries", "fail flaky=1 failed=1", ""},
	{"a pass then a failure", files{"j.xml": "a a!"}, "--repeats retries", "fail passed=1 failed=1", ""},
	{"a failure then two passes", files{"j.xml": "a! a a"}, "--repeats retries", "fail passed=2 failed=1", ""},
	{"go test -count", files{"j.xml": "=" + goSuiteOf("A! A B B")}, "--repeats retries", "fail passed=3 failed=1", ""},
	{"a Go parent passes twice", files{"j.xml": "=" + goSuiteOf("A/x! A/y! A! A/x A A/y A")}, "--repeats retries", "pass flaky=3", ""},
	{"a retry of a Go test that panicked", files{"j.xml": "=" + strings.Replace(goSuiteOf("A!"), `"no"/>`, `"Failed">panic: no</failure>`, 1), "again.xml": "=" + goSuiteOf("A")},
		"--retry in/again.xml", "incomplete flaky=1", "did not run"},
	{"an aggregate with no times", files{"a.xml": "a", "b.xml": "b!", "all.xml": "=<testsuites>" + suiteOf("a") + suiteOf("b!") + "</testsuites>"}, "--shards 2", "fail passed=1 failed=1", ""},
	{"a subset is no copy", files{"linux/j.xml": "a b", "windows/j.xml": "a"}, "", "pass passed=3", ""},
	{"Flank's raw results", files{"JUnitReport.xml": "a~ b", "m/Pixel/test_result_1.xml": "a! b", "m/Pixel-rerun_1/test_result_1.xml": "a b"}, "", "pass passed=1 flaky=1", ""},

	{"unrelated files", files{"j.xml": "a", "pom.xml": "=<project/>", "p.json": "={}", "notes.txt": "=hello"}, "", "pass passed=1", "^$"},
	{"an unrelated file that was named", files{"j.xml": "a", "pom.xml": "=<project/>"}, "in/j.xml in/pom.xml", "incomplete passed=1", "pom.xml: not a test report"},
	{"a missing path", files{"j.xml": "a"}, "in/j.xml in/gone.xml", "incomplete passed=1", "in/gone.xml does not exist"},
	{"a glob that matches nothing", files{"j.xml": "a"}, "in/j.xml in/**/x*.xml", "incomplete passed=1", "matches nothing"},
	{"a folder with nothing", files{"a/j.xml": "a", "b/notes.txt": "=hello"}, "in/a in/b", "incomplete passed=1", "in/b holds no test results"},
	{"a name that looks like a glob", files{"[id].xml": "a"}, "in/[id].xml", "pass passed=1", ""},
	{"tags out of balance", files{"j.xml": "=<testsuite>\n<testcase name='a'/>\n<b></c></testsuite>"}, "", "incomplete passed=1", `j.xml:3: malformed XML: <b> is closed by </c>`},
	{"a failed download", files{"a.xml": "a", "junit.xml": "=<html>502</html>"}, "", "incomplete passed=1", "<html>"},
	{"text for XML", files{"a.xml": "a", "b.xml": "=Killed"}, "", "incomplete passed=1", "b.xml"},
	{"JSON cut off early", files{"a.xml": "a", "b.json": `={"con`}, "", "incomplete passed=1", "b.json.*cut off"},
	{"nesting past the limit", files{"j.xml": "=" + strings.Repeat("<testsuite>", 600)}, "", "incomplete", "nested more than 512"},
	{"attributes past the limit", files{"j.xml": "=<testsuite " + strings.Repeat(`a="b" `, 2000) + "/>"}, "", "incomplete", "more than 1000 attributes"},
	{"node's failed parent", files{"j.xml": "=<testsuites><testcase name='a' classname='test'/><!-- fail 1 --></testsuites>"}, "", "fail passed=1 failed=1", ""},
	{"node's failed todo", files{"j.xml": `=<testsuites><testcase name="a"><skipped type="todo"/><failure/></testcase><!-- fail 0 --></testsuites>`}, "", "pass skipped=1", ""},
	{"CTest", files{"j.xml": `=<testsuite><testcase name="a" classname="a" status="notrun"><skipped message="Unable to find executable"/></testcase>
		<testcase name="b" classname="b" status="notrun"><skipped message="SKIP_RETURN_CODE=4"/></testcase></testsuite>`}, "", "incomplete skipped=1 incomplete=1", ""},
	{"a failure, then a skipped retry", files{"j.xml": `=<testsuite><testcase name="a"><flakyFailure/><skipped/></testcase></testsuite>`}, "", "pass skipped=1", ""},
	{"Playwright was interrupted", files{"j.xml": `=<testsuites id="" name=""><testsuite name="a.spec.ts" timestamp="2026-01-01T00:00:00.100Z">
		<testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite></testsuites>`}, "", "incomplete passed=1 skipped=1", "interrupted"},
}

func TestVerdictRules(t *testing.T) {
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields(rule.args)
			if !strings.HasPrefix(rule.args, "in/") {
				args = append(args, "in")
			}
			verdict, _, _ := strings.Cut(rule.want, " ")
			got, _ := mergeIn(t, rule.files.write(t), result.Verdict(verdict), args...)
			c := got.Counts
			counts := fmt.Sprintf("%s passed=%d flaky=%d failed=%d skipped=%d incomplete=%d", verdict, c.Passed, c.Flaky, c.Failed, c.Skipped, c.Incomplete)
			if counts = regexp.MustCompile(` \w+=0`).ReplaceAllString(counts, ""); counts != rule.want {
				t.Errorf("got %s, want %s", counts, rule.want)
			}
			var said []string
			for _, problem := range got.Problems {
				if said = append(said, problem.Message); problem.Remedy == "" {
					t.Errorf("%q has no remedy", problem.Message)
				}
			}
			if all := strings.Join(append(said, got.Notes...), "\n"); !regexp.MustCompile(rule.says).MatchString(all) {
				t.Errorf("said %q, want %q", all, rule.says)
			}
		})
	}
}
