package merge

import (
	"testing"

	"github.com/repmerge/repmerge/result"
)

func TestSignatures(t *testing.T) {
	groups := [][]string{
		{"connect ECONNREFUSED 127.0.0.1:8080", "connect  ECONNREFUSED 10.2.33.4:51\n"},
		{"expected <4.5> but was <-3>", "\x1b[31mexpected\x1b[39m <100> but was <0>"},
		{"no order 84a7455b-b828-5af2-b667-e11ec56f75c7", "no order deadbeef-abcd-0000-face-000000000001"},
		{"expect(locator) failed\n\nLocator: #cart\nTimeout: 1", "expect(locator) failed\nLocator: #cart\nother details"},
		{"expect(locator) failed\n\nLocator: #badge"},
		{"找不到订单 12", "找不到订单 7"},
		{"找不到用户 12"},
	}
	seen := map[result.Hash]int{}
	for n, group := range groups {
		for _, message := range group {
			got := signature(&result.Failure{Message: message})
			if other, known := seen[got]; known && other != n || !known && len(seen) != n {
				t.Errorf("%q is in the wrong group", message)
			}
			seen[got] = n
		}
	}
	// Quarantine files and histories store signatures.
	if got := signature(&result.Failure{Type: "AssertionError", Message: "wanted 4"}).String(); got != "11f72870dddd8976" {
		t.Errorf("the signature changed to %s", got)
	}
}
