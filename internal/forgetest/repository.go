package forgetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Repository is what a forge holds.
type Repository struct {
	Branches map[string]*Commit
	// Requests are numbered from 1.
	Requests []*Request
	commits  map[string]*Commit
	trees    map[string]map[string]string
	lastID   int
}

// Commit is one state of the files.
type Commit struct {
	Hash, Message string
	Parent        *Commit
	Files         map[string]string
}

// Request is a pull or merge request.
type Request struct {
	Number int
	// Owner holds the branch: "acme", or a fork's owner.
	Owner, Branch, Base, Title, Body string
	// State is "open", "closed" or "merged".
	State string
	// Head follows a branch of this repository while the request is open.
	Head     string
	Comments []*Comment
}

// Comment is one comment on a request.
type Comment struct {
	ID           int
	Author, Body string
}

func newRepository() *Repository {
	r := &Repository{Branches: map[string]*Commit{}, commits: map[string]*Commit{}, trees: map[string]map[string]string{}}
	r.setBranch("main", r.commit(nil, "Start", map[string]string{"README.md": "shop\n"}))
	return r
}

func (r *Repository) newHash() string {
	r.lastID++
	return fmt.Sprintf("%040x", r.lastID)
}

func (r *Repository) commit(parent *Commit, message string, files map[string]string) *Commit {
	c := &Commit{r.newHash(), message, parent, files}
	r.commits[c.Hash], r.trees["tree-"+c.Hash] = c, files
	return c
}

func with(files map[string]string, path, content string) map[string]string {
	files = maps.Clone(files)
	files[path] = content
	return files
}

func (r *Repository) setBranch(name string, head *Commit) {
	r.Branches[name] = head
	if request := r.openRequest(name); request != nil {
		request.Head = head.Hash
	}
}

func (r *Repository) resolve(ref string) *Commit {
	if head := r.Branches[ref]; head != nil {
		return head
	}
	return r.commits[ref]
}

// Push adds a person's commit to a branch.
func (r *Repository) Push(branch, path, content string) {
	head := r.Branches[branch]
	r.setBranch(branch, r.commit(head, "Edit "+path, with(head.Files, path, content)))
}

// Amend changes a branch's last commit, and keeps its message.
func (r *Repository) Amend(branch, path, content string) {
	head := r.Branches[branch]
	r.setBranch(branch, r.commit(head.Parent, head.Message, with(head.Files, path, content)))
}

// Squash merges a request as one new commit, and leaves its branch.
func (r *Repository) Squash(request *Request) {
	_, paths := compare(r.Branches[request.Base], r.Branches[request.Branch])
	for _, path := range paths {
		r.Push(request.Base, path, r.Branches[request.Branch].Files[path])
	}
	request.State = "merged"
}

// Open adds a request into main.
func (r *Repository) Open(owner, branch, head string) *Request {
	request := &Request{Number: len(r.Requests) + 1, Owner: owner, Branch: branch, Base: "main", State: "open", Head: head}
	r.Requests = append(r.Requests, request)
	return request
}

// Say adds a comment.
func (r *Repository) Say(request *Request, author, body string) *Comment {
	r.lastID++
	request.Comments = append(request.Comments, &Comment{r.lastID, author, strings.TrimSpace(body)})
	return request.Comments[len(request.Comments)-1]
}

func (r *Repository) request(number int) *Request {
	if number < 1 || number > len(r.Requests) {
		return nil
	}
	return r.Requests[number-1]
}

func (r *Repository) openRequest(branch string) *Request {
	for _, request := range r.Requests {
		if request.State == "open" && request.Owner == "acme" && request.Branch == branch {
			return request
		}
	}
	return nil
}

func (r *Repository) comment(id int) (*Request, int) {
	for _, request := range r.Requests {
		if i := slices.IndexFunc(request.Comments, func(c *Comment) bool { return c.ID == id }); i >= 0 {
			return request, i
		}
	}
	return nil, 0
}

// compare gives head's commits since its common ancestor with base, and the paths that they change.
func compare(base, head *Commit) (ahead []*Commit, paths []string) {
	inBase := map[*Commit]bool{}
	for c := base; c != nil; c = c.Parent {
		inBase[c] = true
	}
	ancestor := head
	for ; !inBase[ancestor]; ancestor = ancestor.Parent {
		ahead = append(ahead, ancestor)
	}
	for _, path := range slices.Sorted(maps.Keys(head.Files)) {
		if head.Files[path] != ancestor.Files[path] {
			paths = append(paths, path)
		}
	}
	slices.Reverse(ahead)
	return ahead, paths
}

func each[T any](items []T, view func(T) object) []object {
	views := []object{}
	for _, item := range items {
		views = append(views, view(item))
	}
	return views
}
