package main

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/repmerge/repmerge/result"
)

type inputFiles = map[string]string

func writeInputs(t *testing.T, files inputFiles) (dir string) {
	dir = t.TempDir()
	for name, content := range files {
		writeFile(t, filepath.Join(dir, "in", name), content)
	}
	return dir
}

// allureFiles names each result as an adapter would. One is "NAME STATUS START STOP", with times in
// seconds, and then any further members.
func allureFiles(folder string, results ...string) inputFiles {
	files := inputFiles{}
	for i, description := range results {
		fields := append(strings.SplitN(description, " ", 5), `"links":[]`)
		id := fmt.Sprintf("%08x-0000-4000-8000-000000000000", i)
		files[folder+id+"-result.json"] = fmt.Sprintf(
			`{"uuid":"u%d","name":%q,"fullName":"shop.CartTest.%[2]s","historyId":"h-%[2]s","status":%q,"start":17724420%02s000,"stop":17724420%02s000,%s}`,
			i, fields[0], fields[1], fields[2], fields[3], fields[4])
	}
	return files
}

func together(sets ...inputFiles) inputFiles {
	files := inputFiles{}
	for _, set := range sets {
		maps.Copy(files, set)
	}
	return files
}

func onDevice(device, pool string) string {
	members := fmt.Sprintf(`"stage":"scheduled","labels":[{"name":"host","value":%q}]`, device)
	if pool != "" {
		members += fmt.Sprintf(`,"attachments":[{"name":"Log","type":"text/plain","source":"/ci/out/logs/%s/%s/a.log"}]`, pool, device)
	}
	return members
}

func inProcess(pid int) string {
	return fmt.Sprintf(`"labels":[{"name":"framework","value":"playwright"},{"name":"titlePath","value":" >  > a.spec.ts"},{"name":"thread","value":"pid-%d-worker-1"}]`, pid)
}

// blobOf is a blob report of one test, whose attempt ends with the given status.
func blobOf(metadata, status, ending string) string {
	return `{"method":"onBlobReportMetadata","params":{` + metadata + `}}
{"method":"onConfigure","params":{"config":{"rootDir":"C:\\ci\\tests"}}}
{"method":"onProject","params":{"project":{"name":"eu","suites":[{"title":"cart\\a.spec.ts","entries":[{"title":"","entries":[
  {"testId":"t","title":"adds","location":{"file":"cart\\a.spec.ts","line":4}}]}]}]}}}
{"method":"onTestBegin","params":{"testId":"t","result":{"id":"r","parallelIndex":0,"startTime":1772442000000}}}
{"method":"onTestEnd","params":{"test":{"expectedStatus":"passed"},"result":{"id":"r","duration":5,"status":"` + status + `"}}}
{"method":"onEnd","params":{"result":{"status":"` + ending + `","startTime":1772442000000,"duration":9}}}
`
}

// playwrightJSONOf is a JSON report of one test with the given results.
func playwrightJSONOf(config, results string) string {
	return `{"config":{"rootDir":"/ci/tests"` + config + `},"suites":[{"title":"a.spec.ts","specs":[{"title":"adds","tests":[
		{"expectedStatus":"passed","results":[` + results + `]}]}]}]}`
}

func ctrfOf(summary, tests string) string {
	return `{"results":{"tool":{"name":"jest"},"summary":{` + summary + `},"tests":[` + tests + `]}}`
}

func goEvents(events ...string) string {
	var stream strings.Builder
	for _, event := range events {
		action, test, _ := strings.Cut(event, " ")
		fmt.Fprintf(&stream, `{"Time":"2026-03-02T09:00:00Z","Action":%q,"Package":"shop","Test":%q}`+"\r\n", action, test)
	}
	return stream.String()
}

const marathonJUnit = `<testsuite name="omni" timestamp="2026-03-02T09:00:09">
	<testcase classname="shop.CartTest" name="adds" time="1"><failure>no</failure></testcase></testsuite>`

