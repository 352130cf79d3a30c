package page

import (
	"html"
	"html/template"
	"net/url"
	"reflect"
	"strings"

	"github.com/repmerge/repmerge/internal/text"
	"github.com/repmerge/repmerge/render/page/chart"
	"github.com/repmerge/repmerge/render/page/web"
	"github.com/repmerge/repmerge/result"
)

// frame is what every page tells the templates that they share.
type frame struct {
	Title string
	// Alone says that the page has no files beside it.
	Alone bool
}

// parseTemplates reads the shared templates and the named files of web/html.
func parseTemplates(names ...string) (*template.Template, error) {
	paths := []string{"html/shared.html"}
	for _, name := range names {
		paths = append(paths, "html/"+name+".html")
	}
	return template.New("").Funcs(template.FuncMap{
		"styles":   func() template.CSS { return template.CSS(web.Styles()) },
		"patterns": chart.Patterns,
		"swatch":   chart.Swatch,
		"seconds":  text.Seconds,
		"number":   text.Number,
		"percent":  text.Percent,
		"count":    text.Count,
		"label":    label,
		"plain":    text.Plain,
		"testLink": testLink,
		"link":     link,
		"icon":     icon,
		"attempts": attemptIcons,
		"recent":   recentStrip,
		"standing": standingName,
		"filter":   filterLink,
		"web":      webAddress,
		"first":    first,
		"minus":    func(a, b int) int { return a - b },
	}).ParseFS(web.Files, paths...)
}

// first cuts a list of any type to at most n items.
func first(n int, list any) any {
	value := reflect.ValueOf(list)
	return value.Slice(0, min(n, value.Len())).Interface()
}

// glyphs tell statuses apart without colour. web/js/status.js has the same.
var glyphs = [...]string{
	result.Incomplete: "?", result.Passed: "✓", result.Failed: "✕", result.Skipped: "–", result.Flaky: "↻", result.Quarantined: "Q",
}

func icon(s result.Status) template.HTML {
	return template.HTML(`<span class="icon ` + s.String() + `" role="img" aria-label="` + s.String() + `">` + glyphs[s] + `</span>`)
}

// outcomeStrip shows statuses in a row, oldest first.
func outcomeStrip(title string, statuses []result.Status) template.HTML {
	var names []string
	var cells strings.Builder
	for _, s := range statuses {
		names = append(names, s.String())
		cells.WriteString(`<i class="` + s.String() + `">` + glyphs[s] + `</i>`)
	}
	return template.HTML(`<span class="outcomes" role="img" title="` + title + `" aria-label="` + title + ": " + strings.Join(names, ", ") + `">` + cells.String() + `</span>`)
}

const mostInStrip = 20

func recentStrip(recent []result.Status) template.HTML {
	if len(recent) == 0 {
		return ""
	}
	return outcomeStrip("Recent runs, oldest first", recent[max(0, len(recent)-mostInStrip):])
}

// testLink shows a test's title with its own name brought out.
func testLink(test *result.Test) template.HTML {
	title := test.Title()
	place, found := strings.CutSuffix(title, test.Name)
	if !found || test.Name == "" {
		place = ""
	}
	return template.HTML(`<a href="` + link(test) + `"><span>` + html.EscapeString(label(place)) + `</span>` + html.EscapeString(label(title[len(place):])) + `</a>`)
}

func attemptIcons(test *result.Test) template.HTML {
	if len(test.Attempts) == 1 {
		return ""
	}
	var statuses []result.Status
	for _, a := range test.Attempts[max(0, len(test.Attempts)-mostInStrip):] {
		statuses = append(statuses, a.Status)
	}
	return template.HTML("· "+text.Count(len(test.Attempts), "attempt")+" ") + outcomeStrip("Attempts", statuses)
}

func standingName(s result.Standing) string { return strings.ReplaceAll(string(s), "-", " ") }

// filterLink is the address of the test list with one filter set.
func filterLink(facet, value string) string { return "#tests?" + facet + "=" + url.QueryEscape(value) }

// webAddress passes only links to the web, since reports may name any URL.
func webAddress(address string) string {
	if u, err := url.Parse(address); err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	return address
}
