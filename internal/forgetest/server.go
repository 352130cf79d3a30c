// Package forgetest is a loopback GitHub and GitLab for tests. Both are views of one small repository,
// and keep to the forges' documented pages, status codes and size limits.
package forgetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Token is the only one that a Server accepts.
const Token = "dummy-token-for-tests"

// Server is one forge. Change its Repository only between commands.
type Server struct {
	*Repository
	// Forge is "github" or "gitlab", and API is the address to give a client.
	Forge, API string
	// Login is the token's account. On GitHub a name that ends in "[bot]" makes it a workflow's token.
	Login    string
	ReadOnly bool

	t      testing.TB
	mutex  sync.Mutex
	routes *http.ServeMux
	faults []*fault
	writes []string
}

// New starts a forge whose repository, acme/shop, has one commit on main.
func New(t testing.TB, forge string) *Server {
	s := &Server{Repository: newRepository(), Forge: forge, t: t, routes: http.NewServeMux()}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	if forge == "github" {
		s.API, s.Login = listener.URL+"/api/v3", "github-actions[bot]"
		s.routeGitHub()
	} else {
		s.API, s.Login = listener.URL+"/api/v4", "project_7_bot"
		s.routeGitLab()
	}
	return s
}

// Env gives the variables with which a job on this forge reaches it.
func (s *Server) Env() []string {
	if s.Forge == "github" {
		return []string{"GITHUB_API_URL=" + s.API, "GITHUB_REPOSITORY=acme/shop", "GITHUB_TOKEN=" + Token}
	}
	return []string{"CI_API_V4_URL=" + s.API, "CI_PROJECT_PATH=acme/shop", "GITLAB_TOKEN=" + Token}
}

// Serve runs a client in another process. It orders the test's own use of the Repository before and
// after the requests, which the race detector cannot see across processes.
func (s *Server) Serve(client func()) {
	settle := func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
	}
	settle()
	client()
	settle()
}

// Writes gives the method and path of each write that took effect since it was last called.
func (s *Server) Writes() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

// Fault answers a request in the forge's place. Calling serve lets the request take effect.
type Fault func(w http.ResponseWriter, serve func() *httptest.ResponseRecorder)

type fault struct {
	method, path string
	times        int
	answer       Fault
}

// Inject applies a fault to the next requests with a method and a path that contains the given text.
func (s *Server) Inject(times int, method, path string, answer Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults = append(s.faults, &fault{method, path, times, answer})
}

// LoseResponse carries the request out and then drops the connection.
func LoseResponse(_ http.ResponseWriter, serve func() *httptest.ResponseRecorder) {
	serve()
	panic(http.ErrAbortHandler)
}

// Refuse answers with a status and a message, and headers as name and value in turn.
func Refuse(status int, message string, headers ...string) Fault {
	return func(w http.ResponseWriter, _ func() *httptest.ResponseRecorder) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		respond(w, status, problem(message))
	}
}

// Before changes the repository just before a request is served, as another job might.
func Before(change func()) Fault {
	return func(w http.ResponseWriter, serve func() *httptest.ResponseRecorder) {
		change()
		passOn(w, serve)
	}
}

func passOn(w http.ResponseWriter, serve func() *httptest.ResponseRecorder) {
	recorded := serve()
	maps.Copy(w.Header(), recorded.Header())
	w.WriteHeader(recorded.Code)
	_, _ = recorded.Body.WriteTo(w)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	answer := passOn
	for _, f := range s.faults {
		if f.times > 0 && f.method == r.Method && strings.Contains(r.URL.Path, f.path) {
			f.times--
			answer = f.answer
			break
		}
	}
	answer(w, func() *httptest.ResponseRecorder {
		recorder := httptest.NewRecorder()
		switch {
		case cmp.Or(r.Header.Get("Private-Token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) != Token:
			respond(recorder, http.StatusUnauthorized, problem("Bad credentials"))
		case s.ReadOnly && r.Method != http.MethodGet:
			respond(recorder, http.StatusForbidden, problem("Resource not accessible by integration"))
		default:
			s.routes.ServeHTTP(recorder, r)
		}
		if r.Method != http.MethodGet && recorder.Code < http.StatusMultipleChoices {
			s.writes = append(s.writes, r.Method+" "+r.URL.Path)
		}
		return recorder
	})
}

type object = map[string]any

// call is a request, with its JSON body decoded.
type call struct {
	*http.Request
	reply http.Header
	body  object
}

func (c call) text(field string) string  { value, _ := c.body[field].(string); return value }
func (c call) query(name string) string  { return c.URL.Query().Get(name) }
func (c call) number(name string) int    { n, _ := strconv.Atoi(c.PathValue(name)); return n }
func problem(message any) object         { return object{"message": message} }
func notFound() (status int, reply any)  { return http.StatusNotFound, problem("Not Found") }
func found(value any) (int, any)         { return http.StatusOK, value }
func created(value any) (int, any)       { return http.StatusCreated, value }
func noContent() (status int, reply any) { return http.StatusNoContent, nil }

// handle serves "METHOD /path" beneath the API's address.
func (s *Server) handle(route string, handler func(call) (status int, reply any)) {
	method, path, _ := strings.Cut(route, " ")
	_, version, _ := strings.Cut(s.API, "/api/")
	s.routes.HandleFunc(method+" /api/"+version+path, func(w http.ResponseWriter, r *http.Request) {
		c := call{Request: r, reply: w.Header()}
		if content, _ := io.ReadAll(r.Body); len(content) > 0 && json.Unmarshal(content, &c.body) != nil {
			respond(w, http.StatusBadRequest, problem("Problems parsing JSON"))
			return
		}
		status, reply := notFound()
		if repository := cmp.Or(r.PathValue("project"), r.PathValue("owner")+"/"+r.PathValue("repo")); repository == "acme/shop" || repository == "/" {
			status, reply = handler(c)
		}
		s.checkDescription(method, path, c, status, respond(w, status, reply))
	})
}

func respond(w http.ResponseWriter, status int, reply any) []byte {
	content, isRaw := reply.([]byte)
	if !isRaw && reply != nil {
		content, _ = json.Marshal(reply)
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	_, _ = bytes.NewReader(content).WriteTo(w)
	return content
}

// page gives the part of a list that was asked for, and links to the next.
func page(c call, items []object) (int, any) {
	size, _ := strconv.Atoi(c.query("per_page"))
	number, _ := strconv.Atoi(c.query("page"))
	size, number = min(cmp.Or(size, 20), 100), max(number, 1)
	if number*size < len(items) {
		next := c.URL.Query()
		next.Set("page", strconv.Itoa(number+1))
		c.reply.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.EscapedPath(), next.Encode()))
		c.reply.Set("X-Next-Page", next.Get("page"))
	}
	return found(append([]object{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...))
}