var formatRules = []struct {
	name    string
	files   inputFiles
	verdict result.Verdict
	tests   string // the title and outcome of each
	problem string
}{
	{"allure retry", allureFiles("", "adds broken 1 2", "adds PASSED 2 3"), "pass", "shop.CartTest › adds flaky", ""},
	{"allure overlap", allureFiles("", "adds failed 1 3", "adds passed 2 4"), "fail", "shop.CartTest › adds failed|shop.CartTest › adds passed", ""},
	{"allure run twice", allureFiles("", "adds failed 1 2", "pays passed 2 3", "adds passed 4 5", "pays passed 5 6"), "fail",
		"shop.CartTest › adds failed|shop.CartTest › adds passed|shop.CartTest › pays passed|shop.CartTest › pays passed", ""},
	{"allure without times", allureFiles("", `adds failed 1 2 "start":null`, "adds passed 3 4"), "fail", "shop.CartTest › adds failed|shop.CartTest › adds passed", ""},
	{"allure skipped retry", allureFiles("", "adds failed 1 2", "adds skipped 3 4"), "fail", "shop.CartTest › adds failed", ""},
	{"allure unknown status", allureFiles("", "adds unknown 1 2"), "incomplete", "shop.CartTest › adds incomplete", "no result"},
	{"allure parameters", allureFiles("", `adds failed 1 2 "parameters":[{"name":"n","value":1}]`, `adds passed 3 4 "parameters":[{"name":"n","value":2}]`), "fail",
		"shop.CartTest › adds [n=1] failed|shop.CartTest › adds [n=2] passed", ""},
	{"allure shards in one folder", allureFiles("", "setup passed 1 2 "+inProcess(1), "setup passed 3 4 "+inProcess(2), "adds failed 5 6 "+inProcess(2), "adds passed 7 8 "+inProcess(2)),
		"pass", "a.spec.ts › adds flaky|a.spec.ts › setup passed|a.spec.ts › setup passed", ""},
	{"allure run error", together(allureFiles("", "adds passed 1 2"), inputFiles{"a-globals.json": `{"errors":[{"message":"no database"}]}`}), "fail",
		"(error outside tests) failed|shop.CartTest › adds passed", ""},
	{"allure renamed among unrelated files", inputFiles{
		"one.json": `{"uuid":"u","historyId":"h","name":"adds","status":"passed"}`, "scan-result.json": `{"name":"scan","status":"clean"}`,
		"site/categories.json": `{"shoes":`, "jest.json": `{"config":{"rootDir":"/a"}}`, "policy.json": `{"Action":"s3:Get"}`,
		"allure-report/data/attachments/1.xml": `<testsuite><testcase name="x"><failure/></testcase></testsuite>`,
	}, "pass", "adds passed", ""},
	{"allure damaged side file", together(allureFiles("", "adds passed 1 2"), inputFiles{"categories.json": `[{"name":`}), "incomplete", "shop.CartTest › adds passed", "categories.json"},

	{"marathon preventive retries", allureFiles("allure-results/",
		"adds passed 1 4 "+onDevice("a", "omni"), "adds failed 2 5 "+onDevice("b", ""), "pays passed 5 7 "+onDevice("a", ""), "pays passed 6 8 "+onDevice("b", ""),
		"ships broken 8 8 "+onDevice("b", ""), "ships passed 8 9 "+onDevice("a", "")),
		"pass", "[omni] shop.CartTest › adds flaky|[omni] shop.CartTest › pays passed|[omni] shop.CartTest › ships passed", ""},
	{"marathon pools", allureFiles("allure-results/", "adds failed 1 2 "+onDevice("a", "api-28"), "adds passed 3 4 "+onDevice("b", "api-34")),
		"fail", "[api-28] shop.CartTest › adds failed|[api-34] shop.CartTest › adds passed", ""},
	{"marathon lost device", allureFiles("allure-results/", "adds broken 1 2 "+onDevice("a", "")), "incomplete", "shop.CartTest › adds incomplete", "no result"},
	{"marathon junit decides", together(
		allureFiles("allure-results/", "adds failed 1 2 "+onDevice("a", ""), "adds passed 3 4 "+onDevice("b", "")),
		allureFiles("device-files/allure-results/", "adds failed 1 2", "adds passed 3 4"),
		inputFiles{"tests/omni/marathon_junit_report.xml": marathonJUnit}), "fail", "[omni] shop.CartTest › adds failed", ""},

	{"blob from windows", inputFiles{"report.jsonl": blobOf(`"version":2`, "passed", "passed")}, "pass", "[eu] cart/a.spec.ts › adds passed", ""},
	{"blob of a later version", inputFiles{"report.jsonl": blobOf(`"version":3`, "passed", "passed")}, "incomplete", "", "version 3"},
	{"blob that failed for no reason", inputFiles{"report.jsonl": blobOf(`"version":2`, "passed", "failed")}, "incomplete", "[eu] cart/a.spec.ts › adds passed", "no test in it failed"},
	{"blob that was interrupted", inputFiles{"report.jsonl": blobOf(`"version":2`, "passed", "interrupted")}, "incomplete", "[eu] cart/a.spec.ts › adds passed", "interrupted"},
	{"blob with an unknown status", inputFiles{"report.jsonl": blobOf(`"version":2`, "fine", "passed")}, "incomplete", "[eu] cart/a.spec.ts › adds incomplete", "no result"},
	{"blob sets", inputFiles{
		"a.jsonl": blobOf(`"version":2,"name":"linux","shard":{"current":1,"total":1}`, "passed", "passed"),
		"b.jsonl": strings.Replace(blobOf(`"version":2,"name":"windows","shard":{"current":1,"total":2}`, "passed", "passed"), "adds", "pays", 1),
	}, "incomplete", "[eu] cart/a.spec.ts › adds passed|[eu] cart/a.spec.ts › pays passed", "shard 2 of 2"},
	{"json re-run after a global set-up error", inputFiles{
		"attempt-1/a.json": `{"config":{"rootDir":"/ci/tests"},"suites":[],"errors":[{"message":"no database","location":{"file":"/ci/seed.ts"}}]}`,
		"attempt-2/a.json": playwrightJSONOf("", `{"status":"passed"}`),
	}, "pass", "a.spec.ts › adds passed", ""},
	{"json after npm's banner", inputFiles{"out.json": "\n> shop@1 test\n> playwright test\n\n" + playwrightJSONOf("", `{"status":"failed"}`)}, "fail", "a.spec.ts › adds failed", ""},
	{"json named like allure", inputFiles{"test-result.json": playwrightJSONOf("", `{"status":"timedOut"}`)}, "fail", "a.spec.ts › adds failed", ""},
	{"json serial pass then failure", inputFiles{"a.json": playwrightJSONOf("", `{"status":"passed"},{"status":"failed"}`)}, "pass", "a.spec.ts › adds flaky", ""},
	{"json fails on flaky", inputFiles{"a.json": playwrightJSONOf(`,"failOnFlakyTests":true`, `{"status":"failed"},{"status":"passed"}`)}, "incomplete", "a.spec.ts › adds flaky", "failOnFlakyTests"},

	{"ctrf statuses", inputFiles{"a.json": ctrfOf("", `{"name":"a","status":"passed","flaky":true},{"name":"b","status":"pending"},{"name":"c","status":"other"}`)},
		"incomplete", "a flaky|b skipped|c incomplete", "no result"},
	{"ctrf without its failure", inputFiles{"a.json": ctrfOf(`"failed":1`, `{"name":"a","status":"passed"}`)}, "incomplete", "a passed", "no test shows"},
	{"ctrf without some tests", inputFiles{"a.json": ctrfOf(`"tests":2`, `{"name":"a","status":"passed"}`)}, "incomplete", "a passed", "counts 2 tests"},

	{"go rerun stays red", inputFiles{"go.log": goEvents("start", "run TestA", "fail TestA", "start", "run TestA", "pass TestA", "pass")}, "fail",
		"shop › TestA failed|shop › TestA passed", "starts again"},
	{"go before 1.24", inputFiles{"go.json": "# old\nold/a.go:3:1: syntax error\nFAIL\told [build failed]\n" + goEvents("run TestA", "pass TestA", "pass")}, "fail",
		"old › TestMain failed|shop › TestA passed", ""},
	{"go killed", inputFiles{"go.json": goEvents("start", "run TestA", "pass TestA")}, "incomplete", "shop › TestA passed", "cut off"},
	{"go exit in a test", inputFiles{"go.json": goEvents("start", "run TestA", "pause TestA", "run TestB", "fail")}, "fail", "shop › TestA incomplete|shop › TestB failed", "crashed"},
}

