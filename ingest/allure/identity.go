package allure

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/repmerge/repmerge/ingest/source"
	"github.com/repmerge/repmerge/result"
)

// identify names the test as its runner's other formats do. The attachment is any one's path.
func (f *facts) identify(r *record, meta *result.Meta, attachment string) {
	r.key = f.key()
	switch {
	case f.framework == "playwright":
		f.identifyPlaywright(r)
	case f.framework == "pytest":
		f.identifyPytest(r)
	case f.stage == "scheduled" && f.framework == "" && f.thread == "" && f.host != "" && f.testCaseID == 0:
		r.runner, r.Variant = result.Marathon, poolOf(attachment)
		r.Class, r.Name = f.classAndMethod()
	default:
		f.identifyOther(r)
	}
	if r.Name = cmp.Or(r.Name, f.fullName, "(unnamed)"); !strings.Contains(r.Name, f.name) && r.runner != result.Playwright {
		meta.Description = strings.TrimSpace(f.name + "\n\n" + meta.Description) // a title for display
	}
	for _, parameter := range f.parameters {
		if !parameter.Secret {
			meta.Parameters = append(meta.Parameters, parameter.Property)
		}
	}
}

// key is at least as strict as any version of Allure, since folding two tests could hide a failure.
func (f *facts) key() uint64 {
	id := cmp.Or(f.historyID, f.testCaseID)
	if id == 0 && f.fullName == "" {
		return 0
	}
	if id == 0 {
		id = xxh3.HashString(f.name)
	}
	key := xxh3.HashStringSeed(f.fullName, id)
	for _, parameter := range f.parameters {
		if !parameter.Excluded { // a sum, since their order means nothing
			key += xxh3.HashStringSeed(parameter.Value, xxh3.HashString(parameter.Name))
		}
	}
	return key
}

func (f *facts) identifyPlaywright(r *record) {
	r.runner = result.Playwright
	f.parameters = slices.DeleteFunc(f.parameters, func(parameter Parameter) bool {
		switch number, _ := strconv.ParseInt(parameter.Value, 10, 32); parameter.Name {
		case "Project":
			r.Variant = parameter.Value
		case "Repetition":
			r.repetition = int32(max(number, 0))
		case "Retry":
			r.isRetry = number > 0
		default:
			return false
		}
		return true
	})

	// The full name is "file › titles", or in older adapters "file:line:column" or "file#titles".
	// Its file may be a helper's; the label, " > project > file > titles", has the test's own.
	file, rest := cutFile(f.fullName)
	var describes []string
	if label, found := strings.CutPrefix(f.titleLabel, " > "+r.Variant+" > "); found {
		describes = strings.Split(label, " > ")
		file, describes = describes[0], describes[1:]
	}
	file = result.CleanPath(file)
	if i := slices.Index(f.titlePath, path.Base(file)); i >= 0 {
		describes = f.titlePath[i+1:] // exact, even where a title has " > " in it
	}
	r.Suite, r.File, r.Class = file, file, file
	if titles, found := strings.CutPrefix(rest, result.Separator); found {
		r.Name = titles
		return
	}
	r.Name = strings.Join(append(slices.Clip(describes), f.name), result.Separator)
	if place := strings.Split(rest, ":"); len(place) == 3 {
		line, _ := strconv.ParseInt(place[1], 10, 32)
		r.line = int32(max(line, 0))
	}
}

// cutFile splits a full name after the JavaScript or TypeScript file that it starts with, if any.
func cutFile(fullName string) (file, rest string) {
	for i := range len(fullName) {
		if c := fullName[i]; (c == ' ' || c == '#' || c == ':') && source.IsScript(fullName[max(i-4, 0):i]) {
			return fullName[:i], fullName[i:]
		}
	}
	return "", fullName
}

func (f *facts) identifyPytest(r *record) {
	r.runner, r.Name = result.Pytest, f.name
	class, function, found := strings.Cut(f.fullName, "#")
	if r.Class = class; !found || f.name == function || strings.HasPrefix(f.name, function+"[") {
		return
	}
	// A title has replaced the name. Pytest's ids are the values of simple parameters, joined.
	var values []string
	for _, parameter := range f.parameters {
		if !parameter.Excluded {
			values = append(values, strings.Trim(parameter.Value, "'"))
		}
	}
	if r.Name = function; len(values) > 0 {
		r.Name += "[" + strings.Join(values, "-") + "]"
	}
}

// poolOf reads Marathon's layout of attachments, KIND/POOL/DEVICE/FILE.
func poolOf(attachment string) string {
	parts := strings.Split(result.CleanPath(attachment), "/")
	if n := len(parts); n >= 4 && slices.Contains([]string{"logs", "video", "screenshot"}, parts[n-4]) {
		return parts[n-3]
	}
	return ""
}

func (f *facts) classAndMethod() (class, method string) {
	method = cmp.Or(f.method, f.name)
	if class, found := strings.CutSuffix(f.fullName, "."+method); found {
		return class, method
	}
	return f.class, method
}

func (f *facts) identifyOther(r *record) {
	file, _ := cutFile(f.fullName)
	container, _, hasContainer := strings.Cut(f.fullName, "#")
	suites := slices.DeleteFunc([]string{f.parentSuite, f.suite, f.subSuite}, func(title string) bool { return title == "" })
	switch r.Class, r.Name = f.classAndMethod(); {
	case file != "" && f.framework == "vitest":
		file = result.CleanPath(file)
		r.runner, r.Suite, r.File, r.Class, r.Name = result.Vitest, file, file, file, strings.Join(append(suites, f.name), " > ")
	case file != "":
		r.Suite, r.File, r.Class, r.Name = strings.Join(suites, result.Separator), result.CleanPath(file), "", f.name
	case r.Class != "":
		r.Suite = r.Class
	case hasContainer:
		r.Class = container
	default:
		r.Suite = strings.Join(suites, result.Separator)
	}
	// Parameters make a test of their own, which needs a name of its own to have a history.
	var shown []string
	for _, parameter := range f.parameters {
		if !parameter.Excluded && !parameter.Secret {
			shown = append(shown, parameter.Name+"="+parameter.Value)
		}
	}
	if slices.Sort(shown); len(shown) > 0 {
		r.Name += " [" + strings.Join(shown, ", ") + "]"
	}
}
