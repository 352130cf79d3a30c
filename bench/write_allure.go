package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// writeAllure writes the run as allure-playwright does: a file per attempt and per log, in a folder per shard.
func writeAllure(folder string, w workload) {
	for file := range w.files() {
		shard := filepath.Join(folder, fmt.Sprintf("shard-%d", file.shard))
		labels := []object{
			{"name": "language", "value": "javascript"}, {"name": "framework", "value": "playwright"},
			{"name": "host", "value": file.host}, {"name": "thread", "value": fmt.Sprintf("pid-4711-worker-%d", file.worker)},
			{"name": "parentSuite", "value": "chromium"}, {"name": "suite", "value": file.spec()},
		}
		for _, test := range file.tests {
			for retry, attempt := range test.attempts {
				id := idOf(32, file.name, test.title, retry)
				uuid := strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-")
				content := allureItem(test.title, test.status(attempt), attempt.start, attempt.duration, file.errors(attempt))
				content["uuid"], content["fullName"], content["labels"] = uuid, file.spec()+" › "+test.title, labels
				content["testCaseId"], content["historyId"] = idOf(32, file.name, test.title), idOf(64, file.name, test.title)
				content["parameters"], content["steps"] = []object{{"name": "Project", "value": "chromium"}}, allureSteps(file, attempt)
				if attempt.log != "" {
					content["attachments"] = []object{{"name": "stdout", "type": "text/plain", "source": uuid + "-attachment.txt"}}
					writeFile(filepath.Join(shard, uuid+"-attachment.txt"), []byte(attempt.log))
				}
				writeFile(filepath.Join(shard, uuid+"-result.json"), must(json.Marshal(content)))
			}
		}
	}
}

func allureSteps(file *sourceFile, attempt attemptRun) []object {
	steps := []object{}
	for _, step := range attempt.steps() {
		if step.failed {
			steps = append(steps, allureItem(step.title, "failed", step.start, step.duration, file.errors(attempt)))
		} else {
			steps = append(steps, allureItem(step.title, "passed", step.start, step.duration, nil))
		}
	}
	return steps
}

func allureItem(name, status string, start time.Time, duration time.Duration, errors []object) object {
	details := object{}
	for _, failure := range errors {
		details = object{"message": failure["message"], "trace": failure["stack"]}
	}
	return object{
		"name": name, "status": status, "statusDetails": details, "stage": "finished", "start": start.UnixMilli(), "stop": start.Add(duration).UnixMilli(),
		"steps": []object{}, "attachments": []object{}, "parameters": []object{},
	}
}
