package gen

// Calling the constructor.

import (
	"fmt"
	"go/types"
	"path"
	"slices"
	"strings"
)

// creation returns the type whose methods are to be checked, and the statements that return a value of it.
func (f *file) creation(object types.Object) (made types.Type, statements string, err error) {
	instance, arguments, err := f.instantiate(object)
	if err != nil {
		return nil, "", err
	}
	if _, isType := object.(*types.TypeName); isType {
		if types.IsInterface(instance) {
			return nil, "", fmt.Errorf("%s is an interface: name a function that returns one", object.Name())
		}
		return types.NewPointer(instance), "return new(" + f.spell(instance) + ")", nil
	}
	signature, ok := instance.Underlying().(*types.Signature)
	if !ok {
		return nil, "", fmt.Errorf("%s is neither a function nor a type", object.Name())
	}
	results := slices.Collect(signature.Results().Variables())
	at := slices.IndexFunc(results, func(v *types.Var) bool { return !isError(v.Type()) && withAllMethods(v.Type()) != nil })
	if at < 0 {
		return nil, "", fmt.Errorf("%s returns nothing that has methods", object.Name())
	}
	call := f.qualified(object.Pkg(), object.Name()) + arguments + "(" + f.arguments(signature) + ")"
	made, value := withAllMethods(results[at].Type()), "v"
	if made != results[at].Type() {
		value = "&v"
	}
	if signature.Params().Len() > 1 || signature.Params().Len() == 1 && !signature.Variadic() {
		statements = "// The arguments are guesses. Small capacities find more.\n"
	}
	if len(results) == 1 && value == "v" {
		return made, statements + "return " + call, nil
	}
	targets, check := slices.Repeat([]string{"_"}, len(results)), ""
	targets[at] = "v"
	if last := len(results) - 1; isError(results[last].Type()) {
		targets[last], check = "err", "if err != nil {\npanic(err)\n}\n"
	}
	return made, statements + strings.Join(targets, ", ") + " := " + call + "\n" + check + "return " + value, nil
}

// withAllMethods returns t or a pointer to it, whichever has more methods, or nil if neither has any.
func withAllMethods(t types.Type) types.Type {
	pointer := types.NewPointer(t)
	switch own := types.NewMethodSet(t).Len(); {
	case types.NewMethodSet(pointer).Len() > own:
		return pointer
	case own > 0:
		return t
	}
	return nil
}

func (f *file) arguments(signature *types.Signature) string {
	var sources []string
	for i := range signature.Params().Len() {
		if !signature.Variadic() || i < signature.Params().Len()-1 {
			sources = append(sources, f.guess(signature.Params().At(i)))
		}
	}
	return strings.Join(sources, ", ")
}

// usual has an argument for each type of the standard library whose zero value would not do: its import path and a name there.
var usual = map[string][2]string{
	"time.Duration": {"time", "Minute"}, "context.Context": {"context", "Background()"}, "io.Writer": {"io", "Discard"},
	"*log.Logger": {"log", "Default()"}, "*log/slog.Logger": {"log/slog", "Default()"},
}

// guess returns a value that a constructor is likely to accept.
func (f *file) guess(parameter *types.Var) string {
	standard := func(importPath, name string) string {
		return f.qualified(types.NewPackage(importPath, path.Base(importPath)), name)
	}
	t, name := parameter.Type(), strings.ToLower(parameter.Name())
	if value, ok := usual[fullName(t)]; ok {
		return standard(value[0], value[1])
	}
	// A fixed name would make files in the package's folder, which every run would then share.
	switch {
	case fullName(t) != "string":
	case strings.Contains(name, "dir") || strings.Contains(name, "folder"):
		return "t.TempDir()"
	case strings.Contains(name, "path") || strings.Contains(name, "file"):
		return standard("path/filepath", `Join(t.TempDir(), "a")`)
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Info()&types.IsNumeric != 0 {
			return "2"
		} else if u.Info()&types.IsString != 0 {
			return `"a"`
		}
	case *types.Pointer:
		if _, isStruct := u.Elem().Underlying().(*types.Struct); isStruct && f.canName(u.Elem()) {
			return "&" + f.spell(u.Elem()) + "{}"
		}
	case *types.Map:
		if f.canName(t) {
			return f.spell(t) + "{}"
		}
	case *types.Chan:
		if f.canName(u.Elem()) {
			return "make(chan " + f.spell(u.Elem()) + ", 2)"
		}
	case *types.Signature:
		if f.canName(u) {
			return "func" + f.stub(u)
		}
	}
	return f.zero(t)
}

func (f *file) zero(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		switch {
		case u.Info()&types.IsNumeric != 0:
			return "0"
		case u.Info()&types.IsString != 0:
			return `""`
		case u.Info()&types.IsBoolean != 0:
			return "false"
		}
	case *types.Struct, *types.Array:
		if !f.canName(t) { // a value of the same shape can be assigned to it
			t = u
		}
		return f.spell(t) + "{}"
	}
	return "nil"
}

// stub returns the signature and the body of a function that returns zeros.
func (f *file) stub(signature *types.Signature) string {
	var zeros []string
	for result := range signature.Results().Variables() {
		zeros = append(zeros, f.zero(result.Type()))
	}
	body := " {}"
	if len(zeros) > 0 {
		body = " { return " + strings.Join(zeros, ", ") + " }"
	}
	unnamed := substitution{}.apply(signature) // a parameter's name could hide a package
	return strings.TrimPrefix(f.spell(unnamed), "func") + body
}
