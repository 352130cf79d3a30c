package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func manualPages(t *testing.T) []string {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(pages, "../../README.md")
}

// projectAfterOneRun is a checkout with a remote, one run's results, their report and a history.
func projectAfterOneRun(t *testing.T) string {
	dir, remote := t.TempDir(), t.TempDir()
	git(t, remote, "init", "--bare")
	git(t, dir, "init")
	git(t, dir, "remote", "add", "origin", remote)
	for name, sample := range map[string]string{
		"fixtures/demo": "demo", "results": "demo", "all-blob-reports": "demo", "allure-results": "cases/retries/allure-retry-on-another-device/in",
	} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(fixture(t, sample))); err != nil {
			t.Fatal(err)
		}
	}
	writeFile(t, filepath.Join(dir, "go-test.json"), `{"Action":"run","Package":"shop","Test":"TestCart"}
{"Action":"pass","Package":"shop","Test":"TestCart","Elapsed":0.1}
{"Action":"pass","Package":"shop","Elapsed":0.1}`)
	repmerge(t, dir, 1, "merge", "results", "--history", "history", "--branch", "main")
	return dir
}

// TestTheManualsCommandsRun runs, in order, each line of a page's sh blocks that calls repmerge.
func TestTheManualsCommandsRun(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("the manual's commands need a POSIX shell")
	}
	blocks, calls := regexp.MustCompile("(?s)```sh\n.*?```"), regexp.MustCompile(`(?m)^repmerge (?:.*\\\n)*.*`)
	for _, page := range manualPages(t) {
		lines := calls.FindAllString(strings.Join(blocks.FindAllString(readFile(t, page), -1), "\n"), -1)
		if len(lines) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			dir := projectAfterOneRun(t)
			for _, line := range lines {
				cmd := command(t, dir)
				cmd.Path, cmd.Args = shell, []string{"sh", "-c", line}
				output, err := cmd.CombinedOutput()
				if code := exitStatus(err); code != 0 && (code != 1 || !strings.HasPrefix(line, "repmerge merge")) { // the demo's tests fail
					t.Errorf("%s: exit code %d\n%s", line, code, output)
				}
			}
		})
	}
}

func TestTheManualsLinksLead(t *testing.T) {
	links, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n#-]`)
	for _, page := range manualPages(t) {
		for _, link := range links.FindAllStringSubmatch(readFile(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" {
				anchors := punctuation.ReplaceAllString(strings.ReplaceAll(strings.ToLower(readFile(t, target)), " ", "-"), "")
				if !strings.Contains(anchors, "#-"+link[2]+"\n") {
					t.Errorf("%s: %s has no heading %s", page, target, link[2])
				}
			}
		}
	}
}
