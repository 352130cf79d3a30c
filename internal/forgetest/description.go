package forgetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// description is an OpenAPI 3 document.
type description object

// githubDescription is GitHub's published one, if GITHUB_OPENAPI names a copy.
var githubDescription = sync.OnceValues(func() (document description, _ error) {
	path := os.Getenv("GITHUB_OPENAPI")
	if path == "" {
		return nil, nil
	}
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &document)
	}
	return document, err
})

// checkDescription fails the test if the client or this server strays from the published API.
func (s *Server) checkDescription(method, path string, c call, status int, reply []byte) {
	document, err := githubDescription()
	if document != nil && s.Forge == "github" {
		err = document.check(method, path, c, status, reply)
	}
	if err != nil {
		s.t.Errorf("%s %s: %v", method, path, err)
	}
}

var placeholder = regexp.MustCompile(`\{[^}]*\}`)

func (d description) check(method, path string, c call, status int, reply []byte) (err error) {
	var operation object
	for template, item := range d.at(object(d), "paths") {
		if placeholder.ReplaceAllString(template, "*") == placeholder.ReplaceAllString(path, "*") {
			if described := d.at(item, strings.ToLower(method)); described != nil {
				operation = described
			}
		}
	}
	if operation == nil {
		return errors.New("no such operation")
	}
	parameters, _ := operation["parameters"].([]any)
	for name := range c.URL.Query() {
		if !slices.ContainsFunc(parameters, func(parameter any) bool { return d.at(parameter)["name"] == name }) {
			err = errors.Join(err, fmt.Errorf("no parameter %s", name))
		}
	}
	if c.body != nil {
		err = errors.Join(err, d.fits("request", c.body, d.at(operation, "requestBody", "content", "application/json", "schema"), true))
	}
	if status >= http.StatusBadRequest {
		return err
	}
	response := d.at(operation, "responses", strconv.Itoa(status))
	if response == nil {
		return errors.Join(err, fmt.Errorf("no response %d", status))
	}
	var value any
	if schema := d.at(response, "content", "application/json", "schema"); schema != nil && json.Unmarshal(reply, &value) == nil {
		err = errors.Join(err, d.fits("response", value, schema, false))
	}
	return err
}

// at walks down by keys, following references.
func (d description) at(node any, keys ...string) object {
	current, _ := node.(object)
	if reference, ok := current["$ref"].(string); ok {
		current = d.at(object(d), strings.Split(reference, "/")[1:]...)
	}
	if len(keys) == 0 {
		return current
	}
	return d.at(current[keys[0]], keys[1:]...)
}

// fits requires every field to be described, with its type. Only a whole value must have the
// required ones, since this server answers with just the fields that matter.
func (d description) fits(place string, value any, schema object, whole bool) (err error) {
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		if choices, ok := schema[keyword].([]any); ok {
			for _, choice := range choices {
				if err = d.fits(place, value, d.at(choice), whole); err == nil {
					break
				}
			}
			return err
		}
	}
	kinds := []any{"integer", "number"}
	switch value := value.(type) {
	case string:
		kinds = []any{"string"}
		if allowed, ok := schema["enum"].([]any); ok && !slices.Contains(allowed, any(value)) {
			err = fmt.Errorf("%s may not be %q", place, value)
		}
	case bool:
		kinds = []any{"boolean"}
	case []any:
		kinds = []any{"array"}
		for _, item := range value {
			err = errors.Join(err, d.fits(place+"[]", item, d.at(schema, "items"), whole))
		}
	case object:
		kinds = []any{"object"}
		for name, field := range value {
			err = errors.Join(err, d.fits(place+"."+name, field, d.at(schema, "properties", name), whole))
		}
		required, _ := schema["required"].([]any)
		for _, name := range required {
			if whole && value[name.(string)] == nil {
				err = errors.Join(err, fmt.Errorf("%s lacks %s", place, name))
			}
		}
	}
	if !slices.Contains(kinds, schema["type"]) {
		return fmt.Errorf("%s is described as %v, not %v", place, schema["type"], kinds[0])
	}
	return err
}
