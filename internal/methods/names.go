package methods

// Writing types as the test's own package would.

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"strings"
)

// names spells types, and remembers which packages that took.
type names struct {
	// home is the import path of the test's package.
	home string
	// imports holds package names by import path.
	imports map[string]string
}

func (n *names) qualify(importPath, pkg, name string) string {
	if importPath == n.home {
		return name
	}
	n.imports[importPath] = pkg
	return pkg + "." + name
}

// typeArgument matches a name among type arguments, which reflect gives with its whole import path.
var typeArgument = regexp.MustCompile(`([\w./~%-]+)\.(\w+)(·\d+)?`)

func (n *names) of(t reflect.Type) string {
	switch {
	case t.Name() == "uint8" && t.PkgPath() == "":
		return "byte"
	case t.Name() != "" && t.PkgPath() == "":
		return t.Name()
	case t.Name() != "":
		pkg, _, _ := strings.Cut(t.String(), ".")
		return n.qualify(t.PkgPath(), pkg, typeArgument.ReplaceAllStringFunc(t.Name(), func(match string) string {
			parts := typeArgument.FindStringSubmatch(match)
			importPath := unescapePath(parts[1])
			return n.qualify(importPath, usualName(importPath), parts[2])
		}))
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + n.of(t.Elem())
	case reflect.Slice:
		return "[]" + n.of(t.Elem())
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), n.of(t.Elem()))
	case reflect.Map:
		return "map[" + n.of(t.Key()) + "]" + n.of(t.Elem())
	case reflect.Chan:
		return t.ChanDir().String() + " " + n.of(t.Elem())
	case reflect.Func:
		return "func" + n.signature(t, nil)
	}
	return strings.ReplaceAll(t.String(), "interface {}", "any")
}

// signature returns the parameters and results of a function type. The parameters get names if any are given.
func (n *names) signature(t reflect.Type, parameterNames []string) string {
	var parameters, results []string
	for i := range t.NumIn() {
		text := n.of(t.In(i))
		if t.IsVariadic() && i == t.NumIn()-1 {
			text = "..." + n.of(t.In(i).Elem())
		}
		if parameterNames != nil {
			text = parameterNames[i] + " " + text
		}
		parameters = append(parameters, text)
	}
	for result := range t.Outs() {
		results = append(results, n.of(result))
	}
	text := "(" + strings.Join(parameters, ", ") + ")"
	if len(results) > 1 {
		return text + " (" + strings.Join(results, ", ") + ")"
	}
	return strings.TrimSpace(text + " " + strings.Join(results, ""))
}

// canName reports whether the test's package may write t.
func (n *names) canName(t reflect.Type) bool {
	if t.PkgPath() != "" {
		return t.PkgPath() == n.home || token.IsExported(t.Name()) && !strings.Contains(t.PkgPath()+"/", "/internal/")
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		return n.canName(t.Elem())
	case reflect.Map:
		return n.canName(t.Key()) && n.canName(t.Elem())
	}
	return true
}

// unescapePath undoes what the linker does to a dot in the last part of an import path.
func unescapePath(symbol string) string { return strings.ReplaceAll(symbol, "%2e", ".") }

var (
	majorVersion = regexp.MustCompile(`[./]v\d+$`)
	lastWord     = regexp.MustCompile(`\w+$`)
)

// usualName guesses a package's name from its import path: lru for github.com/hashicorp/golang-lru/v2.
func usualName(importPath string) string {
	trimmed := majorVersion.ReplaceAllString(importPath, "")
	return lastWord.FindString(strings.TrimSuffix(strings.TrimSuffix(trimmed, "-go"), ".go"))
}
