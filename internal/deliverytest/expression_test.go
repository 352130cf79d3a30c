package deliverytest

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"
)

type object = map[string]any

// scope evaluates the part of GitHub's expression language that the recipes use. With its quotes and
// hyphens respelled, that part is Go.
type scope object

var (
	embedded  = regexp.MustCompile(`\$\{\{(.*?)\}\}`)
	respelled = strings.NewReplacer("'", "`", "-", "ˉ", "\n", " ")
	restored  = strings.NewReplacer("ˉ", "-")
)

func (s scope) expand(text string) string {
	return embedded.ReplaceAllStringFunc(text, func(expression string) string { return asText(s.evaluate(expression)) })
}

func (s scope) evaluate(expression string) any {
	tree, err := parser.ParseExpr(respelled.Replace(embedded.ReplaceAllString(expression, "$1")))
	if err != nil {
		panic(fmt.Sprintf("%s: %v", expression, err))
	}
	return s.value(tree)
}

// allows applies an "if". Without a status function it also requires that nothing has failed.
func (s scope) allows(condition string, failed bool) bool {
	if failed && !strings.Contains(condition, "always()") && !strings.Contains(condition, "cancelled()") {
		return false
	}
	return condition == "" || truthy(s.evaluate(condition))
}

func (s scope) value(node ast.Expr) any {
	switch node := node.(type) {
	case *ast.BasicLit:
		return restored.Replace(strings.Trim(node.Value, "`"))
	case *ast.Ident:
		return s[node.Name]
	case *ast.ParenExpr:
		return s.value(node.X)
	case *ast.SelectorExpr:
		fields, _ := s.value(node.X).(object)
		return fields[restored.Replace(node.Sel.Name)]
	case *ast.UnaryExpr:
		return !truthy(s.value(node.X))
	case *ast.BinaryExpr:
		left, right := s.value(node.X), s.value(node.Y)
		if node.Op == token.EQL || node.Op == token.NEQ {
			return (asText(left) == asText(right)) == (node.Op == token.EQL)
		} else if truthy(left) == (node.Op == token.LOR) {
			return left
		}
		return right
	case *ast.CallExpr:
		switch name := node.Fun.(*ast.Ident).Name; name {
		case "always", "cancelled":
			return name == "always"
		case "fromJSON":
			var value any
			if err := json.Unmarshal([]byte(asText(s.value(node.Args[0]))), &value); err == nil {
				return value
			}
		}
	}
	panic(fmt.Sprintf("cannot evaluate %#v", node))
}

func asText(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func truthy(value any) bool { return value != nil && value != "" && value != false }
