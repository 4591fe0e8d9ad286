package rewrite

// Finding from where on each local variable, and the object it points to, is within another
// goroutine's reach. Taking the address of a variable that closures capture by value would move it
// to the heap, so a variable must count as shared only if the compiler captures it by reference.

import (
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"math"
	"slices"
)

const never = token.Pos(math.MaxInt)

// A local is what is known about a local variable.
type local struct {
	exposed   token.Pos // from here on a closure or a pointer may reach it
	addressed bool
	deferred  token.Pos // from here on a deferred closure may use it
	lastWrite token.Pos // not counting its declaration
	// published is where the object it was declared with may first be reached by other means.
	// It is NoPos unless that object was new.
	published token.Pos
}

// sharing tells private memory from memory that can be shared.
type sharing struct {
	*syntax
	locals            map[*types.Var]*local
	jumpedTo          map[types.Object]bool // labels of goto statements
	sharedLoopVars    bool                  // the file predates Go 1.22
	functionsWithGoto map[ast.Node]bool
}

func analyze(syntax *syntax, src Source) *sharing {
	s := &sharing{
		syntax:            syntax,
		locals:            map[*types.Var]*local{},
		jumpedTo:          map[types.Object]bool{},
		sharedLoopVars:    version.Compare(src.GoVersion, "go1.22") < 0,
		functionsWithGoto: map[ast.Node]bool{},
	}
	ast.PreorderStack(src.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		if branch, ok := n.(*ast.BranchStmt); ok && branch.Tok == token.GOTO {
			s.jumpedTo[s.info.Uses[branch.Label]] = true
			s.functionsWithGoto[stack[1]] = true
		}
		return true
	})
	ast.PreorderStack(src.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if v := s.variable(n); v != nil && !isGlobal(v) {
				if s.info.Defs[n] != nil {
					s.noteDeclaration(v, n, stack[len(stack)-1])
				} else {
					s.noteUse(v, n, stack)
				}
			}
		case *ast.ReturnStmt:
			s.noteReturn(n, stack)
		}
		return true
	})
	for _, l := range s.locals {
		// A deferred closure runs last, so after an exposure that is written below it.
		if l.exposed != never {
			l.exposed = min(l.exposed, l.deferred)
		}
		if l.published != never {
			l.published = min(l.published, l.deferred)
		}
	}
	return s
}

func isGlobal(v *types.Var) bool {
	return v.Kind() == types.PackageVar || v.Parent() == v.Pkg().Scope()
}

func (s *sharing) local(v *types.Var) *local {
	if s.locals[v] == nil {
		s.locals[v] = &local{exposed: never, deferred: never}
	}
	return s.locals[v]
}

func (s *sharing) noteDeclaration(v *types.Var, id *ast.Ident, parent ast.Node) {
	fresh := false
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		fresh = s.isAllocation(assignedTo(id, parent.Lhs, parent.Rhs))
	case *ast.ValueSpec:
		fresh = len(parent.Values) == 0 || s.isAllocation(assignedTo(id, parent.Names, parent.Values))
	case *ast.RangeStmt:
		if s.sharedLoopVars {
			s.local(v).lastWrite = parent.End()
		}
	}
	if fresh {
		s.local(v).published = never
	}
}

// assignedTo returns the value that is paired with target, or nil.
func assignedTo[T ast.Expr](target ast.Expr, targets []T, values []ast.Expr) ast.Expr {
	for i, t := range targets {
		if ast.Expr(t) == target && len(targets) == len(values) {
			return values[i]
		}
	}
	return nil
}

// isAllocation reports whether e yields a reference to a new object.
func (s *sharing) isAllocation(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return is[*types.Slice](s.typeOf(e)) || is[*types.Map](s.typeOf(e))
	case *ast.UnaryExpr:
		_, isLiteral := ast.Unparen(e.X).(*ast.CompositeLit)
		return e.Op == token.AND && isLiteral
	case *ast.CallExpr:
		if s.isConversion(e) {
			return is[*types.Slice](s.typeOf(e)) && isString(s.typeOf(e.Args[0]))
		}
		return s.builtin(e) == "new" || s.builtin(e) == "make"
	}
	return false
}

func (s *sharing) noteUse(v *types.Var, id *ast.Ident, stack []ast.Node) {
	l := s.local(v)
	from, captured := s.reach(v, stack)
	part, partStack := s.widen(id, stack)
	addressed := s.isAddressed(part, partStack)
	if !captured && inClosure(v, stack) {
		l.deferred = min(l.deferred, from)
	}
	if captured || addressed {
		l.exposed = min(l.exposed, from)
		l.addressed = l.addressed || addressed
	}
	if write := writer(part, partStack); write != nil && !s.startsIteration(v, write, stack) {
		l.lastWrite = max(l.lastWrite, write.End())
	}
	if captured || !s.keepsObjectPrivate(id, stack) {
		l.published = min(l.published, from)
	}
}

