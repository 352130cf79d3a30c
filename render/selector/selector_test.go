package selector

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

func named(class, name string) *result.Test {
	return &result.Test{Identity: result.Identity{Class: class, Name: name}}
}

func TestScripts(t *testing.T) {
	for _, c := range []struct {
		runner      string
		mode        Mode
		class, name string
		want        string
	}{
		{"pytest", Run, "tests.test_a.TestA", "test_b[x y]", `run 'tests/test_a.py::TestA::test_b[x y]'`},
		{"pytest", Run, "-k.test_a", "test_b", `run ./-k/test_a.py::test_b`},
		{"jest", Run, "cart", "adds\x1b", `run -t '^cart adds\u001b$'`},
		{"jest", Skip, "cart adds", "cart adds", `run -t '^(?!cart adds$)'`},
		{"maven", Run, "shop.CartTest", "adds(String)[2]", `run '-Dtest=shop.CartTest#adds' -Dsurefire.failIfNoSpecifiedTests=false`},
		{"gradle", Run, "shop.CartTest", "adds an item()", `run '--tests=shop.CartTest.adds an item'`},
		{"gradle", Run, "shop.CartTest", "[1] apple", `run --tests=shop.CartTest`},
		{"gradle", Skip, "shop.CartTest", "[1] apple", `run`}, // skipping the class would hide other tests
		{"android", Run, "shop.CartTest", "adds[a,b]", `run '-Pandroid.testInstrumentationRunnerArguments.class=shop.CartTest#adds[a,b]'`},
		{"android", Skip, "shop.CartTest", "adds", `run '-Pandroid.testInstrumentationRunnerArguments.notClass=shop.CartTest#adds'`},
		{"xcodebuild", Run, "ShopTests.CartTests", "adds()", `run '-only-testing:ShopTests/CartTests/adds()'`},
		{"xcodebuild", Skip, "ShopTests.CartTests", "testAdds", `run -skip-testing:ShopTests/CartTests/testAdds`},
	} {
		got := Named(c.runner).Select([]*result.Test{named(c.class, c.name)}, checkout.Tree{}, c.mode).script("run")
		if got != c.want+"\n" {
			t.Errorf("%s %s:\ngot  %swant %s", c.runner, c.name, got, c.want)
		}
	}
}

func TestCommandNeedsAKnownRunner(t *testing.T) {
	if got := Command(named("tests.test_a", "test_b")); got != "pytest tests/test_a.py::test_b" {
		t.Error(got)
	}
	if got := Command(named("Cart", "adds")); got != "" {
		t.Error(got)
	}
}

func shell(t rapid.TB, script string) (string, error) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command("sh")
	cmd.Stdin = strings.NewReader(script)
	output, err := cmd.Output()
	return string(output), err
}

func TestWordsSurviveTheShell(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a é'\"$`\\#[]*?~!;&|<>(){},=\n"))), 1, 20).Draw(t, "words")
		if got, err := shell(t, `printf '%s\0' `+Words(words...)); err != nil || got != strings.Join(words, "\x00")+"\x00" {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestLongSelectionsAreCutIntoCommandsThatStart(t *testing.T) {
	var tests []*result.Test
	for i := range 20_000 {
		tests = append(tests, named("shop.CartTest", fmt.Sprint("adds", i)))
	}
	got, err := shell(t, maven.Select(tests, checkout.Tree{}, Run).script("env echo"))
	if count := strings.Count(got, "#adds"); err != nil || count != len(tests) {
		t.Fatalf("selected %d: %v", count, err)
	}
}

func TestAScriptFailsIfItMissesATest(t *testing.T) {
	tests := []*result.Test{named("Shop.Cart", "testAdds"), named("NoTarget", "testAdds")}
	if got, err := shell(t, xcodebuild.Select(tests, checkout.Tree{}, Run).script("echo")); err == nil || got != "-only-testing:Shop/Cart/testAdds\n" {
		t.Fatalf("got %q, %v", got, err)
	}
}
