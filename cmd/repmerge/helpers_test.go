package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptExits is "exits CODE COMMAND ARG...".
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	if code := strconv.Itoa(exitStatus(ts.Exec(args[1], args[2:]...))); code != args[0] {
		ts.Fatalf("exit code %s, want %s", code, args[0])
	}
}

// scriptJSON is "json FILE PATH=VALUE...", with paths such as problems.0.kind, or problems.# for a length.
func scriptJSON(ts *testscript.TestScript, _ bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	for _, check := range args[1:] {
		path, want, _ := strings.Cut(check, "=")
		if got := fmt.Sprint(lookUp(document, path)); got != want {
			ts.Fatalf("%s is %s, want %s", path, got, want)
		}
	}
}

func lookUp(value any, path string) any {
	for part := range strings.SplitSeq(path, ".") {
		switch node := value.(type) {
		case map[string]any:
			value = node[part]
		case []any:
			if part == "#" {
				return len(node)
			}
			index, err := strconv.Atoi(part)
			if err != nil || index >= len(node) {
				return nil
			}
			value = node[index]
		default:
			return nil
		}
	}
	return value
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// command prepares the real command in dir, with no CI variables. Add to its Env as needed.
func command(t testing.TB, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "repmerge", args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// finish runs a command, requires an exit code, and returns what it printed.
func finish(t testing.TB, cmd *exec.Cmd, want int) (stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &messages
	if code := exitStatus(cmd.Run()); code != want {
		t.Fatalf("%v: exit code %d, want %d\n%s%s", cmd.Args, code, want, &out, &messages)
	}
	return out.String(), messages.String()
}

// repmerge runs the real command in dir, requires an exit code, and returns standard output.
func repmerge(t testing.TB, dir string, want int, args ...string) string {
	t.Helper()
	stdout, _ := finish(t, command(t, dir, args...), want)
	return stdout
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func decodeJSON[T any](t testing.TB, content string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(content), &value); err != nil {
		t.Fatalf("%v in %s", err, content)
	}
	return value
}

// fixture gives the absolute path of a file or folder in fixtures/.
func fixture(t testing.TB, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("../../fixtures", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}
