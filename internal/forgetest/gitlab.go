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

const gitlabNoteLimit = 1_000_000

func (s *Server) routeGitLab() {
	s.handle("GET /user", func(call) (int, any) { return found(s.gitlabUser(s.Login)) })
	route := func(route string, handler func(call) (int, any)) {
		method, path, _ := strings.Cut(route, " ")
		s.handle(method+" /projects/{project}"+path, func(c call) (int, any) {
			body := c.text("body") + c.text("description")
			if utf8.RuneCountInString(body) > gitlabNoteLimit {
				return http.StatusBadRequest, problem("Note is too long (maximum is 1000000 characters)")
			}
			if strings.Contains("\n"+body, "\n/") {
				s.t.Errorf("GitLab may run a line of this text as a quick action:\n%s", body)
			}
			return handler(c)
		})
	}
	route("GET ", func(call) (int, any) { return found(object{"default_branch": "main"}) })
	s.routeGitLabRepository(route)
	s.routeGitLabRequests(route)
	s.routeGitLabNotes(route)
}

func (s *Server) gitlabUser(name string) object {
	if name == s.Login {
		return object{"id": 1, "username": name}
	}
	return object{"id": 2, "username": name}
}

func (s *Server) routeGitLabRepository(route router) {
	route("GET /repository/branches/{branch}", func(c call) (int, any) {
		if head := s.Branches[c.PathValue("branch")]; head != nil {
			return found(object{"commit": object{"id": head.Hash}})
		}
		return notFound()
	})
	route("DELETE /repository/branches/{branch}", func(c call) (int, any) {
		if s.Branches[c.PathValue("branch")] == nil {
			return notFound()
		}
		delete(s.Branches, c.PathValue("branch"))
		return noContent()
	})
	route("GET /repository/files/{path}", func(c call) (int, any) {
		if content, exists := s.resolve(c.query("ref")).Files[c.PathValue("path")]; exists {
			return found(object{"encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte(content))})
		}
		return notFound()
	})
	route("GET /repository/compare", func(c call) (int, any) {
		ahead, paths := compare(s.resolve(c.query("from")), s.resolve(c.query("to")))
		return found(object{
			"commits": each(ahead, func(c *Commit) object { return object{"id": c.Hash, "message": c.Message} }),
			"diffs":   each(paths, func(path string) object { return object{"new_path": path} }),
		})
	})
	route("POST /repository/commits", func(c call) (int, any) {
		branch, parent, action := c.text("branch"), s.commits[c.text("start_sha")], c.body["actions"].([]any)[0].(object)
		path := action["file_path"].(string)
		switch _, exists := parent.Files[path]; {
		case s.Branches[branch] != nil && c.body["force"] != true:
			return http.StatusBadRequest, problem("A branch called '" + branch + "' already exists.")
		case exists && action["action"] == "create":
			return http.StatusBadRequest, problem("A file with this name already exists")
		case !exists && action["action"] == "update":
			return http.StatusBadRequest, problem("A file with this name doesn't exist")
		}
		s.setBranch(branch, s.commit(parent, c.text("commit_message"), with(parent.Files, path, action["content"].(string))))
		return created(object{"id": s.Branches[branch].Hash})
	})
}

func gitlabRequest(r *Request) object {
	merge := object{
		"iid": r.Number, "title": r.Title, "description": r.Body, "state": strings.Replace(r.State, "open", "opened", 1),
		"source_branch": r.Branch, "target_branch": r.Base, "sha": r.Head, "source_project_id": 7, "target_project_id": 7,
		"web_url": fmt.Sprintf("https://gitlab.example/acme/shop/-/merge_requests/%d", r.Number),
	}
	if r.Owner != "acme" {
		merge["source_project_id"] = 8
	}
	return merge
}

func (s *Server) routeGitLabRequests(route router) {
	route("GET /merge_requests", func(c call) (int, any) {
		var merges []object
		for _, r := range slices.Backward(s.Requests) {
			if c.query("source_branch") == r.Branch {
				merges = append(merges, gitlabRequest(r))
			}
		}
		return page(c, merges)
	})
	route("POST /merge_requests", func(c call) (int, any) {
		branch := c.text("source_branch")
		if r := s.openRequest(branch); r != nil {
			return http.StatusConflict, problem([]string{fmt.Sprintf("Another open merge request already exists for this source branch: !%d", r.Number)})
		}
		r := s.Open("acme", branch, s.Branches[branch].Hash)
		r.Base, r.Title, r.Body = c.text("target_branch"), c.text("title"), strings.TrimSpace(c.text("description"))
		return created(gitlabRequest(r))
	})
	route("GET /merge_requests/{number}", s.onRequest(func(_ call, r *Request) (int, any) { return found(gitlabRequest(r)) }))
	route("PUT /merge_requests/{number}", s.onRequest(func(c call, r *Request) (int, any) {
		r.Title, r.Body = cmp.Or(c.text("title"), r.Title), cmp.Or(strings.TrimSpace(c.text("description")), r.Body)
		if c.text("state_event") == "close" {
			r.State = "closed"
		}
		return found(gitlabRequest(r))
	}))
}

func (s *Server) routeGitLabNotes(route router) {
	view := func(c *Comment) object { return object{"id": c.ID, "body": c.Body, "author": s.gitlabUser(c.Author)} }
	route("GET /merge_requests/{number}/notes", s.onRequest(func(c call, r *Request) (int, any) {
		notes := each(r.Comments, view)
		if c.query("sort") != "asc" {
			slices.Reverse(notes)
		}
		return page(c, notes)
	}))
	route("POST /merge_requests/{number}/notes", s.onRequest(func(c call, r *Request) (int, any) {
		return created(view(s.Say(r, s.Login, c.text("body"))))
	}))
	route("PUT /merge_requests/{number}/notes/{id}", s.editComment(view))
	route("DELETE /merge_requests/{number}/notes/{id}", s.deleteComment)
}
