package main

import (
	"bytes"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"time"
)

// writeJUnit writes the run as Surefire does with one rerun: a file per class, in a folder per shard.
func writeJUnit(folder string, w workload) {
	for file := range w.files() {
		name := filepath.Join(folder, fmt.Sprintf("shard-%d", file.shard), "TEST-"+file.class()+".xml")
		writeFile(name, append([]byte(`<?xml version="1.0" encoding="UTF-8"?>`+"\n"), junitSuite(file)...))
	}
}

// writeOneJUnit writes the whole run to one file.
func writeOneJUnit(name string, w workload) {
	writeFile(name, []byte("<testsuites>\n"))
	out := must(os.OpenFile(name, os.O_APPEND|os.O_WRONLY, 0))
	for file := range w.files() {
		must(out.Write(junitSuite(file)))
	}
	must(out.WriteString("</testsuites>\n"))
	check(out.Close())
}

func writeFile(name string, content []byte) {
	check(os.MkdirAll(filepath.Dir(name), 0o777))
	check(os.WriteFile(name, content, 0o666))
}

func (f *sourceFile) class() string { return "com.airline." + f.area + "." + f.name + "Test" }

func junitSuite(file *sourceFile) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "<testsuite name=%q time=\"%.3f\" tests=\"%d\" timestamp=%q hostname=%q>\n",
		file.class(), file.end.Sub(file.start).Seconds(), len(file.tests), file.start.Format(time.RFC3339Nano), file.host)
	for _, test := range file.tests {
		last := test.attempts[len(test.attempts)-1]
		fmt.Fprintf(&out, `  <testcase name=%q classname=%q time="%.3f"`, test.title, file.class(), last.duration.Seconds())
		if len(test.attempts) == 1 && !test.skipped && last.log == "" {
			out.WriteString("/>\n")
			continue
		}
		out.WriteString(">\n")
		if test.skipped {
			out.WriteString("    <skipped message=\"disabled\"/>\n")
		}
		for n, attempt := range test.attempts {
			output := ""
			if attempt.log != "" {
				output = "<system-out><![CDATA[" + attempt.log + "]]></system-out>"
			}
			head := fmt.Sprintf(`message="%s" type="java.lang.AssertionError"`, html.EscapeString(attempt.failure))
			trace := fmt.Sprintf("java.lang.AssertionError: %s\n\tat com.airline.support.Checks.verify(Checks.java:41)\n\tat %s.test(%sTest.java:73)\n"+
				"\tat java.base/java.lang.reflect.Method.invoke(Method.java:568)", html.EscapeString(attempt.failure), file.class(), file.name)
			switch {
			case attempt.failure == "":
				fmt.Fprintf(&out, "    %s\n", output)
			case last.failure == "":
				fmt.Fprintf(&out, "    <flakyFailure %s><stackTrace>%s</stackTrace>%s</flakyFailure>\n", head, trace, output)
			case n == 0:
				fmt.Fprintf(&out, "    <failure %s>%s</failure>%s\n", head, trace, output)
			default:
				fmt.Fprintf(&out, "    <rerunFailure %s><stackTrace>%s</stackTrace>%s</rerunFailure>\n", head, trace, output)
			}
		}
		out.WriteString("  </testcase>\n")
	}
	out.WriteString("</testsuite>\n")
	return out.Bytes()
}
