package schedule

import (
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/repmerge/repmerge/result"
)

// Inventory is the current items, each with a duration. It holds each under a canonical name, so
// that neither the platform's slashes nor the order of the list can change a split.
type Inventory struct {
	Items []Item
	Timed int // how many of the items the durations knew
	// spellings holds how an item was given, where that is not its canonical name alone.
	spellings map[string][]string
}

// Given lists items as they were spelled, in the order of their names.
func (inv *Inventory) Given(items []Item) []string {
	names := make([]string, 0, len(items))
	for _, item := range items {
		if spellings := inv.spellings[item.Name]; spellings != nil {
			names = append(names, spellings...)
		} else {
			names = append(names, item.Name)
		}
	}
	slices.Sort(names)
	return names
}

// Match gives each name its own duration, else that of the same file under another root or before
// a move, else assume. If assume is 0, a new item gets the median of its folder or of the whole.
func (d *Durations) Match(names []string, assume time.Duration) *Inventory {
	inv := &Inventory{Items: make([]Item, 0, len(names)), spellings: map[string][]string{}}
	positions := make(map[string]int, len(names))
	for _, given := range names {
		name := canonical(given)
		_, seen := positions[name]
		if !seen {
			positions[name] = len(inv.Items)
			inv.Items = append(inv.Items, Item{name, untimed})
		} else if inv.spellings[name] == nil {
			inv.spellings[name] = []string{name}
		}
		if (seen || given != name) && !slices.Contains(inv.spellings[name], given) {
			inv.spellings[name] = append(inv.spellings[name], given)
		}
	}
	var unclaimed []Item
	for _, estimate := range d.Items {
		name := canonical(estimate.Name)
		if i, current := positions[name]; current {
			inv.Items[i].Duration = max(inv.Items[i].Duration, estimate.Duration)
		} else {
			unclaimed = append(unclaimed, Item{name, estimate.Duration})
		}
	}
	matchEndings(inv.Items, unclaimed, d.By)
	for _, item := range inv.Items {
		if item.Duration != untimed {
			inv.Timed++
		}
	}
	if inv.Timed < len(inv.Items) {
		d.guessNew(inv.Items, assume)
	}
	return inv
}

const untimed time.Duration = -1

// cutTest parts a test's name from the path in front of it.
func cutTest(name string) (file, test string) {
	file, _, _ = strings.Cut(name, "::")
	file, _, _ = strings.Cut(file, result.Separator)
	return file, name[len(file):]
}

func canonical(name string) string {
	file, test := cutTest(name)
	if clean := path.Clean(strings.ReplaceAll(file, `\`, "/")); clean != file && file != "" {
		name = clean + test
	}
	return norm.NFC.String(name) // macOS lists accented names decomposed
}

// enoughNeighbours is how many timed items make a folder's median worth more than its parent's.
const enoughNeighbours = 3

// guessNew relies on folders sorting tests by kind: a new browser test is slow, a new unit test quick.
func (d *Durations) guessNew(items []Item, assume time.Duration) {
	folders := map[string][]time.Duration{}
	for _, item := range items {
		if item.Duration != untimed && assume == 0 {
			for folder := parent(item.Name); folder != ""; folder = parent(folder) {
				folders[folder] = append(folders[folder], item.Duration)
			}
		}
	}
	medians := map[string]time.Duration{"": assume}
	if assume == 0 && len(d.Items) > 0 {
		all := make([]time.Duration, len(d.Items))
		for i, estimate := range d.Items {
			all[i] = estimate.Duration
		}
		medians[""] = median(all)
	}
	for i, item := range items {
		if item.Duration != untimed {
			continue
		}
		folder := parent(item.Name)
		for folder != "" && len(folders[folder]) < enoughNeighbours {
			folder = parent(folder)
		}
		if _, known := medians[folder]; !known {
			medians[folder] = median(folders[folder])
		}
		items[i].Duration = medians[folder]
	}
}

// parent gives a test's file or class, a file's folder, and at last "".
func parent(name string) string {
	if file, test := cutTest(name); test != "" {
		return file
	}
	return name[:max(strings.LastIndexAny(name, "/#"), 0)]
}

func median(values []time.Duration) time.Duration {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
