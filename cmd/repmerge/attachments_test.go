package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/repmerge/repmerge/result"
)

// storedIn gives each published attachment's extension and content.
func storedIn(t *testing.T, report string) (stored []string) {
	names, _ := filepath.Glob(filepath.Join(report, "attachments", "*"))
	for _, name := range names {
		stored = append(stored, filepath.Ext(name)+" "+readFile(t, name))
	}
	slices.Sort(stored)
	return stored
}

func attaching(paths ...string) string {
	var attachments []string
	for _, path := range paths {
		attachments = append(attachments, fmt.Sprintf(`{"name":"a","contentType":"image/png","path":%q}`, path))
	}
	return playwrightJSONOf("", `{"status":"passed","attachments":[`+strings.Join(attachments, ",")+`]}`)
}

func TestAttachmentsAreReRootedAndStoredOnce(t *testing.T) {
	t.Parallel()
	const png, svg = "\x89PNG\r\n\x1a\npixels", `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`
	large := strings.Repeat("frame\n", 500_000)
	files := inputFiles{
		"shard/reports/results.json": attaching("/home/ci/shop/test-results/a/shot.png", `D:\a\shop\test-results\b\shot.png`,
			"../test-results/drawing.svg", "/ci/test-results/large.log", "/ci/test-results/missing.png"),
		"shard/test-results/a/shot.png": png, "shard/test-results/b/shot.png": png,
		"shard/test-results/drawing.svg": svg, "shard/test-results/large.log": large,
	}
	for _, input := range []inputFiles{files, {"all.zip": zipOf(t, files)}} {
		_, report := mergeIn(t, writeInputs(t, input), result.VerdictPass, "in")
		if got := storedIn(t, report); !slices.Equal(got, []string{".png " + png, ".txt " + svg, ".txt " + large}) {
			t.Errorf("stored %.70q", got)
		}
	}
}

func TestAttachmentsStayWithinTheInputs(t *testing.T) {
	t.Parallel()
	dir := writeInputs(t, inputFiles{
		"shard/own.txt": "own", "shard/linked.txt": "linked", "sibling.txt": "sibling",
		"shard/.env": "private", "shard/.git/config": "private", "shard/.ssh/id": "private", "../outside/key.txt": "private",
	})
	outside := filepath.Join(dir, "outside", "key.txt")
	for link, target := range map[string]string{"to-file": outside, "to-folder": filepath.Dir(outside), "to-dotfile": ".env", "to-git": ".git", "to-own": "linked.txt"} {
		if err := os.Symlink(target, filepath.Join(dir, "in/shard", link)); err != nil {
			t.Skip(err)
		}
	}
	writeFile(t, filepath.Join(dir, "in/shard/results.json"), attaching("own.txt", "to-own", "../sibling.txt",
		outside, "../../outside/key.txt", ".env", ".git/config", ".ssh/id", "to-file", "to-folder/key.txt", "to-dotfile", "to-git/config", ".", ".."))
	for input, want := range map[string][]string{
		"in":                    {".txt linked", ".txt own", ".txt sibling"},
		"in/shard/results.json": {".txt linked", ".txt own"},
	} {
		if _, report := mergeIn(t, dir, result.VerdictPass, input); !slices.Equal(storedIn(t, report), want) {
			t.Errorf("%s stored %q, want %q", input, storedIn(t, report), want)
		}
	}
}

func TestAllureAttachmentsComeFromStepsFixturesAndComparisons(t *testing.T) {
	t.Parallel()
	dir := writeInputs(t, together(allureFiles("",
		`adds failed 1 2 "steps":[{"name":"look","attachments":[{"name":"cart","type":"application/vnd.allure.image.diff","source":"cart.imagediff"}]}]`,
		`pays passed 3 4 "attachments":[{"name":"stdout","type":"text/plain","source":"out.txt"}]`), inputFiles{
		"cart.imagediff":       `{"name":"cart","expected":"data:image/gif;base64,R0lGODlhMQ==","actual":"data:image/gif;base64,R0lGODlhMg=="}`,
		"inner-container.json": `{"uuid":"inner","children":["u0","u1","outer"],"befores":[]}`,
		"outer-container.json": `{"uuid":"outer","children":["inner"],"afters":[{"name":"server","attachments":[{"name":"log","source":"server.txt"}]}]}`,
		"server.txt":           "served", "out.txt": "printed",
	}))
	_, report := mergeIn(t, dir, result.VerdictFail, "in")
	if got := storedIn(t, report); !slices.Equal(got, []string{".gif GIF89a1", ".gif GIF89a2", ".txt served"}) {
		t.Errorf("stored %q", got)
	}
}

func TestBlobsAndJSONGiveTheSameAttachments(t *testing.T) {
	t.Parallel()
	_, fromJSON := mergeIn(t, fixture(t, "runs/pw-1.50-json"), result.VerdictFail, "in")
	want := storedIn(t, fromJSON)
	if len(want) != 2 || !slices.Contains(want, `.txt {"net":10}`) {
		t.Fatalf("stored %q", want)
	}
	for _, run := range []string{"runs/pw-1.41-blob", "runs/pw-1.50-blob"} {
		if _, report := mergeIn(t, fixture(t, run), result.VerdictFail, "in"); !slices.Equal(storedIn(t, report), want) {
			t.Errorf("%s stored %q, want %q", run, storedIn(t, report), want)
		}
	}
}
