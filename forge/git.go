package forge

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Root gives the top folder of the checkout around the working folder, or else the working folder.
// It starts no process.
func Root() (dir string, inCheckout bool) {
	start, err := os.Getwd()
	if err != nil {
		return ".", false
	}
	for dir = start; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		} else if dir == filepath.Dir(dir) {
			return start, false
		}
	}
}

// Checkout is what git says of the working folder. Any field may be empty.
type Checkout struct{ Commit, Branch, DefaultBranch string }

// ReadCheckout asks git once.
func ReadCheckout(ctx context.Context) (checkout Checkout) {
	// --revs-only drops the names that do not resolve, where git would otherwise fail.
	refs := git(ctx, "rev-parse", "--revs-only", "HEAD", "--symbolic-full-name", "HEAD", "refs/remotes/origin/HEAD")
	for i, ref := range strings.Fields(refs) {
		if i == 0 {
			checkout.Commit = ref
		} else if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			checkout.Branch = branch
		} else if branch, ok := strings.CutPrefix(ref, "refs/remotes/origin/"); ok {
			checkout.DefaultBranch = branch
		}
	}
	return checkout
}

// Remote is a repository's place, without any credentials that its address held.
type Remote struct{ Host, Path string }

// Origin gives the checkout's remote, or the zero Remote.
func Origin(ctx context.Context) Remote { return ParseRemote(git(ctx, "remote", "get-url", "origin")) }

// ParseRemote reads a clone URL, or git's user@host:path form.
func ParseRemote(address string) Remote {
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return Remote{}
	}
	return Remote{strings.ToLower(parsed.Hostname()), strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git")}
}

// git gives a command's output, or nothing where there is no checkout, no git or no answer.
func git(ctx context.Context, args ...string) string {
	if _, inCheckout := Root(); !inCheckout {
		return ""
	}
	output, _ := exec.CommandContext(ctx, "git", args...).Output()
	return strings.TrimSpace(string(output))
}
