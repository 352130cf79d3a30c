package main

import (
	"archive/zip"
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"
)

type object = map[string]any

const playwrightRoot = "/builds/airline/tests"

func (f *sourceFile) spec() string { return f.area + "/" + f.name + ".spec.ts" }

// idOf makes an id that is as hard to compress as a real one.
func idOf(digits int, parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, parts...)))[:digits]
}

func (f *sourceFile) testID(test testRun) string {
	return idOf(20, f.name) + "-" + idOf(20, f.name, test.title)
}

// byShard yields each shard's number and files.
func (w workload) byShard() iter.Seq2[int, []*sourceFile] {
	return func(yield func(int, []*sourceFile) bool) {
		var files []*sourceFile
		for file := range w.files() {
			if len(files) > 0 && file.shard != files[0].shard {
				if !yield(files[0].shard, files) {
					return
				}
				files = nil
			}
			files = append(files, file)
		}
		yield(files[0].shard, files)
	}
}

type stepRun struct {
	title    string
	start    time.Time
	duration time.Duration
	failed   bool
}

// steps splits an attempt in three. A failed one fails in the last.
func (a attemptRun) steps() (steps []stepRun) {
	third := (a.duration / 3).Truncate(time.Millisecond)
	for i := 0; i < 3 && a.duration > 0; i++ {
		pick := int(a.duration.Milliseconds()) + i
		title := actions[pick%len(actions)] + " the " + things[pick/len(actions)%len(things)]
		steps = append(steps, stepRun{title, a.start.Add(time.Duration(i) * third), third, i == 2 && a.failure != ""})
	}
	return steps
}

func (t testRun) expectedStatus() string {
	if t.skipped {
		return "skipped"
	}
	return "passed"
}

func (t testRun) status(attempt attemptRun) string {
	if attempt.failure != "" {
		return "failed"
	}
	return t.expectedStatus()
}

func (f *sourceFile) errors(attempt attemptRun) []object {
	if attempt.failure == "" {
		return []object{}
	}
	file, message := playwrightRoot+"/"+f.spec(), "Error: "+attempt.failure
	stack := fmt.Sprintf("%s\n    at check (%s/support/check.ts:14:9)\n    at %s:21:7", message, playwrightRoot, file)
	return []object{{"message": message, "stack": stack, "location": object{"file": file, "line": 21, "column": 7}}}
}

func playwrightConfig(shard, shards int) object {
	return object{
		"configFile": "../playwright.config.ts", "rootDir": playwrightRoot, "globalTimeout": 0, "maxFailures": 0, "tags": []string{},
		"metadata": object{"actualWorkers": 2}, "shard": object{"current": shard, "total": shards}, "version": "1.66.1", "workers": 2,
	}
}

func millisecondsOf(files []*sourceFile) int64 {
	last := slices.MaxFunc(files, func(a, b *sourceFile) int { return a.end.Compare(b.end) })
	return last.end.Sub(files[0].start).Milliseconds()
}

// writePlaywrightJSON writes a report per shard.
func writePlaywrightJSON(folder string, w workload) {
	for shard, files := range w.byShard() {
		var suites []object
		for _, file := range files {
			var specs []object
			for i, test := range file.tests {
				tests := []object{{"projectName": "chromium", "expectedStatus": test.expectedStatus(), "annotations": []object{}, "timeout": 30_000, "results": jsonResults(file, test)}}
				specs = append(specs, object{"title": test.title, "id": file.testID(test), "file": file.spec(), "line": 5 + 10*i, "column": 3, "tags": []string{}, "tests": tests})
			}
			suites = append(suites, object{"title": file.spec(), "file": file.spec(), "specs": specs})
		}
		report := object{
			"config": playwrightConfig(shard, w.shards), "suites": suites, "errors": []object{},
			"stats": object{"startTime": files[0].start, "duration": millisecondsOf(files)},
		}
		writeFile(filepath.Join(folder, fmt.Sprintf("report-%d.json", shard)), must(json.MarshalIndent(report, "", "  ")))
	}
}

