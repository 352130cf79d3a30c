package quarantine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/result"
)

// Path is where the file lives, from the root of the repository.
const Path = ".repmerge/quarantine.yaml"

// MaxBytes bounds the file, at some 20,000 entries.
const MaxBytes = 10 << 20

const version = 1

const emptyFile = `# Failures of these tests are reported, but do not fail "repmerge merge".
# "repmerge quarantine" renews and releases the entries marked "managed: true".
# It leaves other entries, and comments, as they are.
version: 1
tests: []
`

// File is a quarantine file.
type File struct {
	// Name is the file's path, for messages.
	Name    string
	Entries []Entry

	content  []byte // decoded
	document *yaml.Node
	tests    *yaml.Node
}

// Parse reads a quarantine file. One that holds nothing but comments has no entries; any fault is
// an error that gives its line.
func Parse(name string, content []byte) (*File, error) {
	file := &File{Name: name}
	if err := file.parse(content); err != nil {
		return nil, fmt.Errorf("quarantine file %s: %w", name, err)
	}
	return file, nil
}

func (f *File) parse(raw []byte) (err error) {
	if len(raw) > MaxBytes {
		return fmt.Errorf("it is over the limit of %d MiB", MaxBytes>>20)
	}
	if f.content, err = textfile.Decode(bytes.NewReader(raw)); err != nil {
		return err
	}
	if f.document, err = onlyDocument(f.content); errors.Is(err, io.EOF) {
		f.document, err = onlyDocument([]byte(strings.TrimSpace(string(f.content) + "\n" + emptyFile)))
	}
	if err != nil {
		return explain(err, f.content)
	}
	root := f.document.Content[0]
	if err := checkVersion(root); err != nil {
		return err
	}
	err = eachField(root, func(key string, value *yaml.Node) error {
		switch key {
		case "tests":
			f.tests = value
		case "version":
		default:
			return errors.New(`unknown field; the file has only "version" and "tests"`)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case f.tests == nil:
		return faultAt(root, `"tests" is missing; write "tests: []" for an empty list`)
	case f.tests.Kind != yaml.SequenceNode && !isNull(f.tests):
		return faultAt(f.tests, `"tests" must be a list, with "- " before each entry`)
	}
	return f.parseEntries()
}

func onlyDocument(content []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	var first yaml.Node
	if err := decoder.Decode(&first); err != nil {
		return nil, err
	}
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return &first, nil
		case err != nil:
			return nil, err
		case !isNull(next.Content[0]):
			return nil, faultAt(&next, `a second document starts here; put every entry under one "tests"`)
		}
	}
}

// explain adds a remedy to the YAML parser's error, and the line where the parser gives none.
func explain(err error, content []byte) error {
	message, fromParser := strings.CutPrefix(err.Error(), "yaml: ")
	if !fromParser {
		return err
	}
	if !strings.HasPrefix(message, "line ") {
		lines := bytes.SplitAfter(content, []byte("\n"))
		first := sort.Search(len(lines)-1, func(last int) bool {
			_, again := onlyDocument(bytes.Join(lines[:last+1], nil))
			return again != nil && again.Error() == err.Error()
		})
		message = fmt.Sprintf("line %d: %s", first+1, message)
	}
	return errors.New(message + `; the file is YAML in UTF-8: indent with spaces, and quote text that starts with a symbol or holds ": "`)
}

// checkVersion comes before all else, since a newer file may hold fields that are unknown here.
func checkVersion(root *yaml.Node) error {
	stated := field(root, "version")
	if stated == nil {
		return faultAt(root, `expected "version: %d" and a list of "tests"`, version)
	}
	switch number, err := strconv.ParseFloat(stated.Value, 64); {
	case err == nil && number > version:
		return faultAt(stated, "version %s is newer than this repmerge reads (%d); upgrade repmerge", stated.Value, version)
	case number != version:
		return faultAt(stated, "the version is %q, but must be %d", stated.Value, version)
	}
	return nil
}

