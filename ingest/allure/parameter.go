package allure

import (
	"strings"

	"github.com/repmerge/repmerge/ingest/jsonscan"
	"github.com/repmerge/repmerge/result"
)

// Parameter is an argument of a test or a step.
type Parameter struct {
	result.Property
	// Excluded says that the parameter does not tell one test from another.
	Excluded bool
	// Secret says that the value must not be shown.
	Secret bool
}

// ReadParameter reads one element of a list of parameters.
func ReadParameter(json *jsonscan.Scanner) (p Parameter) {
	for key := range json.Members() {
		switch string(key) {
		case "name":
			p.Name = json.Shared()
		case "value":
			p.Value = json.Shared()
		case "excluded":
			p.Excluded = json.Bool()
		case "mode":
			mode := json.Shared()
			p.Secret = strings.EqualFold(mode, "masked") || strings.EqualFold(mode, "hidden")
		}
	}
	return p
}