func TestFormatRules(t *testing.T) {
	for _, rule := range formatRules {
		t.Run(rule.name, func(t *testing.T) {
			t.Parallel()
			dir := writeInputs(t, rule.files)
			got, report := mergeIn(t, dir, rule.verdict, "in")
			var tests []string
			for _, row := range decodeJSON[map[string][]struct {
				result.Identity
				Outcome string
			}](t, repmerge(t, dir, 0, "query", "--format", "json", "SELECT variant, suite, file, classname, name, outcome FROM tests", report))["rows"] {
				tests = append(tests, row.Title()+" "+row.Outcome)
			}
			if slices.Sort(tests); strings.Join(tests, "|") != rule.tests {
				t.Errorf("tests %q, want %q", strings.Join(tests, "|"), rule.tests)
			}
			if problems := fmt.Sprint(got.Problems); !strings.Contains(problems, rule.problem) || rule.problem == "" && len(got.Problems) > 0 {
				t.Errorf("problems %s, want %q", problems, rule.problem)
			}
		})
	}
}

func TestStepsSayWhereAnAttemptFailedOrRecovered(t *testing.T) {
	t.Parallel()
	const sql = "SELECT DISTINCT name, status, step, recovered_steps FROM attempts WHERE coalesce(step, recovered_steps) IS NOT NULL AND name LIKE '%s' ORDER BY 1, 2"
	dir := writeInputs(t, allureFiles("",
		`adds failed 1 2 "steps":[{"name":"fill","status":"passed"},{"name":"pay","status":"failed","steps":[{"name":"click","status":"broken"}]}]`,
		`pays passed 3 4 "steps":[{"name":"wait","status":"passed","steps":[{"name":"poll","status":"failed"},{"name":"poll","status":"passed"}]}]`))
	for _, c := range []struct{ input, names, want string }{
		{"in", "%", "adds,failed,click,\npays,passed,,poll\n"},
		// The passing retry shares a container with the fixture that broke the first attempt.
		{fixture(t, "runs/pytest-rerun-all-formats/in"), "test_setup_flaky", "test_setup_flaky,failed,cold_cache,\n"},
		// An expected failure has not recovered from anything.
		{fixture(t, "runs/pw-1.50-blob/in"), "%islands", ""},
	} {
		if got := queryCSV(t, dir, fmt.Sprintf(sql, c.names), c.input); got != c.want {
			t.Errorf("%s gives %q, want %q", c.input, got, c.want)
		}
	}
}

