package splitter

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/repmerge/repmerge/result"
)

// TestList turns items into lines for Playwright's --test-list, whose paths start at the config's
// testDir. Playwright ignores a line that matches nothing, so a wrong path would drop tests unseen.
type TestList struct {
	// Dir is the testDir, as the items spell it.
	Dir string
	// projects holds those of each file that came from `playwright test --list`.
	projects map[string][]string
}

// Files reduces the output of `playwright test --list` to its files, which keeps serial groups
// together. Any other items are returned as they are.
func (l *TestList) Files(items []string) []string {
	listed := regexp.MustCompile(`^(\[.*?\] › )?(.+?):\d+:\d+ › `)
	l.projects = map[string][]string{}
	var files []string
	for _, item := range items {
		if match := listed.FindStringSubmatch(item); match != nil {
			project, file := match[1], match[2]
			if !slices.Contains(l.projects[file], project) {
				files, l.projects[file] = append(files, file), append(l.projects[file], project)
			}
		}
	}
	if files != nil {
		return files
	}
	return items
}

// FindDir reads Dir from the Playwright config in the working folder, if there is one.
func (l *TestList) FindDir(folder fs.FS) error {
	configs, _ := fs.Glob(folder, "playwright.config.*[jt]s")
	if len(configs) == 0 || len(l.projects) > 0 {
		return nil
	}
	config, err := fs.ReadFile(folder, configs[0])
	if err != nil {
		return err
	}
	// Only a setting ahead of the projects is certain to be the config's own.
	own, _, _ := strings.Cut(string(config), "projects:")
	literal := regexp.MustCompile("(?m)^[^/*\n]*\\btestDir:\\s*['\"`]([^'\"`$]*)['\"`]\\s*[,}\n]").FindStringSubmatch(own)
	if literal != nil {
		l.Dir = literal[1]
	} else if strings.Contains(string(config), "testDir") {
		return errors.New("cannot tell the testDir of " + configs[0] + "; name it with --test-dir, or pipe in `playwright test --list`")
	}
	return nil
}

// Lines gives the entries that select the items.
func (l *TestList) Lines(items []string) (lines []string, err error) {
	slashed := func(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
	for _, item := range items {
		file := slashed(item)
		if len(l.projects) == 0 {
			file = strings.TrimPrefix(file, slashed(l.Dir)+"/")
		}
		projects := l.projects[item]
		switch {
		case !strings.HasPrefix(file, "[") && !strings.HasPrefix(file, "#") && !strings.Contains(file, ">"):
			lines = append(lines, file)
		case strings.Contains(item, result.Separator): // already an entry
			lines = append(lines, item)
		case len(projects) == 0 || slices.Contains(projects, ""):
			return nil, fmt.Errorf("a test list can hold %q only after the name of a project; pipe in `playwright test --list`, or pass the files as arguments", item)
		default:
			for _, project := range projects {
				lines = append(lines, project+file)
			}
		}
	}
	return lines, nil
}
