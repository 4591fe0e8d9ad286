package rewrite

// Statements: finding room for the statements that an assignment becomes.

import (
	"go/ast"
	"go/token"
)

// statement returns the text of n, which stands where a block is allowed.
func (r *rewriter) statement(n ast.Node) string {
	if text, ok := r.replaced[n]; ok {
		return text
	}
	switch s := n.(type) {
	case *ast.AssignStmt, *ast.IncDecStmt:
		if !r.storesShared(s.(ast.Stmt)) {
			return r.operands(s)
		}
		if assign, ok := s.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
			return r.assignment(assign)
		}
		// The block lets a goto jump over the temporaries.
		return "{ " + r.assignment(s.(ast.Stmt)) + " }"
	case *ast.ExprStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.ValueSpec:
		return r.operands(s)
	case *ast.ReturnStmt:
		return r.returnStmt(s)
	case *ast.LabeledStmt:
		return r.labeled(s)
	case *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return enclose(r.compound(s.(ast.Stmt), nil))
	case *ast.CommClause:
		return r.commClause(s)
	case *ast.BlockStmt, *ast.CaseClause, *ast.SelectStmt, *ast.DeclStmt, *ast.GenDecl:
		return r.rebuild(s, r.statement)
	case ast.Expr:
		return r.alone(s)
	}
	return r.original(n)
}

// operands renders a statement that stores no shared memory, with its operands as one group.
func (r *rewriter) operands(s ast.Node) string {
	stack := []ast.Node{s}
	assign, _ := s.(*ast.AssignStmt)
	// The compiler checks "_ = s[7]" but does not load it.
	discards := assign != nil && len(assign.Lhs) == 1 && isBlank(assign.Lhs[0])
	return r.together(stack, func() string {
		return r.rebuild(s, func(n ast.Node) string {
			if discards || writer(n.(ast.Expr), stack) != nil || isDeclaredBy(n, s) {
				return r.place(n)
			}
			return r.value(n)
		})
	})
}

func isDeclaredBy(n, s ast.Node) bool {
	spec, ok := s.(*ast.ValueSpec)
	return ok && n.Pos() <= spec.Names[len(spec.Names)-1].Pos()
}

// enclose puts the statements that must run first, if any, in a block with the statement itself.
func enclose(prelude, statement string) string {
	if prelude == "" {
		return statement
	}
	return "{ " + prelude + "; " + statement + " }"
}

func (r *rewriter) labeled(s *ast.LabeledStmt) string {
	switch s.Stmt.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		// Break and continue need the label on the statement itself, so the prelude goes before it.
		prelude, text := r.compound(s.Stmt, s.Label)
		if prelude == "" {
			return r.between(s.Pos(), s.Stmt.Pos()) + text
		}
		return enclose(r.lineOf(s.Stmt.Pos(), s)+prelude, s.Label.Name+": "+text)
	}
	return r.rebuild(s, r.statement)
}

// allowsPrelude reports whether a statement with this label, or with none, can move into a block.
func (r *rewriter) allowsPrelude(label *ast.Ident) bool {
	return label == nil || !r.jumpedTo[r.info.Defs[label]]
}

// compound renders an if, for or switch statement, and the statements that must precede it.
func (r *rewriter) compound(s ast.Stmt, label *ast.Ident) (prelude, text string) {
	var init, post ast.Stmt
	switch s := s.(type) {
	case *ast.RangeStmt:
		return r.rangeStmt(s, label)
	case *ast.IfStmt:
		init = s.Init
	case *ast.ForStmt:
		init, post = s.Init, s.Post
	case *ast.SwitchStmt:
		init = s.Init
	case *ast.TypeSwitchStmt:
		init = s.Init
	}
	if r.storesShared(init) && r.allowsPrelude(label) {
		prelude = r.lineOf(init.Pos(), s) + r.assignment(init) + r.lineOf(s.Pos(), s)
		r.replaced[init] = r.lineOf(init.End(), s)
	} else if r.storesShared(init) {
		r.replaced[init] = r.simpleAssignment(init)
	}
	if r.storesShared(post) {
		r.replaced[post] = r.simpleAssignment(post)
	}
	return prelude, r.rebuild(s, r.statement)
}

// simpleAssignment is assignment for a place that admits one simple statement only.
func (r *rewriter) simpleAssignment(s ast.Stmt) string {
	recovers := false
	r.inspect(s, func(e ast.Expr) bool {
		call, ok := e.(*ast.CallExpr)
		recovers = recovers || ok && r.builtin(call) == "recover"
		return true
	})
	if recovers {
		return r.operands(s) // recover would return nil inside the function literal
	}
	return " func() { " + r.assignment(s) + " }()"
}

// commClause moves the stores of "case x.v = <-c" into the body of the case.
func (r *rewriter) commClause(c *ast.CommClause) string {
	if !r.storesShared(c.Comm) {
		return r.rebuild(c, r.statement)
	}
	assign := c.Comm.(*ast.AssignStmt)
	names, values := r.receiveAll(assign.Rhs[0], len(assign.Lhs))
	head := "case " + list(names) + " := " + r.lineOf(assign.Rhs[0].Pos(), c) + r.alone(assign.Rhs[0]) + ": "
	x := r.expand(c)
	x.hoistCalls(assign.Lhs)
	x.store(assign.Lhs, values)
	return head + sequence(x.statements) + "; " + r.lineOf(c.Colon, c) + r.splice(c.Colon+1, c.End(), children(c)[1:], r.statement)
}