func TestAllureSideFilesDescribeTheRun(t *testing.T) {
	t.Parallel()
	dir := writeInputs(t, together(allureFiles("", `adds broken 1 2 "statusDetails":{"message":"socket\ntimeout"}`), inputFiles{
		"environment.properties": "# by CI\r\nCity : M\xfcnchen\r\nHome=C:\\users\\ci\r\nDB_PASSWORD=hunter2x\r\n",
		"environment.xml":        `<environment><parameter><key>Stand</key><value>staging-7</value></parameter></environment>`,
		"executor.json":          `{"name":"Jenkins","buildUrl":"https://ci.example.com/job/7"}`,
		"categories.json": `[{"name":"Assertions","matchedStatuses":["failed"]},
			{"name":"Partial","messageRegex":"timeout"},{"name":"Slow network","matchedStatuses":["broken"],"messageRegex":".*timeout"}]`,
	}))
	got, report := mergeIn(t, dir, result.VerdictFail, "in")
	page := readFile(t, filepath.Join(report, "index.html"))
	for text, want := range map[string]bool{"München": true, "staging-7": true, "Slow network": true, "Assertions": false, "Partial": false, "hunter2x": false} {
		if strings.Contains(page, text) != want {
			t.Errorf("that the page has %q should be %t", text, want)
		}
	}
	if got.Run.URL != "https://ci.example.com/job/7" || len(got.Problems) > 0 {
		t.Errorf("the link is %q, with the problems %v", got.Run.URL, got.Problems)
	}
}

func TestAllureCategoriesFollowJavaPatternsAndTheFlakyMark(t *testing.T) {
	t.Parallel()
	dir := writeInputs(t, together(allureFiles("",
		`adds failed 1 2 "statusDetails":{"message":"no socket"}`, `pays failed 1 2 "statusDetails":{"message":"no cart"}`,
		`marked failed 1 2 "statusDetails":{"message":"no socket","flaky":true}`,
		`slow failed 1 2 "statusDetails":{"message":"`+strings.Repeat("ab", 500)+`"}`), inputFiles{
		"categories.json": `[{"name":"Unclosed","messageRegex":"(x"},{"name":"Endless","messageRegex":"(?=a)((a|b|ab)+)+\\1c"},{"name":"Shaky","flaky":true},
			{"name":"Not the network","messageRegex":"no (?!socket).*"},{"name":"The rest","flaky":false}]`,
	}))
	got, report := mergeIn(t, dir, result.VerdictFail, "in")
	page := readFile(t, filepath.Join(report, "index.html"))
	for _, group := range []string{`["no socket","The rest"]`, `["no cart","Not the network"]`, `["no socket","Shaky"]`, `…","The rest"]`} {
		if !strings.Contains(page, group) {
			t.Errorf("the page lacks the group %s", group)
		}
	}
	if len(got.Notes) != 1 || !strings.Contains(got.Notes[0], `"Unclosed"`) {
		t.Errorf("the notes are %q", got.Notes)
	}
}

