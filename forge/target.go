package forge

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// The forges that repmerge can write to.
const (
	GitHub = "github"
	GitLab = "gitlab"
)

// Target is a repository on a forge, and the token for it.
type Target struct {
	Forge, Repository string
	API               *url.URL
	// Token is empty if TokenVariable, which is then the usual name, is unset.
	Token, TokenVariable string
}

// TargetChoice is what the user said of a Target. Any field may be empty.
type TargetChoice struct{ Forge, Repository, API string }

var publicForges = map[string]TargetChoice{
	"github.com": {Forge: GitHub, API: "https://api.github.com"},
	"gitlab.com": {Forge: GitLab, API: "https://gitlab.com/api/v4"},
}

// Resolve fills the choice from the CI's variables, then from the checkout's remote. It guesses an
// address only for a remote on a public forge, so that a private server's token stays with it.
func (given TargetChoice) Resolve(env Env, origin Remote) (Target, error) {
	found := []TargetChoice{
		{GitHub, env("GITHUB_REPOSITORY"), env("GITHUB_API_URL")},
		{GitLab, cmp.Or(env("CI_MERGE_REQUEST_PROJECT_ID"), env("CI_PROJECT_ID"), env("CI_PROJECT_PATH")), env("CI_API_V4_URL")},
		{publicForges[origin.Host].Forge, origin.Path, publicForges[origin.Host].API},
	}
	for _, other := range found {
		if other.Repository+other.API != "" && (given.Forge == "" || other.Forge == "" || given.Forge == other.Forge) {
			given = TargetChoice{cmp.Or(given.Forge, other.Forge), cmp.Or(given.Repository, other.Repository), cmp.Or(given.API, other.API)}
		}
	}
	switch {
	case given.Forge == "":
		return Target{}, errors.New("cannot tell which forge holds this repository; pass --forge, --repo and --api-url")
	case given.Repository == "":
		return Target{}, errors.New("cannot tell which repository this is; pass --repo OWNER/NAME")
	case given.API == "":
		return Target{}, errors.New("cannot tell the forge's address; pass --api-url, such as https://api.github.com, " +
			"https://HOST/api/v3 for GitHub Enterprise Server, or https://HOST/api/v4 for GitLab")
	}
	api, err := url.Parse(given.API)
	if err != nil || api.Host == "" || api.User != nil || api.Scheme != "https" && api.Scheme != "http" {
		return Target{}, errors.New("the forge's address must be an https or http URL with no user or password in it")
	}

	target := Target{Forge: given.Forge, Repository: given.Repository, API: api, TokenVariable: "GITHUB_TOKEN"}
	if given.Forge == GitLab {
		target.TokenVariable = "GITLAB_TOKEN"
	} else if env("GITHUB_TOKEN") == "" && env("GH_TOKEN") != "" {
		target.TokenVariable = "GH_TOKEN"
	}
	target.Token = strings.TrimSpace(env(target.TokenVariable))
	return target, nil
}

// ErrNoToken marks a Target that has none.
var ErrNoToken = errors.New("no token")

// RequireToken says how to supply a token that is missing.
func (t Target) RequireToken() error {
	if t.Token != "" {
		return nil
	}
	remedy := "in a workflow, add GITHUB_TOKEN: ${{ github.token }} to the step's env"
	if t.Forge == GitLab {
		remedy = "it must hold an access token with the api scope, since a job's own token cannot write"
	}
	return fmt.Errorf("%w, since %s is not set; %s", ErrNoToken, t.TokenVariable, remedy)
}
