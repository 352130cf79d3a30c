package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/repmerge/repmerge/internal/textfile"
	"github.com/repmerge/repmerge/schedule"
)

func init() { topics["split"] = benchSplit }

// split makes a job that splits so many files, of which one in twenty is new. The durations know
// the files under root.
func (s *session) split(name string, files int, root string) job {
	random := rand.New(rand.NewPCG(1, 2))
	durations := schedule.Durations{By: schedule.ByFile}
	var items strings.Builder
	for _, i := range random.Perm(files) {
		file := fmt.Sprintf("tests/area-%d/feature-%d/case-%d.spec.ts", i%20, i%400, i)
		items.WriteString(file + "\n")
		if random.IntN(20) > 0 {
			seconds := time.Duration(random.ExpFloat64() * float64(20*time.Second))
			durations.Items = append(durations.Items, schedule.Estimate{Item: schedule.Item{Name: root + file, Duration: seconds}})
		}
	}
	stem := fmt.Sprint(files, "-", len(root))
	check(os.WriteFile(s.path(stem+".txt"), []byte(items.String()), 0o666))
	check(textfile.Replace(s.path(stem+".json"), durations.Write))
	split := s.repmerge(name, "split", "--durations", stem+".json", "--shard", "7/32")
	split.stdin = stem + ".txt"
	return split
}

func benchSplit(s *session) {
	small := s.race(5**repeats, s.split("split, 1,000 items", 1000, ""), s.repmerge("start-up", "--version"))
	s.atMost("1,000 items: time over start-up", small[0].seconds/small[1].seconds, 1.5)

	writeJUnit(s.path("100k"), typical(100_000, 32))
	large := s.race(*repeats, s.merge("merge, 100,000 tests", "100k"), s.split("split, 100,000 items", 100_000, ""),
		s.split("split, 100,000 items timed under another root", 100_000, "/home/ci/work/shop/"))
	s.atMost("100,000 items: time over a merge", large[1].seconds/large[0].seconds, 1)
	s.atMost("100,000 items under another root: time over a merge", large[2].seconds/large[0].seconds, 1)
}
