package owners

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, rules Rules, want map[string]string) {
	t.Helper()
	for path, owners := range want {
		if got := strings.Join(rules.Of(path), " "); got != owners {
			t.Errorf("%s: got %q, want %q", path, got, owners)
		}
	}
}

const github = `# The last match wins.
*  @all
*.py	@acme/python ann@acme.example # and a comment
/web/ @web
docs/* @docs
logs/ @logs
/web/vendor
/apps/**/e2e @e2e
/app/[id]/ @routes
/my\ tests/ @spaces
/été/ @summer
/web/ not-an-owner
!/web/a.js @negated
`

func TestGitHub(t *testing.T) {
	check(t, Parse(github, false), map[string]string{
		"a.js": "@all", "x/y/a.py": "@acme/python ann@acme.example", "web/a.js": "@web", "Web/a.js": "@all", "x/web/a.js": "@all",
		"docs/a.md": "@docs", "docs/deep/a.md": "@all", "x/docs/a.md": "@all", "x/logs/y/a": "@logs", "x/logs": "@all", "web/vendor/a.js": "",
		"apps/e2e/a.js": "@e2e", "apps/x/y/e2e/a.js": "@e2e", "app/[id]/a.js": "@routes", "app/i/a.js": "@all",
		"my tests/a.js": "@spaces", "été/a.js": "@summer",
	})
}

func TestGitLabSections(t *testing.T) {
	check(t, Parse(`* @all
[Tests][2] @acme/qa/web
spec/ 
spec/pay/ @pay @@maintainer
!spec/old/
^[Ruby] @ruby
*.rb
[tests]
unit/a.js @unit
`, true), map[string]string{
		"a.js": "@all", "spec/a.rb": "@all @acme/qa/web @ruby", "spec/pay/a.js": "@all @pay @@maintainer",
		"spec/old/a.js": "@all", "x/unit/a.js": "@all @unit",
	})
}

func TestLoadTakesTheForgesFileAsWindowsSavesIt(t *testing.T) {
	root := t.TempDir()
	for path, content := range map[string]string{".github/CODEOWNERS": "\ufeff*.js @hub\r\n*.py @py\r\n", "CODEOWNERS": "* @root"} {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for gitlab, want := range map[bool]string{false: "@hub", true: "@root"} {
		rules, err := Load(root, gitlab)
		if err != nil {
			t.Fatal(err)
		}
		check(t, rules, map[string]string{"a.js": want})
	}
}

func FuzzParse(f *testing.F) {
	f.Add(github, "web/a.js", false)
	f.Add("^[A][1] @a\n!b\n\\", "b", true)
	f.Fuzz(func(t *testing.T, content, path string, gitlab bool) {
		for _, owner := range Parse(content, gitlab).Of(path) {
			if strings.ContainsAny(owner, " \n<>[]`|") {
				t.Errorf("the owner %q holds markup", owner)
			}
		}
	})
}
