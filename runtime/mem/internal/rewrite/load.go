package rewrite

// Expressions: the points before loads.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// value returns the text that evaluates n, which is an operand of the current group.
func (r *rewriter) value(n ast.Node) string {
	if text, ok := r.replaced[n]; ok {
		return text
	}
	e, ok := n.(ast.Expr)
	if !ok || r.isStatic(e) {
		return r.original(n)
	}
	if _, ok := e.(*ast.ParenExpr); ok {
		return r.rebuild(e, r.value)
	}
	if element, ok := r.mapElement(e); ok && r.isAccess(e) {
		return r.lookup(element)
	}
	text := r.place(e)
	switch {
	case !r.isShared(e):
		return text
	case r.isLate(e):
		r.postponeLoad(e)
		return text
	case is[*types.Array](r.typeOf(e)):
		// A copy of a large array would move to the heap.
		return "(*" + r.call(readAt, "&"+text) + ")"
	}
	return r.call(loadNow, "*"+r.call(readAt, "&"+text))
}

// place is value without a point for n itself, only for the loads that locate it.
func (r *rewriter) place(n ast.Node) string {
	if text, ok := r.replaced[n]; ok {
		return text
	}
	e := n.(ast.Expr)
	if r.isStatic(e) {
		return r.original(e)
	}
	switch e := e.(type) {
	case *ast.FuncLit:
		return r.withoutPoints(e)
	case *ast.ParenExpr:
		return r.rebuild(e, r.place)
	case *ast.SelectorExpr:
		return r.selector(e)
	case *ast.IndexExpr:
		return r.elements(e, e.X)
	case *ast.SliceExpr:
		return r.elements(e, e.X)
	case *ast.CallExpr:
		if r.isConversion(e) {
			return r.conversion(e)
		}
		return r.withLatePoints(e, r.callExpr(e))
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return r.rebuild(e, r.place)
		}
		if e.Op == token.ARROW {
			return r.withLatePoints(e, r.rebuild(e, r.alone))
		}
	case *ast.BinaryExpr:
		if isLogical(e) {
			return r.withLatePoints(e, r.rebuild(e, r.alone))
		}
	}
	return r.rebuild(e, r.value)
}

// alone is value for an operand that is a group by itself.
func (r *rewriter) alone(n ast.Node) string {
	return r.together([]ast.Node{n}, func() string { return r.value(n) })
}

// elements renders an index or slice expression, which does not load an array operand.
func (r *rewriter) elements(e, operand ast.Expr) string {
	return r.rebuild(e, func(n ast.Node) string {
		if n == operand && holdsElements(r.typeOf(operand)) {
			return r.place(n)
		}
		return r.value(n)
	})
}

func (r *rewriter) selector(e *ast.SelectorExpr) string {
	m := r.members[e]
	if m.object == nil {
		return r.original(e)
	}
	receiver := r.receiver(e)
	copiesReceiver := receiver != nil && !is[*types.Pointer](receiver) && !m.promoted
	var operand string
	switch pointer, isPointer := r.typeOf(e.X).Underlying().(*types.Pointer); {
	case isPointer && copiesReceiver && !types.IsInterface(pointer.Elem()):
		operand = r.touch(readAt, e.X)
	case copiesReceiver || is[*types.Pointer](r.typeOf(e.X)):
		operand = r.value(e.X)
	default:
		operand = r.place(e.X)
	}
	if m.inserted {
		return operand + "." + e.Sel.Name
	}
	return operand + r.between(e.X.End(), e.End())
}

// touch returns the value of the pointer, slice or map e, with a point for an access to its object.
func (r *rewriter) touch(h helper, e ast.Expr) string {
	text := r.value(e)
	if !r.refersToShared(e) {
		return text
	}
	if !r.isLate(e) {
		return r.call(h, text)
	}
	if r.isFixed(e) {
		r.postpone(h, types.ExprString(e))
	}
	return text
}

func (r *rewriter) lookup(e *ast.IndexExpr) string {
	if r.isLate(e) {
		return r.rebuild(e, func(n ast.Node) string {
			if n == e.X {
				return r.touch(readMap, e.X)
			}
			return r.value(n)
		})
	}
	text := r.rebuild(e, r.mapAndKey(readMap, e.X, e.Index))
	if isCommaOk := is[*types.Tuple](r.typeOf(e)); isCommaOk || is[*types.Array](r.typeOf(e)) {
		return text
	}
	return r.call(loadNow, text)
}

// mapAndKey returns the renderer for the operands of a map operation. The map's point must come
// last, so if the key has points or calls it follows the key.
func (r *rewriter) mapAndKey(h helper, m, key ast.Expr) func(ast.Node) string {
	if r.isQuiet(key) || !r.isRepeatable(m) || !r.canFollow(key) || !r.refersToShared(m) {
		return func(n ast.Node) string {
			if n == m {
				return r.touch(h, m)
			}
			return r.value(n)
		}
	}
	return func(n ast.Node) string {
		switch n {
		case m:
			return r.original(m)
		case key:
			return r.call(andThen, r.value(key), r.call(h, r.repeat(m)))
		}
		return r.value(n)
	}
}

// repeat evaluates the repeatable e once more, on the current line.
func (r *rewriter) repeat(e ast.Expr) string {
	if !r.isOneLine(e) {
		return types.ExprString(e)
	}
	return r.alone(e)
}

// isQuiet reports whether evaluating e involves no call and no point.
func (r *rewriter) isQuiet(e ast.Expr) bool {
	return !r.contains(e, func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.CallExpr:
			return true
		case *ast.SelectorExpr:
			return r.receiver(e) != nil || r.isAccess(e)
		}
		return r.hasEffect(e) || r.isAccess(e)
	})
}

func (r *rewriter) conversion(e *ast.CallExpr) string {
	return r.rebuild(e, func(n ast.Node) string {
		if arg := e.Args[0]; n == arg && isString(r.typeOf(e)) && is[*types.Slice](r.typeOf(arg)) {
			return r.touch(readSlice, arg)
		}
		return r.value(n)
	})
}

func (r *rewriter) callExpr(e *ast.CallExpr) string {
	return r.together(children(e), func() string {
		name := r.builtin(e)
		if name == "delete" && len(e.Args) == 2 {
			return r.rebuild(e, r.mapAndKey(writeMap, e.Args[0], e.Args[1]))
		}
		return r.rebuild(e, func(n ast.Node) string {
			if h := r.builtinAccess(name, e, n.(ast.Expr)); h != "" {
				return r.touch(h, n.(ast.Expr))
			}
			return r.value(n)
		})
	})
}

// builtinAccess returns the helper for what a built-in function does to the object of arg, or "".
func (r *rewriter) builtinAccess(name string, call *ast.CallExpr, arg ast.Expr) helper {
	if name == "" || arg == call.Fun {
		return ""
	}
	first := arg == call.Args[0]
	isMap, isSlice := is[*types.Map](r.typeOf(arg)), is[*types.Slice](r.typeOf(arg))
	switch {
	case isMap && name == "len":
		return readMap
	case isMap && name == "clear":
		return writeMap
	case isSlice && first && (name == "clear" || name == "copy"):
		return writeSlice
	case isSlice && first && name == "append":
		return growSlice
	case isSlice && (name == "copy" || name == "append" && call.Ellipsis.IsValid()):
		return readSlice
	}
	return ""
}