func (f *File) parseEntries() error {
	type subject struct {
		id result.Hash
		result.Identity
	}
	lines := map[subject]int{}
	for _, node := range f.tests.Content {
		entry := Entry{node: node}
		if err := eachField(node, entry.set); err != nil {
			return err
		}
		test := subject{id: entry.ID}
		if entry.ID == 0 {
			test.Identity = entry.Identity
		}
		switch {
		case entry.ID == 0 && entry.Name == "":
			return faultAt(node, `the entry needs an "id", or a "name" with its "classname" or "file"`)
		case entry.Expires.IsZero():
			return faultAt(node, `the entry needs its last day, as "expires: YYYY-MM-DD"`)
		case lines[test] != 0:
			return faultAt(node, "the entry at line %d is for the same test; remove one, or correct the id", lines[test])
		}
		lines[test] = node.Line
		f.Entries = append(f.Entries, entry)
	}
	return nil
}

// entryFields lists what an entry may hold. The issue is only for people.
var entryFields = []string{"id", "variant", "suite", "file", "classname", "name", "runner", "reason", "owner", "issue",
	"added", "expires", "signatures", "rate", "pipeline", "managed"}

func (e *Entry) set(key string, node *yaml.Node) (err error) {
	if !slices.Contains(entryFields, key) {
		return fmt.Errorf("unknown field; an entry has %s, and other notes go in # comments", strings.Join(entryFields, ", "))
	}
	if key != "name" && (isNull(node) || node.Kind == yaml.ScalarNode && node.Value == "") { // a test may well be called "null"
		return nil
	}
	if key == "signatures" {
		return e.setSignatures(node)
	}
	if node.Kind != yaml.ScalarNode {
		return errors.New("expected plain text; put it in quotes")
	}
	switch value := node.Value; key {
	case "id":
		err = e.ID.UnmarshalText([]byte(value))
	case "variant":
		e.Variant = value
	case "suite":
		e.Suite = value
	case "file":
		e.File = strings.TrimPrefix(strings.ReplaceAll(value, `\`, "/"), "./")
	case "classname":
		e.Class = value
	case "name":
		e.Name = value
	case "runner":
		e.Runner = result.Runner(strings.ToLower(value))
	case "reason":
		e.Reason = value
	case "owner":
		e.Owner = value
	case "pipeline":
		e.Pipeline = value
	case "added":
		e.Added, err = parseDay(value)
	case "expires":
		e.Expires, err = parseDay(value)
	case "managed":
		if node.Decode(&e.Managed) != nil {
			err = fmt.Errorf("%q is neither true nor false", value)
		}
	case "rate":
		if e.Rate, err = strconv.ParseFloat(value, 64); err != nil || !(e.Rate >= 0 && e.Rate <= 1) {
			err = fmt.Errorf("%q is not a number from 0 to 1, such as 0.05", value)
		}
	}
	return err
}

func (e *Entry) setSignatures(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return errors.New("expected a list, in square brackets")
	}
	e.Signatures = make([]result.Hash, len(list.Content))
	for i, item := range list.Content {
		if err := e.Signatures[i].UnmarshalText([]byte(item.Value)); err != nil {
			return err
		}
	}
	return nil
}

// parseDay takes only spellings that cannot swap the day and the month.
func parseDay(value string) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", time.RFC3339, time.DateTime, "2006-01-02T15:04:05",
		"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		if t, err := time.Parse(layout, value); err == nil {
			return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date; write it as YYYY-MM-DD", value)
}

// eachField visits a mapping, with its keys in lower case, and adds the place to any error.
func eachField(mapping *yaml.Node, visit func(key string, value *yaml.Node) error) error {
	if mapping.Kind != yaml.MappingNode {
		return faultAt(mapping, `expected fields, such as "name: testLogin"`)
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if field(mapping, key.Value) != value {
			return faultAt(key, `%q appears twice; is a "- " missing before an entry?`, key.Value)
		}
		if err := visit(strings.ToLower(key.Value), value); err != nil {
			return faultAt(key, "%q: %v", key.Value, err)
		}
	}
	return nil
}

// field returns the first value under a key, or nil.
func field(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func faultAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}
