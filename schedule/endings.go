package schedule

import (
	"path"
	"slices"
	"strings"
	"time"
)

// ending is the last elements of an item's path, from start on.
type ending struct {
	item  *Item
	path  string
	start int
	group *namesakes
}

// namesakes tallies the paths with one ending.
type namesakes struct {
	all, whole tally // of estimates; the whole ones are no more than the ending
	items      int
	open       bool // a longer ending may tell more
}

type tally struct {
	sum   time.Duration
	count int
}

func (t *tally) add(d time.Duration) { t.sum, t.count = t.sum+d, t.count+1 }
func (t *tally) mean() time.Duration { return t.sum / time.Duration(t.count) }

// matchEndings times items by the unclaimed estimates that share the longest ending of their path.
// A bare file name is enough only if it is the whole of either path, or if no other path has it.
func matchEndings(items, unclaimed []Item, by By) {
	if len(unclaimed) == 0 {
		return
	}
	endingsOf := func(items []Item, timed bool) (endings []ending) {
		for i := range items {
			if item := &items[i]; (item.Duration != untimed) == timed {
				name := pathOf(item.Name, by)
				endings = append(endings, ending{item: item, path: name, start: strings.LastIndexByte(name, '/') + 1})
			}
		}
		return endings
	}
	wanted, known := endingsOf(items, false), endingsOf(unclaimed, true)
	for bare := true; len(wanted) > 0; bare = false {
		groups := make(map[string]*namesakes, len(wanted))
		for i := range wanted {
			e := &wanted[i]
			if e.group = groups[e.path[e.start:]]; e.group == nil {
				e.group = &namesakes{}
				groups[e.path[e.start:]] = e.group
			}
			e.group.items++
		}
		for i := range known {
			e := &known[i]
			if e.group = groups[e.path[e.start:]]; e.group != nil {
				if e.group.all.add(e.item.Duration); e.start == 0 {
					e.group.whole.add(e.item.Duration)
				}
			}
		}
		for _, e := range wanted {
			g := e.group
			alone := g.all.count == 1 && g.items == 1
			if g.open = g.all.count > 0 && !alone; g.whole.count > 0 {
				e.item.Duration = g.whole.mean()
			} else if g.all.count > 0 && (!bare || alone || e.start == 0) {
				e.item.Duration = g.all.mean()
			}
		}
		wanted, known = lengthen(wanted), lengthen(known)
	}
}

// lengthen keeps the endings that are still in doubt, each with one more element.
func lengthen(endings []ending) []ending {
	endings = slices.DeleteFunc(endings, func(e ending) bool { return e.group == nil || !e.group.open || e.start == 0 })
	for i, e := range endings {
		endings[i].start = strings.LastIndexByte(e.path[:e.start-1], '/') + 1
	}
	return endings
}

// pathOf gives the path whose endings are compared: a class and its source file get the same.
func pathOf(name string, by By) string {
	file, test := cutTest(name)
	if by == ByClass {
		if extension := path.Ext(file); slices.Contains([]string{".java", ".kt", ".groovy", ".scala", ".cs", ".class"}, extension) {
			file = strings.TrimSuffix(file, extension)
		}
		file = strings.ReplaceAll(file, ".", "/")
	}
	for strings.HasPrefix(file, "../") {
		file = file[len("../"):]
	}
	return strings.ToLower(file) + strings.ReplaceAll(test, "/", "\x00")
}
