package rewrite

// Range loops: a point before each element is fetched.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// rangeStmt renders s, and the statement that must precede it.
func (r *rewriter) rangeStmt(s *ast.RangeStmt, label *ast.Ident) (prelude, text string) {
	t := r.typeOf(s.X)
	if is[*types.Slice](t) && !isBlank(s.Value) && r.refersToShared(s.X) && r.canRedeclare(s) {
		return "", r.sliceLoop(s)
	}
	var operand, next string
	switch {
	case isBlank(s.Value) && isArrayOrPointer(t) && !r.contains(s.X, r.isOrdered):
		operand = r.original(s.X) // only its length is used, and it is not evaluated
	case !is[*types.Map](t) || !r.refersToShared(s.X):
		operand = r.alone(s.X)
	case r.allowsPrelude(label):
		m := r.temp()
		prelude = m + " := " + r.lineOf(s.X.Pos(), s) + r.alone(s.X) + r.lineOf(s.Pos(), s)
		operand = r.call(readMap, m) + r.lineOf(s.X.End(), s)
		next = r.call(readMap, m)
		for _, branch := range r.continues(s, label) {
			r.replaced[branch] = "{" + next + "; " + r.original(branch) + " }"
		}
		next = r.lineOf(s.Pos(), s) + next + r.lineOf(s.End(), s)
	default:
		operand = r.call(readMap, r.alone(s.X))
	}

	head, first := r.rangeVariables(s)
	body := r.statement(s.Body)
	if first != "" || next != "" {
		body = "{ " + first + r.lineOf(s.Body.Pos(), s) + body + "; " + next + " }"
	}
	return prelude, head + operand + r.between(s.X.End(), s.Body.Pos()) + body
}

func isArrayOrPointer(t types.Type) bool { return is[*types.Array](t) || is[*types.Pointer](t) }

func iterationVariables(s *ast.RangeStmt) []ast.Expr {
	return slices.DeleteFunc([]ast.Expr{s.Key, s.Value}, func(e ast.Expr) bool { return e == nil })
}

// rangeVariables returns the text before the operand of s, and the statements that start each
// iteration if it assigns to shared memory.
func (r *rewriter) rangeVariables(s *ast.RangeStmt) (head, first string) {
	targets := iterationVariables(s)
	// A constant operand takes its type from the target, which a temporary would not have.
	untyped := r.isConstant(s.X) && !isString(r.typeOf(s.X)) || r.isUntypedShift(s.X)
	if s.Tok != token.ASSIGN || untyped || !slices.ContainsFunc(targets, r.isAssignedAccess) {
		return r.between(s.Pos(), s.X.Pos()), ""
	}
	var names []string
	for range targets {
		names = append(names, r.temp())
	}
	return "for " + list(names) + " := range " + r.lineOf(s.X.Pos(), s), r.storeIteration(s, names)
}

func (r *rewriter) storeIteration(s *ast.RangeStmt, values []string) string {
	x := r.expand(s)
	x.hoistCalls(iterationVariables(s))
	x.store(iterationVariables(s), values)
	return sequence(x.statements) + "; "
}

// canRedeclare reports whether the variables of s can be declared anew in each iteration. Before
// Go 1.22 a closure or a pointer would show the difference.
func (r *rewriter) canRedeclare(s *ast.RangeStmt) bool {
	if !r.sharedLoopVars || s.Tok != token.DEFINE {
		return true
	}
	return !slices.ContainsFunc(iterationVariables(s), func(e ast.Expr) bool {
		v := r.variable(e)
		return v != nil && (r.local(v).exposed != never || r.local(v).deferred != never)
	})
}

// sliceLoop turns a range over a slice into a counting loop, whose load of the element is explicit.
func (r *rewriter) sliceLoop(s *ast.RangeStmt) string {
	slice, index, element := r.temp(), r.temp(), r.temp()
	head := "for " + slice + ", " + index + " := " + r.lineOf(s.X.Pos(), s) + r.alone(s.X) + r.lineOf(s.Pos(), s) + ", 0; " +
		index + " <" + r.call(lengthOf, slice) + "; " + index + "++ { " +
		element + " := *" + r.call(readAt, "&"+slice+"["+index+"]") + "; "
	if s.Tok == token.DEFINE {
		head += r.original(s.Key) + ", " + r.original(s.Value) + " := " + index + ", " + element + "; "
	} else {
		head += r.storeIteration(s, []string{index, element})
	}
	return head + r.lineOf(s.Body.Pos(), s) + r.statement(s.Body) + " }"
}

// continues returns the continue statements that start the next iteration of s.
func (r *rewriter) continues(s *ast.RangeStmt, label *ast.Ident) []*ast.BranchStmt {
	var found []*ast.BranchStmt
	ast.PreorderStack(s.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		if branch, ok := n.(*ast.BranchStmt); ok && branch.Tok == token.CONTINUE {
			if branch.Label == nil && !slices.ContainsFunc(stack, isLoop) ||
				branch.Label != nil && label != nil && r.info.Uses[branch.Label] == r.info.Defs[label] {
				found = append(found, branch)
			}
		}
		return true
	})
	return found
}

func isLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}
