// Package playwright reads the blob and JSON reports of Playwright Test.
package playwright

import (
	"bytes"
	"path"
	"strings"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
)

// Blob is the stream of events inside a blob report's zip.
var Blob = source.Format{Name: "playwright-blob", Richness: 50, Companion: isCompanion, Claims: claimsBlob, Read: readBlob}

// JSON is what the JSON reporter writes.
var JSON = source.Format{Name: "playwright-json", Richness: 40, Claims: claimsJSON, Read: readJSON}

// isCompanion knows traces, and the attachments that Playwright names by a SHA-1: those in a blob,
// in an HTML report, and in a test's output folder.
func isCompanion(name string) bool {
	folder, base := path.Split(name)
	switch path.Base(folder) {
	case "resources", "data", "attachments":
		const digits = 40
		stem := strings.TrimSuffix(base, path.Ext(base))
		hash := stem[strings.LastIndexByte(stem, '-')+1:]
		if len(hash) == digits && strings.Trim(hash, "0123456789abcdef") == "" && (hash == stem || path.Base(folder) == "attachments") {
			return true
		}
	}
	return base == "trace.zip" || base == ".last-run.json" || strings.Contains(folder, "/.playwright-artifacts-")
}

func claimsBlob(_ string, head []byte) bool {
	start := head[:min(len(head), 64)]
	return jsonscan.IsObject(start) && bytes.Contains(start, []byte(`"method"`)) &&
		(bytes.Contains(start, []byte(`"onBlobReportMetadata"`)) || bytes.Contains(start, []byte(`"onConfigure"`)))
}

func claimsJSON(name string, head []byte) bool {
	if !jsonscan.IsObject(head) && !strings.EqualFold(path.Ext(name), ".json") {
		return false
	}
	json := jsonscan.Over(head)
	defer json.Close() // the head of a long file is always cut off
	skipPreamble(json, head)
	for key := range json.Members() {
		switch string(key) {
		case "config":
			for key := range json.Members() {
				if string(key) == "rootDir" || string(key) == "forbidOnly" {
					return true
				}
			}
		case "suites":
			for range json.Elements() {
				for range json.Member("specs") {
					return true
				}
			}
		}
	}
	return false
}

// skipPreamble passes over what npm or a config file printed before a report that went to standard
// output.
func skipPreamble(json *jsonscan.Scanner, head []byte) {
	for noisy := !jsonscan.IsObject(head); noisy && !json.AtLineStart('{') && json.More(); {
		json.TextLine()
	}
}
