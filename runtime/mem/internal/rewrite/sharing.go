package rewrite

// Telling which expressions denote memory that another goroutine can reach.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// container returns the operand of which e selects a part, or nil. If indirect, the operand is a
// pointer, slice or map and the part lies in its object.
func (s *syntax) container(e ast.Expr) (operand ast.Expr, indirect bool) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return e.X, false
	case *ast.StarExpr:
		return e.X, true
	case *ast.SelectorExpr:
		if s.isField(e) {
			return e.X, is[*types.Pointer](s.typeOf(e.X))
		}
	case *ast.IndexExpr:
		if t := s.typeOf(e.X); !isString(t) && core(t) != nil {
			return e.X, !is[*types.Array](t)
		}
	}
	return nil, false
}

// mapElement returns e if it is an element of a map.
func (s *syntax) mapElement(e ast.Expr) (*ast.IndexExpr, bool) {
	index, ok := ast.Unparen(e).(*ast.IndexExpr)
	return index, ok && is[*types.Map](s.typeOf(index.X))
}

// isShared reports whether e is addressable and can be shared.
func (s *sharing) isShared(e ast.Expr) bool {
	if v := s.variable(e); v != nil {
		return s.isSharedAt(v, e.Pos())
	}
	if _, ok := s.mapElement(e); ok || s.isHeaderField(e) {
		return false
	}
	if sel, ok := e.(*ast.SelectorExpr); ok && s.isField(sel) && s.members[sel].indirect {
		return true
	}
	operand, indirect := s.container(e)
	if indirect {
		return s.refersToShared(operand)
	}
	return operand != nil && s.isShared(operand)
}

func (s *sharing) isSharedAt(v *types.Var, pos token.Pos) bool {
	if isGlobal(v) {
		return true
	}
	l := s.local(v)
	return pos >= l.exposed && (l.addressed || l.lastWrite > l.exposed)
}

// refersToShared reports whether the object of the pointer, slice or map e can be shared.
func (s *sharing) refersToShared(e ast.Expr) bool {
	if v := s.variable(ast.Unparen(e)); v != nil && !isGlobal(v) {
		return e.Pos() >= s.local(v).published
	}
	return !s.isAllocation(e) && !s.isStatic(e)
}

// isAccess reports whether loading or storing e needs a point.
func (s *sharing) isAccess(e ast.Expr) bool {
	if element, ok := s.mapElement(e); ok {
		return s.refersToShared(element.X)
	}
	return s.isShared(e)
}

// isHeaderField matches the fields of reflect's slice and string headers. The compiler treats Data
// as a pointer only where it is spelled directly.
func (s *syntax) isHeaderField(e ast.Expr) bool {
	sel, ok := e.(*ast.SelectorExpr)
	if !ok || !s.isField(sel) {
		return false
	}
	field := s.members[sel].object
	return field.Name() == "Data" && field.Pkg().Path() == "reflect"
}

// isSmallConstructor matches a short function that returns a new object and calls and changes
// nothing. Points would make it too big to inline, and its object would then escape to the heap.
func (s *sharing) isSmallConstructor(fn *ast.FuncDecl) bool {
	const inliningBudget = 80
	nodes, allocates, plain := 0, false, true
	ast.PreorderStack(fn.Body, []ast.Node{fn}, func(n ast.Node, stack []ast.Node) bool {
		nodes++
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SendStmt:
			plain = false
		case *ast.ReturnStmt:
			for _, result := range n.Results {
				allocates = allocates || s.contains(result, s.isNewObject)
			}
		case ast.Expr:
			plain = plain && !s.hasEffect(n) && (writer(n, stack) == nil || !s.isAccess(n))
		}
		_, isLiteral := n.(*ast.FuncLit)
		return !isLiteral
	})
	return allocates && plain && nodes <= inliningBudget
}

func (s *sharing) isNewObject(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncLit:
		return true
	case *ast.UnaryExpr:
		if v := s.variable(e.X); v != nil && e.Op == token.AND {
			return !isGlobal(v)
		}
	case *ast.Ident:
		v, t := s.variable(e), s.typeOf(e)
		return v != nil && !s.refersToShared(e) && (is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Map](t))
	case *ast.CallExpr:
		if s.isConversion(e) && isString(s.typeOf(e)) {
			return is[*types.Slice](s.typeOf(e.Args[0]))
		}
	}
	return s.isAllocation(e)
}
