package rewrite

// Keeping the order of evaluation. The language leaves open whether "return p.n, f()" loads p.n
// before it calls f. The compiler makes all calls first, and programs rely on that. So a load that
// is written before a call stays as it is, and its point goes after the call.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A group is a set of operands that are evaluated together: those of one statement or one call.
type group struct {
	lastEffect ast.Expr // the last operand that may change memory, or nil
	latePoints []string // the points to place after it
}

// isOrdered reports whether the language fixes when e is evaluated.
func (s *syntax) isOrdered(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		return !s.isConversion(call)
	}
	return isLogical(e) || s.hasEffect(e)
}

// hasEffect reports whether e itself, apart from its operands, may change memory or synchronise.
func (s *syntax) hasEffect(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return e.Op == token.ARROW
	case *ast.CallExpr:
		switch s.builtin(e) {
		case "":
			return !s.isConversion(e)
		case "append", "copy", "clear", "delete", "close", "recover":
			return true
		}
	}
	return false
}

// together runs render with operands as the current group.
func (r *rewriter) together(operands []ast.Node, render func() string) string {
	outer := r.group
	defer func() { r.group = outer }()
	r.group = &group{}
	for _, operand := range operands {
		r.inspect(operand, func(e ast.Expr) bool {
			if _, done := r.replaced[e]; done {
				return false
			}
			if r.isOrdered(e) && r.contains(e, r.hasEffect) {
				r.group.lastEffect = e
			}
			return !r.isOrdered(e)
		})
	}
	return render()
}

// isLate reports whether e is loaded after a call that is written to its right.
func (r *rewriter) isLate(e ast.Expr) bool {
	return r.group.lastEffect != nil && e.End() <= r.group.lastEffect.Pos()
}

// postponeLoad arranges the point for a late load. One whose address takes a load of its own shares
// the point of that load: finding the address twice could add a race or a panic.
func (r *rewriter) postponeLoad(e ast.Expr) {
	if r.hasFixedAddress(e) {
		r.postpone(readAt, "&"+types.ExprString(e))
	}
}

func (r *rewriter) postpone(h helper, operand string) {
	if r.canFollow(r.group.lastEffect) {
		r.group.latePoints = append(r.group.latePoints, r.call(h, operand))
	}
}

// isFixed reports whether e can be evaluated again, after any call, without a shared load.
func (r *rewriter) isFixed(e ast.Expr) bool {
	return r.isRepeatable(e) && !r.contains(e, r.isAccess)
}

func (r *rewriter) hasFixedAddress(e ast.Expr) bool {
	if index, ok := e.(*ast.IndexExpr); ok && !r.isFixed(index.Index) {
		return false
	}
	if sel, ok := e.(*ast.SelectorExpr); ok && r.members[sel].indirect {
		return false
	}
	operand, indirect := r.container(e)
	if indirect {
		return r.isFixed(operand)
	}
	return r.variable(e) != nil || operand != nil && r.hasFixedAddress(operand)
}

// canFollow reports whether e can pass through andThen with its type and its cost unchanged.
func (r *rewriter) canFollow(e ast.Expr) bool {
	t := r.typeOf(e)
	if is[*types.Tuple](t) || r.isUntypedBool(e) || r.isUntypedShift(e) || types.Identical(t, types.Typ[types.Uintptr]) {
		return false
	}
	// The compiler avoids the allocations of append(s, make(T, n)...) and m[string(b)] only where
	// they are spelled directly.
	direct := true
	r.inspect(e, func(part ast.Expr) bool {
		if call, ok := part.(*ast.CallExpr); ok {
			direct = direct && r.builtin(call) != "make" && (!r.isConversion(call) || !is[*types.Slice](r.typeOf(call.Args[0])))
		}
		return !r.isOrdered(part)
	})
	return direct
}

// withLatePoints adds to the text of e the points that wait for it.
func (r *rewriter) withLatePoints(e ast.Expr, text string) string {
	if e == r.group.lastEffect {
		for _, point := range r.group.latePoints {
			text = r.call(andThen, text, point)
		}
	}
	return text
}
