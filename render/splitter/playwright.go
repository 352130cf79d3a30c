package splitter

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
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
	// helpers go into every list. Playwright runs a test that a helper module declares only if the
	// list names both that module and the spec file.
	helpers []string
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

// Include takes the helper modules of the working folder. Call it once Dir is known.
func (l *TestList) Include(helpers []string) error {
	for _, helper := range helpers {
		for listed := range l.projects {
			if strings.HasSuffix("/"+helper, path.Clean("/"+slashed(listed))) {
				return fmt.Errorf("%s declares tests for spec files that Playwright's listing does not name, so they would be dropped; "+
					"give the spec files instead, as with --glob 'tests/**/*.spec.ts'", helper)
			}
		}
		fromDir, err := filepath.Rel(slashed(l.Dir), helper)
		if line := filepath.ToSlash(fromDir); err == nil && len(l.projects) == 0 && isPlainLine(line) {
			l.helpers = append(l.helpers, line)
		}
	}
	return nil
}

func slashed(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

// isPlainLine says that Playwright takes a path for neither a project, a comment nor a title.
func isPlainLine(file string) bool {
	return !strings.HasPrefix(file, "[") && !strings.HasPrefix(file, "#") && !strings.Contains(file, ">")
}

// Lines gives the entries that select the items.
func (l *TestList) Lines(items []string) (lines []string, err error) {
	for _, item := range items {
		file := slashed(item)
		if len(l.projects) == 0 {
			file = strings.TrimPrefix(file, slashed(l.Dir)+"/")
		}
		projects := l.projects[item]
		switch {
		case isPlainLine(file):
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
	if len(lines) == 0 {
		return nil, nil
	}
	return append(lines, l.helpers...), nil
}