func jsonResults(file *sourceFile, test testRun) (results []object) {
	for retry, attempt := range test.attempts {
		steps, stdout := []object{}, []object{}
		for _, step := range attempt.steps() {
			if steps = append(steps, object{"title": step.title, "duration": step.duration.Milliseconds()}); step.failed {
				steps[len(steps)-1]["error"] = file.errors(attempt)[0]
			}
		}
		if attempt.log != "" {
			stdout = append(stdout, object{"text": attempt.log})
		}
		results = append(results, object{
			"workerIndex": file.worker, "parallelIndex": file.worker, "retry": retry, "status": test.status(attempt),
			"startTime": attempt.start, "duration": attempt.duration.Milliseconds(), "errors": file.errors(attempt),
			"steps": steps, "stdout": stdout, "stderr": []object{}, "attachments": []object{}, "annotations": []object{},
		})
	}
	return results
}

// writeBlobs writes a blob report per shard.
func writeBlobs(folder string, w workload) {
	check(os.MkdirAll(folder, 0o777))
	for shard, files := range w.byShard() {
		out := must(os.Create(filepath.Join(folder, fmt.Sprintf("report-%d.zip", shard))))
		archive := zip.NewWriter(out)
		stream := bufio.NewWriter(must(archive.Create("report.jsonl")))
		emit := func(method string, params object) {
			must(fmt.Fprintf(stream, "{\"method\":%q,\"params\":%s}\n", method, must(json.Marshal(params))))
		}
		config, status := playwrightConfig(shard, w.shards), "passed"
		emit("onBlobReportMetadata", object{"version": 2, "userAgent": "Playwright/1.66.1 (x64; debian 12) node/20.20", "shard": config["shard"], "pathSeparator": "/"})
		emit("onConfigure", object{"config": config})
		emit("onProject", object{"project": blobProject(files)})
		emit("onBegin", object{})
		for _, file := range files {
			for _, test := range file.tests {
				if emitAttempts(emit, file, test); test.attempts[len(test.attempts)-1].failure != "" {
					status = "failed"
				}
			}
		}
		emit("onEnd", object{"result": object{"status": status, "startTime": files[0].start.UnixMilli(), "duration": millisecondsOf(files)}})
		check(stream.Flush())
		check(archive.Close())
		check(out.Close())
	}
}

func blobProject(files []*sourceFile) object {
	var suites []object
	for _, file := range files {
		at := func(line int) object { return object{"file": file.spec(), "line": line, "column": min(line, 3)} }
		var entries []object
		for i, test := range file.tests {
			entries = append(entries, object{
				"testId": file.testID(test), "title": test.title, "location": at(5 + 10*i),
				"retries": 1, "tags": []string{}, "repeatEachIndex": 0, "annotations": []object{},
			})
		}
		suites = append(suites, object{"title": file.spec(), "location": at(0), "entries": entries})
	}
	none := []object{}
	return object{
		"name": "chromium", "suites": suites, "metadata": object{}, "use": object{}, "repeatEach": 1, "retries": 1, "timeout": 30_000,
		"outputDir": "../test-results", "testDir": "", "snapshotDir": "",
		"testIgnore": none, "testMatch": none, "grep": none, "grepInvert": none, "dependencies": none,
	}
}

func emitAttempts(emit func(string, object), file *sourceFile, test testRun) {
	testID := file.testID(test)
	for retry, attempt := range test.attempts {
		id := idOf(32, testID, retry)
		emit("onTestBegin", object{"testId": testID, "result": object{
			"id": id, "retry": retry, "workerIndex": file.worker, "parallelIndex": file.worker, "startTime": attempt.start.UnixMilli(),
		}})
		if attempt.log != "" {
			emit("onStdIO", object{"testId": testID, "resultId": id, "type": "stdout", "data": attempt.log, "isBase64": false})
		}
		for i, step := range attempt.steps() {
			end := object{"id": idOf(32, id, i), "duration": step.duration.Milliseconds()}
			if step.failed {
				end["error"] = file.errors(attempt)[0]
			}
			begin := object{"id": end["id"], "title": step.title, "category": "test.step", "startTime": step.start.UnixMilli()}
			emit("onStepBegin", object{"testId": testID, "resultId": id, "step": begin})
			emit("onStepEnd", object{"testId": testID, "resultId": id, "step": end})
		}
		emit("onTestEnd", object{
			"test":   object{"testId": testID, "expectedStatus": test.expectedStatus(), "timeout": 30_000, "annotations": []object{}},
			"result": object{"id": id, "status": test.status(attempt), "duration": attempt.duration.Milliseconds(), "errors": file.errors(attempt)},
		})
	}
}
