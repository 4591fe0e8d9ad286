package rewrite

// Questions about expressions that their types answer.

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// syntax is a file's type information, with promoted selectors spelled out.
type syntax struct {
	info    *types.Info
	members map[*ast.SelectorExpr]member
}

// A member is the field or method that a selector picks.
type member struct {
	object types.Object
	// inserted marks an embedded field that the source leaves out. It has the extent of its operand.
	inserted bool
	// promoted marks a member reached through embedded fields that this package cannot name, and
	// indirect one whose way there follows a pointer.
	promoted, indirect bool
}

func newSyntax(pkg Package, file *ast.File) *syntax {
	s := &syntax{info: pkg.Info, members: map[*ast.SelectorExpr]member{}}
	ast.Inspect(file, func(n ast.Node) bool {
		if e, ok := n.(*ast.SelectorExpr); ok {
			if sel := s.info.Selections[e]; sel != nil && sel.Kind() != types.MethodExpr {
				s.spellOut(e, sel, pkg.Types)
			}
		}
		return true
	})
	return s
}

// spellOut turns x.f into x.Embedded.f, so that the load of an embedded pointer is an expression.
func (s *syntax) spellOut(e *ast.SelectorExpr, sel *types.Selection, from *types.Package) {
	m := member{object: sel.Obj()}
	holder := s.typeOf(e.X)
	for _, index := range sel.Index()[:len(sel.Index())-1] {
		if pointer, ok := core(holder).(*types.Pointer); ok {
			holder = pointer.Elem()
		}
		field := core(holder).(*types.Struct).Field(index)
		holder = field.Type()
		m.promoted = m.promoted || !field.Exported() && field.Pkg() != from
		if m.promoted {
			m.indirect = m.indirect || is[*types.Pointer](holder)
			continue
		}
		name := &ast.Ident{Name: field.Name(), NamePos: e.X.End() - token.Pos(len(field.Name()))}
		step := &ast.SelectorExpr{X: e.X, Sel: name}
		s.members[step] = member{object: field, inserted: true}
		e.X = step
	}
	s.members[e] = m
}

func (s *syntax) typeOf(e ast.Expr) types.Type {
	if sel, ok := e.(*ast.SelectorExpr); ok && s.members[sel].inserted {
		return s.members[sel].object.Type()
	}
	return s.info.TypeOf(e)
}

// core returns the underlying type of t, or that of all the types a type parameter stands for.
// It returns nil if they differ.
func core(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if _, ok := types.Unalias(t).(*types.TypeParam); !ok {
		return t.Underlying()
	}
	var common types.Type
	for _, term := range terms(t) {
		if common != nil && !types.Identical(common, term) {
			return nil
		}
		common = term
	}
	return common
}

func terms(t types.Type) []types.Type {
	var all []types.Type
	switch t := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			all = append(all, terms(embedded)...)
		}
	case *types.Union:
		for term := range t.Terms() {
			all = append(all, terms(term.Type())...)
		}
	default:
		all = append(all, t)
	}
	return all
}

func is[T types.Type](t types.Type) bool {
	_, ok := core(t).(T)
	return ok
}

func isString(t types.Type) bool {
	basic, ok := core(t).(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

// holdsElements reports whether indexing or slicing a t may reach into the operand itself, as with an array.
func holdsElements(t types.Type) bool { return core(t) == nil || is[*types.Array](t) }

// variable returns the variable that e names, or nil.
func (s *syntax) variable(e ast.Expr) *types.Var {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		e = sel.Sel
	}
	if id, ok := e.(*ast.Ident); ok {
		if v, ok := s.info.ObjectOf(id).(*types.Var); ok && !v.IsField() && id.Name != "_" {
			return v
		}
	}
	return nil
}

func (s *syntax) isField(e *ast.SelectorExpr) bool {
	_, ok := s.members[e].object.(*types.Var)
	return ok
}

// receiver returns the receiver type of the method that e selects, or nil.
func (s *syntax) receiver(e *ast.SelectorExpr) types.Type {
	if method, ok := s.members[e].object.(*types.Func); ok {
		return method.Signature().Recv().Type()
	}
	return nil
}

// builtin returns the name of the built-in function that call calls, or "".
func (s *syntax) builtin(call *ast.CallExpr) string {
	fun := ast.Unparen(call.Fun)
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		fun = sel.Sel
	}
	if id, ok := fun.(*ast.Ident); ok {
		if b, ok := s.info.Uses[id].(*types.Builtin); ok {
			return b.Name()
		}
	}
	return ""
}

