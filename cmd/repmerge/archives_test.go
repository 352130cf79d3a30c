package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/repmerge/repmerge/result"
)

func zipOf(t *testing.T, entries map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(entry, entries[name])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func tarGzOf(t *testing.T, entries map[string]string) string {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		err := archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(entries[name]))})
		if _, writing := io.WriteString(archive, entries[name]); err != nil || writing != nil {
			t.Fatal(err, writing)
		}
	}
	if err := errors.Join(archive.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestArchivesReadAsFolders(t *testing.T) {
	inner := zipOf(t, map[string]string{`reports\junit.xml`: suiteOf("c"), "__MACOSX/._junit.xml": "\x00\x05"})
	dir := files{
		"shard-1.zip":    "=" + zipOf(t, map[string]string{"../../escape.xml": suiteOf("a"), "exit-code": "0"}),
		"shard-2.tar.gz": "=" + tarGzOf(t, map[string]string{"./junit.xml": suiteOf("b"), "inner.zip": inner}),
		"unrelated.zip":  "=" + zipOf(t, map[string]string{"readme.txt": "hello"}),
	}.write(t)
	got, _ := mergeIn(t, dir, result.VerdictPass, "in", "--shards", "2")
	if got.Counts.Passed != 3 || got.Shards[0].Status != "0" {
		t.Errorf("got %+v and %+v", got.Counts, got.Shards)
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("an entry was written out: %v", left)
	}
	mergeIn(t, dir, result.VerdictIncomplete, "in/shard-1.zip", "in/unrelated.zip")
}

func TestACutArchiveKeepsWhatItCanAndNeverPasses(t *testing.T) {
	entries := map[string]string{"a.xml": suiteOf("a"), "b.xml": suiteOf("b"), "c.xml": suiteOf("c")}
	for name, content := range map[string]string{"r.zip": zipOf(t, entries), "r.tar.gz": tarGzOf(t, entries)} {
		dir := files{"good.xml": "z"}.write(t)
		for size := range len(content) {
			writeFile(t, filepath.Join(dir, "in", name), content[:size])
			run := loadRun(t, inputFlags{}, dir)
			if run.Verdict != result.VerdictIncomplete || size == len(content)-1 && run.Counts.Passed != 4 {
				t.Fatalf("%s cut to %d of %d bytes gives %s, %+v", name, size, len(content), run.Verdict, run.Counts)
			}
		}
	}
}

func TestArchivesPastALimitAreRefusedByName(t *testing.T) {
	nested := suiteOf("a")
	for i, name := 0, "junit.xml"; i < 5; i, name = i+1, "inner.zip" {
		nested = zipOf(t, map[string]string{name: nested})
	}
	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "junit.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	if err = errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{nested: "nested more than 4 deep", huge.String(): "unpacks to more than 8 GB"} {
		got, _ := mergeIn(t, files{"good.xml": "z", "r.zip": "=" + content}.write(t), result.VerdictIncomplete, "in")
		if problem := got.Problems[0]; problem.Kind != result.OverLimit || !strings.HasPrefix(problem.Message, "in/r.zip") || !strings.Contains(problem.Message, want) {
			t.Errorf("got %+v, want %s", problem, want)
		}
	}
}

func TestAGzipBombIsRefusedWithoutBeingStored(t *testing.T) {
	t.Parallel()
	var member bytes.Buffer
	writer := gzip.NewWriter(&member)
	if _, err := writer.Write(make([]byte, 16<<20)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	dir := writeInputs(t, inputFiles{"a.xml": suiteOf("a"), "bomb.xml.gz": strings.Repeat(member.String(), 520)})
	cmd := command(t, dir, "merge", "in")
	cmd.Env = append(cmd.Env, "TMPDIR="+filepath.Join(dir, "absent"))
	if stdout, _ := finish(t, cmd, 3); !strings.Contains(stdout, "bomb.xml.gz: the archive unpacks to more than 8 GB") {
		t.Errorf("it said %q", stdout)
	}
}
