package deliverytest

import (
	"strings"
	"testing"
)

func TestInstalledBinariesOutliveTheCheckout(t *testing.T) {
	m := newMachine(t)
	m.run(`git clone -q "$1" checkout`, m.publishSource("published"))
	checkout := m.in("checkout")
	checkout.run(`GOBIN="$1" go install ./cmd/repmerge`, m.path("by-go"))
	checkout.run(`make install PREFIX="$1"`, m.path("by make"))
	checkout.run(`make dist VERSION=v1.2.3`)
	checkout.in("dist").run(`sha256sum --check SHA256SUMS && tar -xzf repmerge-v1.2.3-*.tar.gz --strip-components 1 -C "$1"`, m.in("unpacked").dir)
	if changes := checkout.run("git status --porcelain"); changes != "" {
		t.Errorf("building changed the checkout:\n%s", changes)
	}
	m.run("rm -rf checkout published")

	if version := m.run("unpacked/repmerge --version"); !strings.Contains(version, "v1.2.3") {
		t.Errorf("the archive holds %s", version)
	}
	modules := strings.Fields(m.run(`go version -m unpacked/repmerge | awk '$1 == "dep" { print $2 }'`))
	if len(modules) == 0 {
		t.Error("the binary lists no modules")
	}
	m.in("unpacked/licenses").run(`for module; do test -n "$(find "$module" -maxdepth 1 -type f)"; done`, append(modules, "go", "npm/echarts")...)

	m.write("junit.xml", `<testsuite name="s" tests="1"><testcase classname="c" name="passes" time="1"/></testsuite>`)
	for _, binary := range []string{"by-go/repmerge", "by make/bin/repmerge", "unpacked/repmerge"} {
		m.run(`rm -rf report history && "$1" merge junit.xml -o report --history history && "$1" flakes --history history`, m.path(binary))
		if !strings.Contains(m.read("report/index.html"), "<html") || !strings.Contains(m.read("report/summary.json"), `"pass"`) {
			t.Errorf("%s wrote no passing report", binary)
		}
	}
}
