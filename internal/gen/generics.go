package gen

// Choosing type arguments. Each is int if that fits, or else the first type that its constraint lists.
// For a constraint with methods, the file declares a stand-in.

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// instantiate returns the object's type, and the type arguments that it took, in brackets.
func (f *file) instantiate(object types.Object) (types.Type, string, error) {
	generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList })
	if !ok || generic.TypeParams().Len() == 0 {
		return object.Type(), "", nil
	}
	parameters := slices.Collect(generic.TypeParams().TypeParams())
	c := chooser{file: f, chosen: substitution{}, wanted: map[*types.TypeParam][]*types.Func{}}
	for _, p := range parameters {
		c.noteMethods(p)
	}
	var arguments []types.Type
	for _, p := range parameters {
		arguments = append(arguments, c.choose(p))
	}
	var sources []string
	for i, p := range parameters {
		c.declare(p)
		sources = append(sources, f.spell(arguments[i]))
	}
	instance, err := types.Instantiate(nil, object.Type(), arguments, true)
	if err != nil {
		return nil, "", fmt.Errorf("cannot choose type arguments for %s: %w. Write a function that does, and name that", object.Name(), err)
	}
	return instance, "[" + strings.Join(sources, ", ") + "]", nil
}

type chooser struct {
	*file
	chosen substitution
	// wanted holds the methods that each parameter's argument must have.
	wanted map[*types.TypeParam][]*types.Func
}

func constraintOf(p *types.TypeParam) *types.Interface { return p.Underlying().(*types.Interface) }

// noteMethods gives T the methods of a constraint such as interface{ *T; Reset() }.
func (c *chooser) noteMethods(p *types.TypeParam) {
	owner := p
	if pointer, ok := firstTerm(constraintOf(p)).(*types.Pointer); ok {
		if element, ok := pointer.Elem().(*types.TypeParam); ok {
			owner = element
		}
	}
	c.wanted[owner] = slices.AppendSeq(c.wanted[owner], constraintOf(p).Methods())
}

func (c *chooser) choose(p *types.TypeParam) types.Type {
	if t := c.chosen[p]; t != nil {
		return t
	}
	t := types.Type(types.Typ[types.Int])
	c.chosen[p] = t // for a constraint that mentions its own parameter
	if term := firstTerm(constraintOf(p)); term != nil && !lists(constraintOf(p), t) {
		for _, other := range mentioned(term) {
			c.choose(other)
		}
		t = c.chosen.apply(term)
	}
	if len(c.wanted[p]) > 0 && !types.Satisfies(t, constraintOf(p)) || len(c.wanted[p]) > constraintOf(p).NumMethods() {
		name := "for" + strings.TrimPrefix(c.test, "Test") + p.Obj().Name()
		t = types.NewNamed(types.NewTypeName(token.NoPos, c.standIns, name, nil), t.Underlying(), nil)
	}
	c.chosen[p] = t
	return t
}

// declare writes a parameter's stand-in, if it has one. All arguments must have been chosen.
func (c *chooser) declare(p *types.TypeParam) {
	named, ok := c.chosen[p].(*types.Named)
	if !ok || named.Obj().Pkg() != c.standIns {
		return
	}
	name := named.Obj().Name()
	c.declarations += fmt.Sprintf("\n// %s stands in for a type of your own. Its methods do nothing yet.\ntype %[1]s %s\n", name, c.spell(named.Underlying()))
	for _, m := range c.wanted[p] {
		s := c.chosen.apply(m.Signature()).(*types.Signature)
		receiver := types.NewParam(token.NoPos, c.standIns, "", named)
		named.AddMethod(types.NewFunc(token.NoPos, c.standIns, m.Name(), types.NewSignatureType(receiver, nil, nil, s.Params(), s.Results(), s.Variadic())))
		c.declarations += fmt.Sprintf("\nfunc (%s) %s%s\n", name, m.Name(), c.stub(s))
	}
}

// terms returns the types that a constraint lists.
func terms(t types.Type) (all []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			all = append(all, terms(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			all = append(all, terms(term.Type())...)
		}
	default:
		all = append(all, t)
	}
	return all
}

func firstTerm(constraint *types.Interface) types.Type {
	if all := terms(constraint); len(all) > 0 {
		return all[0]
	}
	return nil
}

func lists(constraint *types.Interface, t types.Type) bool {
	return slices.ContainsFunc(terms(constraint), func(term types.Type) bool { return types.Identical(term, t) })
}

// mentioned returns the type parameters in t.
func mentioned(t types.Type) (all []*types.TypeParam) {
	if p, ok := t.(*types.TypeParam); ok {
		return []*types.TypeParam{p}
	}
	for _, part := range parts(t) {
		all = append(all, mentioned(part)...)
	}
	return all
}

type substitution map[*types.TypeParam]types.Type

// apply also drops the names in a signature.
func (s substitution) apply(t types.Type) types.Type {
	tuple := func(list *types.Tuple) *types.Tuple {
		var variables []*types.Var
		for v := range list.Variables() {
			variables = append(variables, types.NewParam(token.NoPos, nil, "", s.apply(v.Type())))
		}
		return types.NewTuple(variables...)
	}
	switch t := t.(type) {
	case *types.TypeParam:
		return s[t]
	case *types.Pointer:
		return types.NewPointer(s.apply(t.Elem()))
	case *types.Slice:
		return types.NewSlice(s.apply(t.Elem()))
	case *types.Array:
		return types.NewArray(s.apply(t.Elem()), t.Len())
	case *types.Chan:
		return types.NewChan(t.Dir(), s.apply(t.Elem()))
	case *types.Map:
		return types.NewMap(s.apply(t.Key()), s.apply(t.Elem()))
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, tuple(t.Params()), tuple(t.Results()), t.Variadic())
	case *types.Named:
		var arguments []types.Type
		for argument := range t.TypeArgs().Types() {
			arguments = append(arguments, s.apply(argument))
		}
		if len(arguments) > 0 {
			instance, _ := types.Instantiate(nil, t.Origin(), arguments, false) // with no validation, there is no error
			return instance
		}
	}
	return t
}
