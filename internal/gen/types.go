package gen

// What a test can do with a type.

import (
	"go/types"
	"slices"
	"strings"
)

// parts returns the types that are written within t.
func parts(t types.Type) (all []types.Type) {
	switch t := t.(type) {
	case interface{ TypeArgs() *types.TypeList }:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			all = append(all, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			all = append(all, field.Type())
		}
	case *types.Interface:
		for m := range t.ExplicitMethods() {
			all = append(all, m.Type())
		}
		all = slices.AppendSeq(all, t.EmbeddedTypes())
	}
	return all
}

// canName reports whether the file may write t.
func (f *file) canName(t types.Type) bool {
	var names []types.Object
	switch t := t.(type) {
	case interface{ Obj() *types.TypeName }:
		if p := t.Obj().Pkg(); p != nil && !f.canImport(p) {
			return false
		}
		names = append(names, t.Obj())
	case *types.Struct:
		for field := range t.Fields() {
			names = append(names, field)
		}
	case *types.Interface:
		for m := range t.ExplicitMethods() {
			names = append(names, m)
		}
	}
	return !slices.ContainsFunc(names, f.isHidden) && !slices.ContainsFunc(parts(t), func(part types.Type) bool { return !f.canName(part) })
}

func (f *file) isHidden(o types.Object) bool {
	return !o.Exported() && o.Pkg() != nil && o.Pkg() != f.home && o.Pkg() != f.standIns
}

// canImport allows an internal package only below the folder that holds it.
func (f *file) canImport(p *types.Package) bool {
	at := strings.LastIndex("/"+p.Path()+"/", "/internal/")
	return at < 0 || at > 0 && strings.HasPrefix(f.folder+"/", p.Path()[:at])
}

// hasValues reports whether prop.Linearizable can make arguments of type t. It mirrors arguments.go in
// package methods. within holds the types that t is part of.
func (f *file) hasValues(t types.Type, within []types.Type) bool {
	if slices.Contains([]string{"time.Time", "context.Context", "error"}, fullName(t)) {
		return true
	}
	if slices.ContainsFunc(within, func(outer types.Type) bool { return types.Identical(outer, t) }) {
		return false
	}
	needed := parts(t.Underlying())
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() != types.UnsafePointer
	case *types.Interface:
		return u.NumMethods() == 0
	case *types.Chan:
		return false
	case *types.Signature:
		needed = needed[u.Params().Len():]
	case *types.Struct:
		for field := range u.Fields() {
			if field.Name() == "_" || f.isHidden(field) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(needed, func(part types.Type) bool { return !f.hasValues(part, append(slices.Clip(within), t)) })
}

func fullName(t types.Type) string { return types.Unalias(t).String() }

func isError(t types.Type) bool { return fullName(t) == "error" }
