package forgetest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	githubBodyLimit    = 65536
	githubContentLimit = 1 << 20
)

func invalid(message string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": message}}}
}

func (s *Server) routeGitHub() {
	s.handle("GET /user", func(call) (int, any) {
		if strings.HasSuffix(s.Login, "[bot]") {
			return http.StatusForbidden, problem("Resource not accessible by integration")
		}
		return found(object{"login": s.Login})
	})
	route := func(route string, handler func(call) (int, any)) {
		method, path, _ := strings.Cut(route, " ")
		s.handle(method+" /repos/{owner}/{repo}"+path, func(c call) (int, any) {
			if utf8.RuneCountInString(c.text("body")) > githubBodyLimit {
				return invalid("Body is too long (maximum is 65536 characters)")
			}
			return handler(c)
		})
	}
	route("GET ", func(call) (int, any) { return found(object{"default_branch": "main"}) })
	s.routeGitHubFiles(route)
	s.routeGitHubRefs(route)
	s.routeGitHubPulls(route)
	s.routeGitHubComments(route)
}

type router func(route string, handler func(call) (int, any))

func (s *Server) routeGitHubFiles(route router) {
	blobs := map[string]string{}
	route("GET /contents/{path...}", func(c call) (int, any) {
		content, exists := s.resolve(c.query("ref")).Files[c.PathValue("path")]
		if !exists {
			return notFound()
		}
		file := object{"type": "file", "sha": s.newHash(), "encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(content))}
		if len(content) > githubContentLimit {
			file["encoding"], file["content"], blobs[file["sha"].(string)] = "none", "", content
		}
		return found(file)
	})
	route("GET /git/blobs/{sha}", func(c call) (int, any) { return found([]byte(blobs[c.PathValue("sha")])) })
	route("GET /git/commits/{sha}", func(c call) (int, any) {
		return found(object{"sha": c.PathValue("sha"), "tree": object{"sha": "tree-" + c.PathValue("sha")}})
	})
	route("GET /compare/{range}", func(c call) (int, any) {
		base, head, _ := strings.Cut(c.PathValue("range"), "...")
		ahead, paths := compare(s.resolve(base), s.resolve(head))
		return found(object{
			"commits": each(ahead, func(c *Commit) object { return object{"sha": c.Hash, "commit": object{"message": c.Message}} }),
			"files":   each(paths, func(path string) object { return object{"filename": path} }),
		})
	})
	route("POST /git/trees", func(c call) (int, any) {
		files := map[string]string{} // without a base, the tree holds the new entries alone
		if base := s.trees[c.text("base_tree")]; base != nil {
			files = base
		}
		for _, entry := range c.body["tree"].([]any) {
			files = with(files, entry.(object)["path"].(string), entry.(object)["content"].(string))
		}
		hash := s.newHash()
		s.trees[hash] = files
		return created(object{"sha": hash})
	})
	route("POST /git/commits", func(c call) (int, any) {
		parent := s.commits[c.body["parents"].([]any)[0].(string)]
		return created(object{"sha": s.commit(parent, c.text("message"), s.trees[c.text("tree")]).Hash})
	})
}

func (s *Server) routeGitHubRefs(route router) {
	branch := func(c call) string { return strings.TrimPrefix(c.PathValue("ref"), "heads/") }
	view := func(name string) object {
		return object{"ref": "refs/heads/" + name, "object": object{"sha": s.Branches[name].Hash}}
	}
	route("GET /git/ref/{ref...}", func(c call) (int, any) {
		if s.Branches[branch(c)] == nil {
			return notFound()
		}
		return found(view(branch(c)))
	})
	route("POST /git/refs", func(c call) (int, any) {
		name := strings.TrimPrefix(c.text("ref"), "refs/heads/")
		if s.Branches[name] != nil {
			return http.StatusUnprocessableEntity, problem("Reference already exists")
		}
		s.setBranch(name, s.commits[c.text("sha")])
		return created(view(name))
	})
	route("PATCH /git/refs/{ref...}", func(c call) (int, any) {
		head, next := s.Branches[branch(c)], s.commits[c.text("sha")]
		if head == nil || next.Parent != head && c.body["force"] != true {
			return http.StatusUnprocessableEntity, problem("Update is not a fast forward")
		}
		s.setBranch(branch(c), next)
		return found(view(branch(c)))
	})
	route("DELETE /git/refs/{ref...}", func(c call) (int, any) {
		if s.Branches[branch(c)] == nil {
			return http.StatusUnprocessableEntity, problem("Reference does not exist")
		}
		delete(s.Branches, branch(c))
		return noContent()
	})
}

func githubPull(r *Request) object {
	pull := object{
		"number": r.Number, "title": r.Title, "body": r.Body, "state": r.State, "base": object{"ref": r.Base},
		"html_url": fmt.Sprintf("https://github.example/acme/shop/pull/%d", r.Number), "head": object{"ref": r.Branch, "sha": r.Head, "user": object{"login": r.Owner}},
	}
	if r.State == "merged" {
		pull["state"], pull["merged_at"] = "closed", "2026-01-02T03:04:05Z"
	}
	return pull
}

func (s *Server) routeGitHubPulls(route router) {
	route("GET /pulls", func(c call) (int, any) {
		var pulls []object
		for _, r := range slices.Backward(s.Requests) {
			state := cmp.Or(c.query("state"), "open")
			if pull := githubPull(r); (state == "all" || state == pull["state"]) && c.query("head") == r.Owner+":"+r.Branch {
				pulls = append(pulls, pull)
			}
		}
		return page(c, pulls)
	})
	route("POST /pulls", func(c call) (int, any) {
		if s.openRequest(c.text("head")) != nil {
			return invalid("A pull request already exists for acme:" + c.text("head") + ".")
		}
		if ahead, _ := compare(s.Branches[c.text("base")], s.Branches[c.text("head")]); len(ahead) == 0 {
			return invalid("No commits between " + c.text("base") + " and " + c.text("head"))
		}
		r := s.Open("acme", c.text("head"), s.Branches[c.text("head")].Hash)
		r.Base, r.Title, r.Body = c.text("base"), c.text("title"), c.text("body")
		return created(githubPull(r))
	})
	route("GET /pulls/{number}", s.onRequest(func(_ call, r *Request) (int, any) { return found(githubPull(r)) }))
	route("PATCH /pulls/{number}", s.onRequest(func(c call, r *Request) (int, any) {
		r.Title, r.Body, r.State = cmp.Or(c.text("title"), r.Title), cmp.Or(c.text("body"), r.Body), cmp.Or(c.text("state"), r.State)
		return found(githubPull(r))
	}))
}

func (s *Server) routeGitHubComments(route router) {
	view := func(c *Comment) object { return object{"id": c.ID, "body": c.Body, "user": object{"login": c.Author}} }
	route("GET /issues/{number}/comments", s.onRequest(func(c call, r *Request) (int, any) { return page(c, each(r.Comments, view)) }))
	route("POST /issues/{number}/comments", s.onRequest(func(c call, r *Request) (int, any) {
		return created(view(s.Say(r, s.Login, c.text("body"))))
	}))
	route("PATCH /issues/comments/{id}", s.editComment(view))
	route("DELETE /issues/comments/{id}", s.deleteComment)
}

func (s *Server) onRequest(handler func(call, *Request) (int, any)) func(call) (int, any) {
	return func(c call) (int, any) {
		if r := s.request(c.number("number")); r != nil {
			return handler(c, r)
		}
		return notFound()
	}
}

func (s *Server) editComment(view func(*Comment) object) func(call) (int, any) {
	return func(c call) (int, any) {
		r, i := s.comment(c.number("id"))
		if r == nil {
			return notFound()
		}
		r.Comments[i].Body = strings.TrimSpace(c.text("body"))
		return found(view(r.Comments[i]))
	}
}

func (s *Server) deleteComment(c call) (int, any) {
	r, i := s.comment(c.number("id"))
	if r == nil {
		return notFound()
	}
	r.Comments = slices.Delete(r.Comments, i, i+1)
	return noContent()
}