func (s *syntax) isConversion(call *ast.CallExpr) bool { return s.info.Types[call.Fun].IsType() }

func (s *syntax) isConstant(e ast.Expr) bool { return s.info.Types[e].Value != nil }

// isStatic reports whether e is settled at compile time.
func (s *syntax) isStatic(e ast.Expr) bool {
	if tv := s.info.Types[e]; tv.Value != nil || tv.IsType() || tv.IsNil() {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return s.variable(e) == nil
	case *ast.SelectorExpr:
		return s.members[e].object == nil && s.variable(e) == nil
	case *ast.IndexExpr:
		return is[*types.Signature](s.typeOf(e.X))
	case *ast.IndexListExpr:
		return true
	case *ast.CallExpr:
		name := s.builtin(e)
		return name == "Sizeof" || name == "Alignof" || name == "Offsetof"
	}
	return false
}

// contains reports whether evaluating e evaluates an expression that matches.
func (s *syntax) contains(e ast.Expr, matches func(ast.Expr) bool) bool {
	found := false
	s.inspect(e, func(e ast.Expr) bool {
		found = found || matches(e)
		return !found
	})
	return found
}

// inspect visits the expressions that running n evaluates, outermost first.
func (s *syntax) inspect(n ast.Node, descend func(ast.Expr) bool) {
	ast.Inspect(n, func(n ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok {
			return true
		}
		_, isLiteral := e.(*ast.FuncLit)
		return !s.isStatic(e) && descend(e) && !isLiteral
	})
}

// isRepeatable reports whether types.ExprString(e) can be evaluated a second time, on the same line.
func (s *syntax) isRepeatable(e ast.Expr) bool {
	ok := true
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil, *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr, *ast.ParenExpr:
		case *ast.BinaryExpr:
			ok = ok && !isLogical(n)
		case *ast.BasicLit:
			ok = ok && !strings.Contains(n.Value, "\n")
		default:
			ok = false
		}
		return ok
	})
	return ok
}

func isLogical(e ast.Expr) bool {
	b, ok := e.(*ast.BinaryExpr)
	return ok && (b.Op == token.LAND || b.Op == token.LOR)
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// isUntypedBool reports whether e is a condition that takes its type from its context.
func (s *syntax) isUntypedBool(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT && s.isUntypedBool(e.X)
	case *ast.BinaryExpr:
		if isLogical(e) {
			return (s.isConstant(e.X) || s.isUntypedBool(e.X)) && (s.isConstant(e.Y) || s.isUntypedBool(e.Y))
		}
		return e.Op.Precedence() == token.EQL.Precedence()
	}
	return false
}

// isUntypedShift reports whether e, like 1<<n - 1, may be a number that takes its type from its context.
func (s *syntax) isUntypedShift(e ast.Expr) bool {
	untyped := func(e ast.Expr) bool { return s.isConstant(e) || s.isUntypedShift(e) }
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return s.isUntypedShift(e.X)
	case *ast.BinaryExpr:
		if e.Op == token.SHL || e.Op == token.SHR {
			return untyped(e.X)
		}
		return e.Op.Precedence() > token.EQL.Precedence() && untyped(e.X) && untyped(e.Y)
	}
	return false
}