func TestMaskedValuesLeaveTraces(t *testing.T) {
	t.Parallel()
	const picture = "\x89PNG\r\n\x1a\n\x00"
	trace := zipOf(t, map[string]string{"test.trace": `{"fill":"s3cr3t/pw"}`, "resources/a.png": picture})
	dir := writeInputs(t, together(inputFiles{"whole.bin": trace, "cut.bin": trace[:len(trace)-30]},
		allureFiles("", `adds failed 1 2 "parameters":[{"name":"password","value":"s3cr3t/pw","mode":"masked"}],`+
			`"attachments":[{"name":"trace","source":"whole.bin"},{"name":"cut","source":"cut.bin"}]`)))
	_, report := mergeIn(t, dir, result.VerdictFail, "in")
	copies, _ := filepath.Glob(filepath.Join(report, "attachments/*"))
	if len(copies) != 1 {
		t.Fatalf("only the whole trace can be masked, but the report has %q", copies)
	}
	published, err := zip.OpenReader(copies[0])
	if err != nil {
		t.Fatal(err)
	}
	defer published.Close()
	for name, want := range map[string]string{"test.trace": `{"fill":"******"}`, "resources/a.png": picture} {
		if got, err := fs.ReadFile(published, name); string(got) != want {
			t.Errorf("%s holds %q: %v", name, got, err)
		}
	}
}

func TestMaskedValuesLeaveEveryFormat(t *testing.T) {
	t.Parallel()
	const pytest = `"status":"failed","labels":[{"name":"framework","value":"pytest"}],"start":1772442001000,"stop":1772442002000`
	dir := writeInputs(t, inputFiles{
		"allure/a-result.json": `{"name":"test_login[s3cr3t/pw]","fullName":"tests.test_a#test_login","historyId":"a",` + pytest + `,
			"parameters":[{"name":"password","value":"'s3cr3t/pw'","mode":"masked"}],"statusDetails":{"message":"bad s3cr3t/\u001b[7mpw\u001b[27m","trace":"GET /?p=s3cr3t%2Fpw"},
			"steps":[{"name":"send t0k3n-t0k3n","status":"failed","parameters":[{"name":"token","value":"t0k3n-t0k3n","mode":"hidden"}]}],
			"attachments":[{"name":"log","type":"text/plain","source":"log.txt"}]}`,
		"allure/b-result.json": `{"name":"Enters z9q","fullName":"tests.test_a#test_pin","historyId":"b",` + pytest + `,
			"parameters":[{"name":"pin","value":"'z9q'","mode":"masked"}]}`,
		"allure/log.txt": strings.Repeat("password s3cr3t/pw\n", 20_000),
		"junit.xml": `<testsuite name="pytest" timestamp="2026-03-02T09:00:00Z" time="9">
			<testcase classname="tests.test_a" name="test_login[s3cr3t/pw]"><failure/></testcase>
			<testcase classname="tests.test_a" name="test_pin[z9q]"><failure/></testcase>
			<testcase classname="tests.test_b" name="test_other"><failure message="saw s3cr3t/pw"/></testcase></testsuite>`,
	})
	got, report := mergeIn(t, dir, result.VerdictFail, "in")
	content := everythingIn(t, report) + queryCSV(t, dir, "SELECT * FROM attempts", report) + repmerge(t, dir, 1, "merge", "in")
	for _, secret := range []string{"s3cr3t", "t0k3n", "[z9q]", "Enters z9q"} {
		if strings.Contains(content, secret) {
			t.Errorf("%s is published", secret)
		}
	}
	if got.Counts.Tests != 3 || strings.Count(content, "password ******\n") < 20_000 {
		t.Errorf("%+v, or the log is not whole", got.Counts)
	}
}
