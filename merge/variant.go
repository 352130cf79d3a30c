package merge

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/repmerge/repmerge/result"
)

const variantPlaceholder = "{variant}"

// Variant labels the reports beneath a path or glob.
type Variant struct {
	Name    string // empty if the pattern holds {variant}
	Pattern string
}

// ParseVariant reads NAME=PATH, or a pattern with {variant} in it.
func ParseVariant(text string) (Variant, error) {
	if strings.Count(text, variantPlaceholder) == 1 {
		return Variant{Pattern: text}, nil
	}
	name, pattern, _ := strings.Cut(text, "=")
	if name == "" || pattern == "" {
		return Variant{}, fmt.Errorf("--variant %q: write NAME=PATH, or a pattern such as 'results/{variant}/**'", text)
	}
	return Variant{Name: name, Pattern: pattern}, nil
}

// Glob matches the paths that the variant labels.
func (v Variant) Glob() string { return strings.Replace(v.Pattern, variantPlaceholder, "*", 1) }

// globExpression turns *, ? and ** into a regular expression's source, and {variant} into its group.
func globExpression(glob string) string {
	return strings.NewReplacer(
		`\*\*/`, `(?:.*/)?`, `/\*\*`, `(?:/.*)?`, `\*`, `[^/]*`, `\?`, `[^/]`, `\{variant\}`, `([^/]+?)`,
	).Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?")))
}

// labelVariants gives each report the first variant that matches it.
func (m *merger) labelVariants() {
	for _, variant := range m.Variants {
		expression := regexp.MustCompile("^" + globExpression(variant.Pattern) + "(?:/|$)")
		used := false
		for _, p := range m.parts {
			if match := expression.FindStringSubmatch(p.Path); match != nil || variant.Pattern == "." {
				if used = true; p.variant == "" && variant.Name == "" {
					p.label(match[1])
				} else if p.variant == "" {
					p.label(variant.Name)
				}
			}
		}
		if !used {
			m.problem(result.MissingPath, variant.Pattern, "no report lies under "+variant.Pattern+", which --variant names",
				"Check that this variant ran, and spell its path as the inputs' paths are spelled.")
		}
	}
}

func (p *part) label(variant string) {
	p.variant = variant
	var own, joined string
	for i := range p.Tests {
		if test := &p.Tests[i]; test.Variant == "" {
			test.Variant = variant
		} else {
			if test.Variant != own {
				own, joined = test.Variant, variant+"/"+test.Variant
			}
			test.Variant = joined
		}
	}
}
