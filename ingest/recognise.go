package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

const exitFileName = "exit-code"

// isNeverReport spares opening the media, packages and attachments that fill an artifact.
func isNeverReport(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".webm", ".mp4", ".pdf", ".html", ".css", ".js", ".md",
		".class", ".jar", ".war", ".aar", ".apk", ".ipa", ".whl", ".nupkg", ".xlsx", ".docx", ".parquet", ".pprof":
		return true
	}
	if strings.HasPrefix(path.Base(name), "._") { // macOS keeps a file's attributes under its name
		return true
	}
	for _, format := range formats {
		if format.Companion != nil && format.Companion(name) {
			return true
		}
	}
	return false
}

func hasReportExtension(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".xml", ".json", ".jsonl", ".ndjson", ".zip", ".gz", ".tgz", ".tar":
		return true
	}
	return false
}

func isExitFile(name string) bool {
	base := path.Base(name)
	return strings.EqualFold(base, exitFileName) || strings.EqualFold(base, exitFileName+".txt")
}

func claimant(in *source.Input) *source.Format {
	for _, format := range formats {
		if format.Claims(in.Path, in.Head) {
			return format
		}
	}
	return nil
}

var errEmpty = &source.Damage{
	Err:    errors.New("the file is empty"),
	Remedy: "Its runner probably died before it wrote any results. Run that shard again.",
}

// unclaimedDamage tells a report that was cut off before it could be recognised from an unrelated file.
func unclaimedDamage(in *source.Input) error {
	if !hasReportExtension(in.Path) || strings.HasPrefix(path.Base(in.Path), ".") {
		return source.ErrUnrelated
	}
	text := bytes.Trim(in.Head, " \t\r\n\x00") // a crash can leave a file of zeros
	if len(text) == 0 {
		return errEmpty
	}
	switch extension := strings.ToLower(path.Ext(in.Path)); {
	case extension == ".xml" && json.Valid(text): // an API's refusal, saved under the report's name
		return errors.New("the file holds JSON, not test results")
	case extension == ".xml":
		return source.ErrUnrelated
	case !strings.Contains(extension, "json"):
		return errors.New("the file is not the archive that its name says")
	}
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage)); in.Whole && errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return source.ErrUnrelated
}

func problemOf(name string, err error) result.Problem {
	problem := result.Problem{
		Kind: result.DamagedFile, File: name,
		Remedy: "Check that the shard finished and that its upload is whole, or run it again.",
	}
	if damage, ok := errors.AsType[*source.Damage](err); ok {
		err, problem.Line = damage, damage.Line
		problem.Kind, problem.Remedy = cmp.Or(damage.Kind, problem.Kind), cmp.Or(damage.Remedy, problem.Remedy)
	}
	cause := err.Error()
	switch {
	case errors.Is(err, source.ErrUnrelated):
		problem.Kind, problem.Remedy = result.UnknownFormat, "Leave it out, or name its folder, where unrelated files are passed over."
		cause = "not a test report in any format that repmerge reads"
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the file is cut off"
	}
	if problem.Line > 0 {
		name += ":" + strconv.Itoa(problem.Line)
	}
	problem.Message = name + ": " + cause
	return problem
}
