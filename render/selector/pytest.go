package selector

import (
	"strconv"
	"strings"

	"github.com/repmerge/repmerge/internal/checkout"
	"github.com/repmerge/repmerge/result"
)

var pytest = Runner{
	Name: "pytest", Program: "pytest", reports: []result.Runner{result.Pytest},
	locate: func(test *result.Test, tree checkout.Tree) target { return target{name: operand(tree.NodeID(test))} },
	run:    func(g group) step { return step{args: Words(g.names...)} },
	skip:   pytestSkip,
	lines:  byName,
}

// pytestSkip loads a plugin, because --deselect test_one would also drop test_one_more.
func pytestSkip(groups []group) []step {
	var ids strings.Builder
	for _, id := range groups[0].names {
		ids.WriteString("    " + strconv.QuoteToASCII(strings.TrimPrefix(id, "./")) + ",\n")
	}
	return []step{{
		before: `PYTHONPATH="$helpers${PYTHONPATH:+:$PYTHONPATH}" `, args: "-p repmerge_skip",
		helper: "repmerge_skip.py", content: "SKIP = {\n" + ids.String() + `}
def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in SKIP])
    items[:] = [item for item in items if item.nodeid not in SKIP]`,
	}}
}
