package pull

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/repmerge/repmerge/forge"
	"github.com/repmerge/repmerge/internal/forgetest"
)

const (
	botBranch = "repmerge/quarantine"
	listPath  = ".repmerge/quarantine.yaml"
)

type fixture struct {
	*testing.T
	*forgetest.Server
	repository *Repository
}

// onBothForges runs a test against each forge.
func onBothForges(t *testing.T, test func(f fixture)) {
	t.Parallel()
	for _, name := range []string{forge.GitHub, forge.GitLab} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := forgetest.New(t, name)
			api, _ := url.Parse(server.API)
			repository, err := Open(forge.Target{Forge: name, Repository: "acme/shop", API: api, Token: forgetest.Token, TokenVariable: "TOKEN"})
			if err != nil {
				t.Fatal(err)
			}
			test(fixture{t, server, repository})
		})
	}
}

// pick gives the first value on GitHub and the second on GitLab.
func (f fixture) pick(github, gitlab string) string {
	if f.Forge == forge.GitHub {
		return github
	}
	return gitlab
}

// adding proposes that the list gain a line; an empty one leaves the list as it is.
func adding(line string) Proposal {
	return Proposal{Branch: botBranch, Path: listPath, Draft: func(base, _ []byte) (Change, error) {
		return Change{Content: []byte(string(base) + line), Title: "Quarantine", Body: "Adds " + line}, nil
	}}
}

func (f fixture) propose(line, outcome string) {
	f.Helper()
	plan, err := f.repository.Propose(f.Context(), adding(line))
	if err != nil || !strings.Contains(plan.Outcome, outcome) {
		f.Fatalf("got %+v, %v; want %q", plan, err, outcome)
	}
}

func (f fixture) proposeWithoutWriting(line, outcome string) {
	f.Helper()
	f.Writes()
	f.propose(line, outcome)
	if writes := f.Writes(); len(writes) > 0 {
		f.Errorf("wrote %v", writes)
	}
}

// expect takes each request's state, and the list on the bot's branch.
func (f fixture) expect(states, list string) {
	f.Helper()
	var got []string
	for _, request := range f.Requests {
		got = append(got, request.State)
	}
	if strings.Join(got, " ") != states {
		f.Errorf("the requests are %v, want %s", got, states)
	}
	if head := f.Branches[botBranch]; (head == nil) != (list == "") || head != nil && (head.Files[listPath] != list || head.Files["README.md"] == "") {
		f.Errorf("the branch is %+v, want the list %q beside the other files", head, list)
	}
}

func (f fixture) comment(c Comment, outcome string) {
	f.Helper()
	if got, err := f.repository.KeepComment(f.Context(), 1, c); err != nil || !strings.Contains(got, outcome) {
		f.Fatalf("got %q, %v; want %q", got, err, outcome)
	}
}

func (f fixture) commentFails(message string) error {
	f.Helper()
	_, err := f.repository.KeepComment(f.Context(), 1, Comment{Markdown: "a"})
	if err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), forgetest.Token) {
		f.Fatalf("got %v, want %q and no token", err, message)
	}
	return err
}

func TestRequestFollowsTheProposal(t *testing.T) {
	onBothForges(t, func(f fixture) {
		f.Open("ann", botBranch, "a fork's branch of the same name")
		f.proposeWithoutWriting("", "nothing to propose")
		f.propose("a\n", "opened")
		f.expect("open open", "a\n")
		f.Push("main", "README.md", "moved on\n")
		f.proposeWithoutWriting("a\n", "up to date")

		f.Push("main", listPath, "mine\n")
		f.propose("b\n", "updated")
		f.expect("open open", "mine\nb\n")
		if body := f.Requests[1].Body; body != "Adds b" {
			f.Errorf("the body is %q", body)
		}
		f.propose("", "closed")
		f.expect("open closed", "")
		f.propose("b\n", "opened")
		f.expect("open closed open", "mine\nb\n")
	})
}

func TestPeoplesWorkIsLeftAlone(t *testing.T) {
	for name, edit := range map[string]func(fixture){
		"a commit":            func(f fixture) { f.Push(botBranch, "fix.js", "fixed") },
		"an amended list":     func(f fixture) { f.Amend(botBranch, listPath, "edited\n") },
		"an amended addition": func(f fixture) { f.Amend(botBranch, "fix.js", "fixed") },
	} {
		t.Run(name, func(t *testing.T) {
			onBothForges(t, func(f fixture) {
				f.propose("a\n", "opened")
				edit(f)
				f.proposeWithoutWriting("b\n", "left alone")
				f.proposeWithoutWriting("", "left alone")

				f.Squash(f.Requests[0])
				f.propose("b\n", "opened")
				f.expect("merged open", f.Branches["main"].Files[listPath]+"b\n")
			})
		})
	}
}

func TestDeclinedChangeIsNotProposedAgain(t *testing.T) {
	onBothForges(t, func(f fixture) {
		f.propose("a\n", "opened")
		f.Requests[0].State = "closed"
		f.proposeWithoutWriting("a\n", "closed without merging")
		f.propose("b\n", "opened")
		f.expect("closed open", "b\n")
	})
}

func TestListOverAMegabyte(t *testing.T) {
	onBothForges(t, func(f fixture) {
		long := strings.Repeat("entry\n", 200_000)
		f.Push("main", listPath, long)
		f.propose("a\n", "opened")
		if f.Branches[botBranch].Files[listPath] != long+"a\n" {
			f.Error("the base's entries were lost")
		}
	})
}

