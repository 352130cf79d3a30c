package quarantine

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// render gives the file's content with these entries, sorted, in place of its own.
func (f *File) render(entries []Entry) ([]byte, error) {
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Group(), b.Group()), cmp.Compare(a.Class, b.Class), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.ID, b.ID))
	})
	tests := &yaml.Node{Kind: yaml.SequenceNode, HeadComment: f.tests.HeadComment, FootComment: f.tests.FootComment}
	for _, entry := range entries {
		tests.Content = append(tests.Content, entry.node)
	}
	root := copyOf(f.document.Content[0])
	at := slices.Index(root.Content, f.tests)
	root.Content[at] = tests
	// A comment at the end of the "tests" line has no place there once the list changes its style.
	key := copyOf(root.Content[at-1])
	key.HeadComment, key.LineComment = joinComments(key.HeadComment, key.LineComment, f.tests.LineComment), ""
	key.FootComment = joinComments(append(f.orphanedComments(entries), key.FootComment)...)
	root.Content[at-1] = key
	document := copyOf(f.document)
	document.Content[0] = root

	var content bytes.Buffer
	encoder := yaml.NewEncoder(&content)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return content.Bytes(), err
}

// orphanedComments gives the comments above and below entries that are leaving. They may speak of
// the whole list, or hold an entry that someone has commented out, so they move to its end.
func (f *File) orphanedComments(staying []Entry) (comments []string) {
	lines := map[int]bool{}
	for _, entry := range staying {
		lines[entry.node.Line] = true
	}
	for _, entry := range f.Entries {
		if node := entry.node; !lines[node.Line] {
			comments = append(comments, node.HeadComment, node.Content[len(node.Content)-2].FootComment, node.FootComment)
		}
	}
	return comments
}

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, func(comment string) bool { return comment == "" }), "\n")
}

// updateNode writes the entry's fields into a copy of its node, where any comments stay.
func (e *Entry) updateNode() {
	if e.node == nil {
		e.node = &yaml.Node{Kind: yaml.MappingNode}
	}
	e.node = copyOf(e.node)
	for _, text := range [][2]string{
		{"id", e.ID.String()}, {"variant", e.Variant}, {"suite", e.Suite}, {"file", e.File}, {"classname", e.Class},
		{"name", e.Name}, {"runner", string(e.Runner)}, {"reason", e.Reason},
	} {
		if text[1] != "" {
			e.put(text[0], textNode(text[1]))
		}
	}
	e.put("owner", textNode(e.Owner)) // even when empty, as a prompt to reviewers
	if !e.Added.IsZero() {
		e.put("added", plainNode(e.Added.Format(time.DateOnly)))
	}
	e.put("expires", plainNode(e.Expires.Format(time.DateOnly)))
	e.put("rate", plainNode(strconv.FormatFloat(e.Rate, 'f', 3, 64)))
	signatures := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, signature := range e.Signatures {
		signatures.Content = append(signatures.Content, textNode(signature.String()))
	}
	e.put("signatures", signatures)
	if e.Pipeline != "" {
		e.put("pipeline", textNode(e.Pipeline))
	}
	e.put("managed", plainNode("true"))
}

func (e *Entry) put(key string, value *yaml.Node) {
	old := field(e.node, key)
	if old == nil {
		e.node.Content = append(e.node.Content, plainNode(key), value)
		return
	}
	value.HeadComment, value.LineComment, value.FootComment = old.HeadComment, old.LineComment, old.FootComment
	e.node.Content[slices.Index(e.node.Content, old)] = value
}

func plainNode(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

func textNode(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if strings.ContainsAny(value, "\n\u0085\u2028\u2029") { // keeps every field on one line
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func copyOf(node *yaml.Node) *yaml.Node {
	clone := *node
	clone.Content = slices.Clone(node.Content)
	return &clone
}
