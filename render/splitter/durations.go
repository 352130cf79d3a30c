// Package splitter writes durations, shards and plans in the forms that other tools read.
package splitter

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/result"
	"github.com/repmerge/repmerge/schedule"
)

// Export is one consumer's durations file.
type Export struct {
	Name  string
	Write func(*schedule.Durations, io.Writer) error
	keys  map[schedule.By]key
}

func only(by schedule.By, k key) map[schedule.By]key { return map[schedule.By]key{by: k} }

var exports = []Export{
	{"json", (*schedule.Durations).Write, ownKeys},
	{"csv", writeCSV, ownKeys},
	{"pytest-split", writeSecondsByName, only(schedule.ByTest, nodeID)},
	{"cypress-split", writeCypress, only(schedule.ByFile, relativeFile)},
	{"knapsack", writeSecondsByName, only(schedule.ByFile, relativeFile)},
	{"parallel-tests", writeParallelTests, only(schedule.ByFile, relativeFile)},
	{"gotestsum", writeGotestsum, only(schedule.ByClass, classKey)},
	{"circleci", writeJUnit, map[schedule.By]key{schedule.ByFile: relativeFile, schedule.ByClass: reportedClass, schedule.ByTest: reportedName}},
	{"split-tests", writeJUnit, only(schedule.ByFile, relativeFile)},
	{"flank", writeFlank, only(schedule.ByTest, method("#"))},
	{"marathon", writeInflux, only(schedule.ByTest, method("."))},
}

// ExportNames lists the exports, repmerge's own first.
func ExportNames() (names []string) {
	for _, export := range exports {
		names = append(names, export.Name)
	}
	return names
}

// ExportNamed takes one of ExportNames.
func ExportNamed(name string) Export { return exports[slices.Index(ExportNames(), name)] }

// Kinds lists what the consumer can split by, the usual first.
func (e Export) Kinds() []schedule.By {
	return slices.DeleteFunc([]schedule.By{schedule.ByFile, schedule.ByClass, schedule.ByTest}, func(by schedule.By) bool { return e.keys[by] == nil })
}

// Key names tests as the consumer does when it starts in tree. It takes one of Kinds.
func (e Export) Key(by schedule.By, tree checkout.Tree) func(*result.Test) string {
	return func(test *result.Test) string { return e.keys[by](tree, test) }
}

func seconds(item schedule.Estimate) string {
	return strconv.FormatFloat(schedule.Seconds(item.Duration), 'f', -1, 64)
}

func writeCSV(d *schedule.Durations, w io.Writer) error {
	table := text.Table{Header: []string{string(d.By), "seconds", "runs"}}
	for _, item := range d.Items {
		table.Add(item.Name, seconds(item), strconv.Itoa(item.Runs))
	}
	return table.WriteCSV(w)
}

func writeSecondsByName(d *schedule.Durations, w io.Writer) error {
	byName := make(map[string]float64, len(d.Items))
	for _, item := range d.Items {
		byName[item.Name] = schedule.Seconds(item.Duration)
	}
	return text.WriteJSON(w, byName)
}

func writeCypress(d *schedule.Durations, w io.Writer) error {
	type spec struct {
		Spec     string `json:"spec"`
		Duration int64  `json:"duration"`
	}
	specs := make([]spec, len(d.Items))
	for i, item := range d.Items {
		specs[i] = spec{item.Name, item.Duration.Milliseconds()}
	}
	return text.WriteJSON(w, map[string]any{"durations": specs})
}

func writeLines(d *schedule.Durations, w io.Writer, line func(schedule.Estimate) string) error {
	var out bytes.Buffer
	for _, item := range d.Items {
		out.WriteString(line(item) + "\n")
	}
	_, err := out.WriteTo(w)
	return err
}

// oneLine keeps a name from ending its record.
func oneLine(name string) string { return strings.ReplaceAll(text.Plain(name), "\n", " ") }

func writeParallelTests(d *schedule.Durations, w io.Writer) error {
	return writeLines(d, w, func(item schedule.Estimate) string { return oneLine(item.Name) + ":" + seconds(item) })
}

func writeGotestsum(d *schedule.Durations, w io.Writer) error {
	return writeLines(d, w, func(item schedule.Estimate) string {
		name, _ := json.Marshal(item.Name)
		return fmt.Sprintf(`{"Action":"pass","Package":%s,"Elapsed":%s}`, name, seconds(item))
	})
}

// writeInflux leaves the time to the server. Marathon takes a test without a success rate to be failing.
func writeInflux(d *schedule.Durations, w io.Writer) error {
	tag := strings.NewReplacer(",", `\,`, "=", `\=`, " ", `\ `, "\t", `\ `)
	return writeLines(d, w, func(item schedule.Estimate) string {
		name := strings.TrimRight(oneLine(item.Name), `\`) // the protocol cannot end a tag with one
		return fmt.Sprintf("tests,testname=%s duration=%d,success=%.4f", tag.Replace(name), item.Duration.Milliseconds(), item.PassRate)
	})
}

type junitCase struct {
	Class string `xml:"classname,attr"`
	Name  string `xml:"name,attr"`
	File  string `xml:"file,attr,omitempty"`
	Time  string `xml:"time,attr"`
}

type junitSuite struct {
	XMLName xml.Name    `xml:"testsuite"`
	Name    string      `xml:"name,attr"`
	Tests   int         `xml:"tests,attr"`
	Time    string      `xml:"time,attr"`
	Cases   []junitCase `xml:"testcase"`
}

func suiteOf(d *schedule.Durations, identify func(name string) junitCase) junitSuite {
	suite := junitSuite{Name: "durations", Tests: len(d.Items)}
	var total schedule.Estimate
	for _, item := range d.Items {
		testcase := identify(item.Name)
		testcase.Time = seconds(item)
		suite.Cases = append(suite.Cases, testcase)
		total.Duration += item.Duration
	}
	suite.Time = seconds(total)
	return suite
}

// writeJUnit has no <testsuites> around its suite, since split_tests would then find no cases.
func writeJUnit(d *schedule.Durations, w io.Writer) error {
	return writeXML(w, suiteOf(d, func(name string) junitCase {
		if d.By == schedule.ByFile {
			return junitCase{Class: name, Name: name, File: name}
		}
		return junitCase{Class: name, Name: name}
	}))
}

func writeFlank(d *schedule.Durations, w io.Writer) error {
	return writeXML(w, struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suiteOf(d, func(name string) junitCase {
		class, method, _ := strings.Cut(name, "#")
		return junitCase{Class: class, Name: method}
	})})
}

func writeXML(w io.Writer, root any) error {
	document, err := xml.MarshalIndent(root, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	}
	return err
}