func TestLostResponsesDoubleNothing(t *testing.T) {
	onBothForges(t, func(f fixture) {
		f.Inject(1, "POST", f.pick("/git/refs", "/commits"), forgetest.LoseResponse)
		f.Inject(1, "POST", f.pick("/pulls", "/merge_requests"), forgetest.LoseResponse)
		f.propose("a\n", "request")
		f.expect("open", "a\n")

		f.Inject(1, "POST", f.pick("/comments", "/notes"), forgetest.LoseResponse)
		f.comment(Comment{Markdown: "a"}, "comment")
		if n := len(f.Requests[0].Comments); n != 1 {
			f.Errorf("%d comments", n)
		}

		f.Inject(1, f.pick("PATCH", "PUT"), "", forgetest.LoseResponse)
		f.Inject(1, "DELETE", "", forgetest.LoseResponse)
		f.propose("", "closed")
		f.expect("closed", "")
	})
}

// GitHub answers the loser with 422, and GitLab with 409.
func TestAnotherJobOpensTheRequestFirst(t *testing.T) {
	onBothForges(t, func(f fixture) {
		f.Inject(1, "POST", f.pick("/pulls", "/merge_requests"), forgetest.Before(func() { f.Open("acme", botBranch, f.Branches[botBranch].Hash) }))
		f.propose("a\n", "updated")
		f.expect("open", "a\n")
	})
}

func TestCommentIsFoundByAuthorAndMarkerOnAnyPage(t *testing.T) {
	for _, login := range []string{"github-actions[bot]", "a-person"} {
		t.Run(login, func(t *testing.T) {
			onBothForges(t, func(f fixture) {
				f.Login = login
				request := f.Open("acme", "fix", "h1")
				old := Comment{Markdown: "old"}.Body()
				imitation := f.Say(request, "ann", old)
				for i := range 230 {
					f.Say(request, login, strconv.Itoa(i))
				}
				ours := f.Say(request, login, old)
				f.Say(request, login, old) // a duplicate, from two jobs that commented at once

				f.comment(Comment{Markdown: "new\n/merge\n"}, "updated")
				f.comment(Comment{Markdown: "new\n/merge\n"}, "up to date")
				f.comment(Comment{Name: "e2e --> x", Markdown: "other"}, "added")
				if len(request.Comments) != 233 || imitation.Body != old || !strings.Contains(ours.Body, "new") {
					f.Errorf("%d comments; theirs is %q and ours is %q", len(request.Comments), imitation.Body, ours.Body)
				}
			})
		})
	}
}

func TestSlowRunKeepsTheNewerVerdict(t *testing.T) {
	onBothForges(t, func(f fixture) {
		f.Open("acme", "fix", "h2")
		f.comment(Comment{Commit: "h1", Markdown: "pass"}, "added")
		f.comment(Comment{Commit: "h2", Markdown: "fail"}, "updated")
		f.comment(Comment{Commit: "h1", Markdown: "pass"}, "newer commit")
		f.comment(Comment{Commit: "h2", Markdown: "pass on a re-run"}, "updated")
	})
}

func TestRateLimitsAndOutagesAreWaitedOut(t *testing.T) {
	onBothForges(t, func(f fixture) {
		request := f.Open("acme", "fix", "h1")
		f.Inject(2, "GET", f.pick("/comments", "/notes"), forgetest.Refuse(http.StatusBadGateway, "Bad Gateway"))
		f.Inject(1, "POST", "", forgetest.Refuse(http.StatusForbidden, "API rate limit exceeded",
			"X-RateLimit-Remaining", "0", "X-RateLimit-Reset", fmt.Sprint(time.Now().Unix())))
		var refused, repeated time.Time
		f.Inject(1, "POST", "", func(w http.ResponseWriter, _ func() *httptest.ResponseRecorder) {
			refused = time.Now()
			forgetest.Refuse(http.StatusTooManyRequests, "Retry later", "Retry-After", "1")(w, nil)
		})
		f.Inject(1, "POST", "", forgetest.Before(func() { repeated = time.Now() }))
		f.comment(Comment{Markdown: "a"}, "added")
		if waited := repeated.Sub(refused); waited < time.Second || !strings.HasSuffix(request.Comments[0].Body, "\na") {
			f.Errorf("waited %s and wrote %q", waited, request.Comments[0].Body)
		}

		f.Inject(1, "GET", "", forgetest.Refuse(http.StatusForbidden, "secondary rate limit", "Retry-After", "3600"))
		if errors.Is(f.commentFails("try again in 1h"), ErrForbidden) {
			f.Error("a rate limit was taken for a read-only token")
		}
	})
}

func TestRefusalsAreExplainedWithoutTheToken(t *testing.T) {
	onBothForges(t, func(f fixture) {
		_ = f.commentFails("check the repository")
		f.Open("acme", "fix", "h1")
		f.Inject(1, "GET", "", forgetest.Refuse(http.StatusUnauthorized, "Bad credentials: "+forgetest.Token))
		_ = f.commentFails("the token in TOKEN was refused")
		f.ReadOnly = true
		if err := f.commentFails("403"); !errors.Is(err, ErrForbidden) {
			f.Errorf("got %v", err)
		}
	})
}

func TestRedirectsNeitherLeakTheTokenNorDropAWrite(t *testing.T) {
	onBothForges(t, func(f fixture) {
		f.Open("acme", "fix", "h1")
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { f.Error("another server was contacted") }))
		defer elsewhere.Close()
		f.Inject(1, "GET", "", forgetest.Refuse(http.StatusTemporaryRedirect, "Moved", "Location", elsewhere.URL))
		_ = f.commentFails("refusing to follow")
		f.Inject(1, "POST", "", forgetest.Refuse(http.StatusMovedPermanently, "Moved", "Location", f.API+"/user"))
		_ = f.commentFails("redirected")
	})
}
