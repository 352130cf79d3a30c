package checkout

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// TestHelpers finds the JavaScript and TypeScript modules that may declare tests for the spec files
// that import them. It errs towards too many.
func TestHelpers(files fs.FS) (helpers []string, err error) {
	isScript, isSpec := regexp.MustCompile(`\.[cm]?[jt]sx?$`), regexp.MustCompile(`\.(spec|test|d)\.\w+$`)
	declares := regexp.MustCompile(`(^|[^.\w$])(it|test|[\w$]+Test)(\.(only|skip|fixme|fail))*\(`)
	const largest = 1 << 20 // beyond that, a bundle
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		base := path.Base(name)
		if entry != nil && entry.IsDir() && name != "." && (err != nil || base == "node_modules" || strings.HasPrefix(base, ".")) {
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() || !isScript.MatchString(base) || isSpec.MatchString(base) {
			return err
		}
		if info, err := entry.Info(); err != nil || info.Size() > largest {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if bytes.Contains(content, []byte("export")) && mentionsRunner(content) && declares.Match(content) {
			helpers = append(helpers, name)
		}
		return err
	})
	return helpers, err
}

// mentionsRunner spares most of an application's sources the slow pattern.
func mentionsRunner(source []byte) bool {
	return slices.ContainsFunc([]string{"test(", "Test(", "test.", "playwright"}, func(sign string) bool { return bytes.Contains(source, []byte(sign)) })
}
