package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/repmerge/repmerge/"
	layers := []string{"result", "internal", "ingest", "merge", "store", "schedule", "analytics", "quarantine", "forge", "render", "cmd"}
	layerOf := func(name string) int {
		folder, _, _ := strings.Cut(strings.TrimPrefix(name, module), "/")
		return slices.Index(layers, folder)
	}
	listing, err := exec.Command("go", "list", "-deps", "-f", "{{.ImportPath}} {{join .Imports \" \"}}", ".").Output()
	if err != nil || !strings.Contains(string(listing), module+"ingest ") {
		t.Fatal("go list failed:", err)
	}
	for line := range strings.Lines(string(listing)) {
		names := strings.Fields(line)
		if !strings.HasPrefix(names[0], module) {
			continue
		}
		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) && (layerOf(imported) < 0 || layerOf(imported) > layerOf(names[0])) {
				t.Errorf("%s imports %s, which is not before it in %v", names[0], imported, layers)
			}
			if strings.Contains(imported, "duckdb") && !strings.HasPrefix(names[0], module+"analytics") {
				t.Errorf("%s imports the engine", names[0])
			}
		}
	}
}
