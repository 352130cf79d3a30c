package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/repmerge/repmerge/render/summary"
	"github.com/repmerge/repmerge/result"
)

// FuzzMerge takes any two files through a whole merge, in this process so that coverage guides it.
func FuzzMerge(f *testing.F) {
	green := []byte(`<testsuite name="s"><testcase name="a" time="1"/></testsuite>`)
	err := filepath.WalkDir(fixture(f, "runs"), func(name string, entry fs.DirEntry, err error) error {
		if _, below, isInput := strings.Cut(filepath.ToSlash(name), "/in/"); err == nil && isInput && !entry.IsDir() {
			if content := []byte(readFile(f, name)); len(content) < 6000 {
				f.Add(below, content, "shard-1/attempt-2/j.xml", green)
			}
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	for name, content := range archivesOf(f, fstest.MapFS{"shard-1/j.xml": {Data: green}, "shard-1/exit-code": {Data: []byte("0")}}) {
		f.Add(name, content, "shard-2-of-2/j.xml", green)
	}
	f.Add("caf\xe9/j.xml", green, "caf\xe8/j.xml", bytes.ReplaceAll(green, []byte(`"a"`), []byte(`"b"`)))
	for _, variable := range []string{"GITHUB_ACTIONS", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"} {
		f.Setenv(variable, "")
	}
	f.Fuzz(func(t *testing.T, name string, content []byte, otherName string, otherContent []byte) {
		in, report := t.TempDir(), t.TempDir()
		for name, content := range map[string][]byte{name: content, otherName: otherContent} {
			path := filepath.Join(in, name)
			if !filepath.IsLocal(name) || os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, content, 0o666) != nil {
				t.Skip("no such file can exist")
			}
		}
		cmd := newMergeCommand()
		cmd.SetArgs([]string{in, "-o", report, "--exit-zero", "--no-quarantine", "--commit", "c", "--branch", "b", "--default-branch", "b"})
		cmd.SetOut(io.Discard)
		if err := cmd.ExecuteContext(t.Context()); err != nil {
			t.Fatal(err)
		}
		got := decodeJSON[*summary.Summary](t, readFile(t, filepath.Join(report, "summary.json")))
		if c := got.Counts; got.Verdict == result.VerdictPass && (c.Tests == 0 || c.Failed+c.Incomplete+len(got.Problems) > 0) {
			t.Fatalf("it passes with %+v and %+v", c, got.Problems)
		}
		if got.Timing.Wall < 0 || got.Timing.TestTime < 0 || got.Timing.MachineTime < 0 {
			t.Fatalf("time runs backwards: %+v", got.Timing)
		}
		if err := xml.Unmarshal([]byte(readFile(t, filepath.Join(report, "junit.xml"))), new(struct{})); err != nil {
			t.Fatalf("junit.xml is malformed: %v", err)
		}
		checkMergedJUnit(t, report, got)
	})
}

func archivesOf(f *testing.F, content fs.FS) map[string][]byte {
	var zipped, tarred, gzipped bytes.Buffer
	zipper, tarrer, gzipper := zip.NewWriter(&zipped), tar.NewWriter(&tarred), gzip.NewWriter(&gzipped)
	err := errors.Join(zipper.AddFS(content), zipper.Close(), tarrer.AddFS(content), tarrer.Close())
	_, _ = gzipper.Write(tarred.Bytes())
	if err := errors.Join(err, gzipper.Close()); err != nil {
		f.Fatal(err)
	}
	return map[string][]byte{"a.zip": zipped.Bytes(), "a.tar": tarred.Bytes(), "a.tar.gz": gzipped.Bytes()}
}
