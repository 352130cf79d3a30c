package allure

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/net/html/charset"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/ingest/secrets"
	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

const maxSideFileSize = 4 << 20

// sideFiles have fixed names, and describe the run.
var sideFiles = map[string]func(content []byte, into *sideFile) error{
	"environment.properties": parseProperties,
	"environment.xml":        parseEnvironmentXML,
	"executor.json":          parseExecutor,
	"categories.json":        parseCategories,
}

// sideFile carries its own error, which matters only if there are results beside it.
type sideFile struct {
	path        string
	err         error
	environment []result.Property
	categories  []result.Category
	buildURL    string
	notes       []string
}

func readSideFile(in *source.Input, parse func([]byte, *sideFile) error) *sideFile {
	side := &sideFile{path: in.Path}
	content, err := io.ReadAll(io.LimitReader(in.Reader, maxSideFileSize+1))
	switch {
	case err != nil:
		side.err = err
	case len(content) > maxSideFileSize:
		side.err = fmt.Errorf("it is larger than %d MB", maxSideFileSize>>20)
	case strings.TrimSpace(string(content)) != "":
		side.err = parse(content, side)
	}
	return side
}

func (s *sideFile) addTo(report *result.Report) {
	report.Environment, report.Categories = append(report.Environment, s.environment...), append(report.Categories, s.categories...)
	report.Notes = append(report.Notes, s.notes...)
	if s.buildURL != "" {
		report.BuildURL = s.buildURL
	}
	if s.err != nil {
		report.Problems = append(report.Problems, result.Problem{
			Kind: result.DamagedFile, File: s.path, Message: fmt.Sprintf("%s cannot be read: %v", s.path, s.err), Remedy: "Correct the file, or remove it.",
		})
	}
}

// describe adds to the environment, which people often fill from their CI's variables.
func (s *sideFile) describe(name, value string) {
	isSign := func(sign string) bool { return strings.Contains(strings.ToLower(name), sign) }
	if slices.ContainsFunc([]string{"password", "passwd", "secret", "token", "credential", "apikey", "api_key", "api.key", "private_key", "access_key"}, isSign) {
		value = secrets.Mask
	}
	s.environment = append(s.environment, result.Property{Name: source.Message([]byte(name)), Value: source.Message([]byte(value))})
}

func parseProperties(content []byte, into *sideFile) error {
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	if !utf8.Valid(content) {
		loader.Encoding = properties.ISO_8859_1
	}
	loaded, err := loader.LoadBytes(content)
	if err != nil { // an unescaped Windows path such as C:\users, which is meant as it stands
		if loaded, err = loader.LoadBytes([]byte(strings.ReplaceAll(string(content), `\`, `\\`))); err != nil {
			return err
		}
	}
	for _, name := range loaded.Keys() {
		value, _ := loaded.Get(name)
		into.describe(name, value)
	}
	return nil
}

func parseEnvironmentXML(content []byte, into *sideFile) error {
	var environment struct {
		Parameters []struct {
			Key   string `xml:"key"`
			Value string `xml:"value"`
		} `xml:"parameter"`
	}
	decoder := xml.NewDecoder(strings.NewReader(string(content)))
	decoder.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
		if utf8.Valid(content) { // also after a byte order mark, whatever the declaration says
			return text, nil
		}
		return charset.NewReaderLabel(label, text)
	}
	err := decoder.Decode(&environment)
	for _, parameter := range environment.Parameters {
		into.describe(parameter.Key, parameter.Value)
	}
	return err
}

func parseExecutor(content []byte, into *sideFile) error {
	json := jsonscan.Over(content)
	for key := range json.Members() {
		switch string(key) {
		case "buildUrl":
			into.buildURL = json.String()
		case "name":
			into.describe("Executor", json.String())
		case "buildName":
			into.describe("Build", json.String())
		}
	}
	return json.Finish()
}
