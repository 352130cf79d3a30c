// Package allure reads a folder of Allure results, as the adapters and Marathon write it.
package allure

import (
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/source"
)

// Format is Allure's results folder, which has a file for each attempt.
var Format = source.Format{Name: "allure", Richness: 30, Companion: isCompanion, Claims: claims, ReadPart: readPart, Assemble: assemble}

// The endings of the files that adapters name by a UUID.
const (
	resultSuffix    = "-result.json"
	containerSuffix = "-container.json"
	globalsSuffix   = "-globals.json"
)

// isCompanion knows attachments, in a results folder and in a generated report.
func isCompanion(name string) bool {
	folder, base := path.Split(name)
	return isAttachment(base) || strings.HasSuffix(folder, "/data/attachments/")
}

func isAttachment(base string) bool {
	id, extension, found := strings.Cut(base, "-attachment")
	return found && isUUID(id) && (extension == "" || extension[0] == '.')
}

func isUUID(text string) bool {
	return len(text) == 36 && text[8] == '-' && text[23] == '-' && strings.Trim(text, "0123456789abcdefABCDEF-") == ""
}

func claims(name string, head []byte) bool {
	base := path.Base(name)
	if isAttachment(base) { // a shell's glob names those too
		return true
	}
	if sideFiles[base] != nil { // unless it is the JUnit report of a suite with such a name
		return !bytes.Contains(head, []byte("<testsuite"))
	}
	for _, suffix := range [...]string{resultSuffix, containerSuffix, globalsSuffix} {
		if id, found := strings.CutSuffix(base, suffix); found {
			return isUUID(id) || fitsName(suffix, head)
		}
	}
	return jsonscan.IsObject(head) && isRenamedResult(head)
}

// fitsName tells a file that Allure would read from an unrelated one such as scan-result.json.
func fitsName(suffix string, head []byte) bool {
	json := jsonscan.Over(head)
	named, judged, fits := false, false, false
	for key := range json.Members() {
		switch string(key) {
		case "historyId", "testCaseId", "fullName", "statusDetails", "befores", "afters":
			fits = true
		case "errors":
			fits = fits || suffix == globalsSuffix
		case "name", "uuid":
			named = true
		case "status":
			judged = statusOf(json.Shared()) != unknown
		}
	}
	err := json.Finish()
	malformed := err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && bytes.Contains(head, []byte(`"status"`))
	return fits || named && judged || malformed && suffix == resultSuffix
}

func isRenamedResult(head []byte) bool {
	json := jsonscan.Over(head)
	defer json.Close() // the head of a long file is always cut off
	hasUUID, hasHistory := false, false
	for key := range json.Members() {
		hasUUID = hasUUID || string(key) == "uuid"
		hasHistory = hasHistory || string(key) == "historyId" || string(key) == "testCaseId"
	}
	return hasUUID && hasHistory
}

func readPart(in *source.Input) (any, error) {
	base := path.Base(in.Path)
	switch {
	case isAttachment(base):
		return nil, nil
	case sideFiles[base] != nil:
		return readSideFile(in, sideFiles[base]), nil
	}
	p := newParser(in)
	var part any
	switch {
	case strings.HasSuffix(base, containerSuffix):
		part = p.readContainer()
	case strings.HasSuffix(base, globalsSuffix):
		part = p.readGlobals()
	default:
		part = p.readResult()
	}
	return part, p.finish()
}
