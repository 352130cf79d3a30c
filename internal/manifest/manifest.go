// Package manifest is the list, kept in each report, of the files that repmerge wrote there. It
// tells a later merge which files it may replace, and which ones are not input.
package manifest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/result"
)

const (
	// Name has no leading dot, because artifact uploads leave dotfiles out.
	Name = "repmerge-files.txt"
	// Staging is the folder in which a merge writes its files before it moves them into place.
	Staging = ".repmerge-staging"

	header = "# repmerge wrote these files, and replaces them on the next merge.\n"
)

// Entry is one written file.
type Entry struct {
	Name   string // relative to the report, with forward slashes
	Digest result.Hash
}

// Read lists a report's files. A name may appear twice after an interrupted merge.
func Read(folder string) ([]Entry, error) {
	path := filepath.Join(folder, Name)
	content, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	list, ours := strings.CutPrefix(string(content), header)
	if !ours {
		return nil, fmt.Errorf("%s was not written by repmerge", path)
	}
	var entries []Entry
	for line := range strings.Lines(list) {
		var entry Entry
		digest, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if entry.Name = name; entry.Digest.UnmarshalText([]byte(digest)) == nil && filepath.IsLocal(name) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Write replaces a report's list.
func Write(folder string, entries []Entry) error {
	var list strings.Builder
	list.WriteString(header)
	for _, entry := range entries {
		list.WriteString(entry.Digest.String() + " " + entry.Name + "\n")
	}
	return textfile.Replace(filepath.Join(folder, Name), func(w io.Writer) error {
		_, err := io.WriteString(w, list.String())
		return err
	})
}

// Intact reports whether the entry's file still holds what repmerge wrote.
func Intact(folder string, entry Entry) bool {
	file, err := os.Open(filepath.Join(folder, filepath.FromSlash(entry.Name)))
	if err != nil {
		return false
	}
	defer file.Close()
	digest := xxh3.New()
	_, err = io.Copy(digest, file)
	return err == nil && result.Hash(digest.Sum64()) == entry.Digest
}