func (s *sharing) noteReturn(ret *ast.ReturnStmt, stack []ast.Node) {
	var fn *ast.FuncType
	for _, n := range stack {
		switch n := n.(type) {
		case *ast.FuncDecl:
			fn = n.Type
		case *ast.FuncLit:
			fn = n.Type
		}
	}
	if len(ret.Results) > 0 {
		for _, result := range s.namedResults(fn) {
			s.local(result).lastWrite = max(s.local(result).lastWrite, ret.End())
		}
	}
}

func (s *sharing) namedResults(fn *ast.FuncType) []*types.Var {
	var results []*types.Var
	if fn.Results != nil {
		for _, field := range fn.Results.List {
			for _, name := range field.Names {
				if v := s.variable(name); v != nil {
					results = append(results, v)
				}
			}
		}
	}
	return results
}

// reach returns the first position whose code may run after the use of v at the top of stack, and
// whether that use is in a closure that another goroutine could call.
func (s *sharing) reach(v *types.Var, stack []ast.Node) (from token.Pos, captured bool) {
	from = v.Pos()
	settled := s.functionsWithGoto[stack[1]]
	for i, n := range stack {
		inScope := n.Pos() > v.Pos()
		switch n := n.(type) {
		case *ast.FuncLit:
			if inScope {
				settled = true
				captured = captured || !isDeferred(n, stack[:i])
			}
		case *ast.ForStmt:
			if !settled && (inScope || v.Pos() < n.Body.Pos()) {
				from, settled = n.Pos(), true
			}
		case *ast.RangeStmt:
			if !settled && (inScope || v.Pos() < n.Body.Pos() && s.sharedLoopVars) {
				from, settled = n.Pos(), true
			}
		case ast.Stmt:
			if !settled && inScope {
				from = n.Pos()
			}
		}
	}
	return from, captured
}

func inClosure(v *types.Var, stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(n ast.Node) bool {
		_, ok := n.(*ast.FuncLit)
		return ok && n.Pos() > v.Pos()
	})
}

func isDeferred(lit *ast.FuncLit, stack []ast.Node) bool {
	d, ok := stack[len(stack)-2].(*ast.DeferStmt)
	return ok && d.Call.Fun == lit
}

// startsIteration reports whether write is the post statement of the loop that declares v. From
// Go 1.22 on it changes a new copy, which no closure has yet.
func (s *sharing) startsIteration(v *types.Var, write ast.Stmt, stack []ast.Node) bool {
	for _, n := range stack {
		if loop, ok := n.(*ast.ForStmt); ok && loop.Post == write {
			return !s.sharedLoopVars && v.Pos() > loop.Pos()
		}
	}
	return false
}

// widen returns the outermost expression that denotes a part of e's own memory, and its ancestors.
func (s *sharing) widen(e ast.Expr, stack []ast.Node) (ast.Expr, []ast.Node) {
	for {
		parent, ok := stack[len(stack)-1].(ast.Expr)
		if !ok {
			return e, stack
		}
		if operand, indirect := s.container(parent); operand != e || indirect {
			return e, stack
		}
		e, stack = parent, stack[:len(stack)-1]
	}
}

func (s *sharing) isAddressed(e ast.Expr, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	case *ast.SliceExpr:
		return parent.X == e && is[*types.Array](s.typeOf(e))
	case *ast.SelectorExpr:
		return is[*types.Pointer](s.receiver(parent)) && !is[*types.Pointer](s.typeOf(e)) && !s.members[parent].indirect
	}
	return false
}

// writer returns the statement that assigns to e, or nil.
func writer(e ast.Expr, stack []ast.Node) ast.Stmt {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.IncDecStmt:
		return parent
	case *ast.AssignStmt:
		if e.Pos() < parent.TokPos {
			return parent
		}
	case *ast.RangeStmt:
		if e != parent.X {
			return parent
		}
	}
	return nil
}

// keepsObjectPrivate reports whether this use of a pointer, slice or map variable neither hands out
// its object nor gives it another one.
func (s *sharing) keepsObjectPrivate(id *ast.Ident, stack []ast.Node) bool {
	outer := stack[:len(stack)-1]
	switch parent := stack[len(stack)-1].(type) {
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		operand, _ := s.container(parent.(ast.Expr))
		return operand == id && !s.isAddressed(s.widen(parent.(ast.Expr), outer))
	case *ast.RangeStmt:
		return parent.X == id
	case *ast.BinaryExpr:
		return true
	case *ast.AssignStmt:
		return s.isSelfAppend(parent) && parent.Lhs[0] == id
	case *ast.CallExpr:
		switch s.builtin(parent) {
		case "len", "cap", "copy", "clear":
			return true
		case "delete":
			return parent.Args[0] == id
		case "append":
			assign, ok := outer[len(outer)-1].(*ast.AssignStmt)
			return ok && s.isSelfAppend(assign) && parent.Args[0] == id
		}
	}
	return false
}

// isSelfAppend matches v = append(v, ...).
func (s *sharing) isSelfAppend(assign *ast.AssignStmt) bool {
	call, ok := assign.Rhs[0].(*ast.CallExpr)
	if !ok || len(assign.Lhs) != 1 || s.builtin(call) != "append" {
		return false
	}
	v := s.variable(assign.Lhs[0])
	return v != nil && v == s.variable(call.Args[0])
}
