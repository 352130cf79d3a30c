package playwright

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/result"
)

// maxSought is the highest repetition that is looked for in an id.
const maxSought = 10_000

// repeats works out which repetition of --repeat-each a test in a JSON report is. The report only
// lists them in order, and a shard may begin with any of them.
type repeats struct {
	projects map[string]repeatedProject // by name
	ids      map[int]string             // index in the report → id, for each spec's first test
}

type repeatedProject struct {
	id    string
	times int
}

func (r *repeats) readProjects(json *jsonscan.Scanner) {
	r.projects, r.ids = map[string]repeatedProject{}, map[int]string{}
	for range json.Elements() {
		var name string
		var project repeatedProject
		for key := range json.Members() {
			switch string(key) {
			case "name":
				name = json.String()
			case "id":
				project.id = json.String()
			case "repeatEach":
				project.times = json.Int()
			}
		}
		if project.times > 1 {
			r.projects[name] = project
		}
	}
}

func (r *repeats) inUse() bool { return len(r.projects) > 0 }

func (r *repeats) noteID(test int, id string) {
	if id != "" {
		r.ids[test] = id
	}
}

func (r *repeats) number(report *result.Report) {
	if !r.inUse() {
		return
	}
	counted := map[result.Identity]int{}
	for i := range report.Tests {
		test := &report.Tests[i]
		project, repeated := r.projects[test.Variant]
		if !repeated {
			continue
		}
		index := counted[test.Identity]
		if index == 0 && report.Shard > 1 {
			index = project.indexIn(r.ids[i], test)
		}
		counted[test.Identity], test.Repetition = index+1, int32(index+1)
	}
}

// indexIn finds the repetition, from 0, that Playwright hashed into a test's id.
func (p repeatedProject) indexIn(id string, test *result.Test) int {
	const between = "\x1e"
	titles := strings.ReplaceAll(test.Name, result.Separator, between)
	for index := 1; id != "" && index < min(p.times, maxSought); index++ {
		sum := sha1.Sum(fmt.Appendf(nil, "[project=%s]%s%s%s (repeat:%d)", p.id, test.File, between, titles, index))
		if strings.HasSuffix(id, hex.EncodeToString(sum[:10])) {
			return index
		}
	}
	return 0
}
