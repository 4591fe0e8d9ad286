package rewrite

// Assignments: the points before stores. "p.next.n += f()" becomes, in outline,
//
//	v := f(); q := p.next; read(&q.n); t := q.n; t += v; write(&q.n); q.n = t
//
// The store itself stays an assignment in the user's function, which keeps assignability, escape
// analysis and the race detector's reports as they were.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// An expansion collects the statements that replace one statement.
type expansion struct {
	*rewriter
	stmt       ast.Node
	statements []string
	names      []string // temporaries that the next flush declares
	values     []ast.Expr
}

func (r *rewriter) expand(stmt ast.Node) *expansion { return &expansion{rewriter: r, stmt: stmt} }

// emit adds a statement on the line of pos.
func (x *expansion) emit(pos token.Pos, statement string) {
	x.statements = append(x.statements, x.lineOf(pos, x.stmt)+statement)
}

func (x *expansion) String() string { return sequence(x.statements) + x.lineOf(x.stmt.End(), x.stmt) }

// save returns text for the value that e has at the next flush.
func (x *expansion) save(n ast.Node) string {
	e := n.(ast.Expr)
	if x.isStatic(e) {
		return x.original(e)
	}
	if x.isUntypedShift(e) {
		return x.rebuild(e, x.save)
	}
	name := x.temp()
	x.names, x.values = append(x.names, name), append(x.values, e)
	if x.isUntypedBool(e) {
		return untypedBool(name)
	}
	return name
}

// untypedBool makes a bool assignable to named boolean types, without relying on the name true.
func untypedBool(name string) string { return "(" + name + " == (0 == 0))" }

// flush evaluates the saved expressions as one group.
func (x *expansion) flush() {
	if len(x.values) == 0 {
		return
	}
	var operands []ast.Node
	for _, e := range x.values {
		operands = append(operands, e)
	}
	x.emit(x.stmt.Pos(), list(x.names)+" := "+x.together(operands, func() string {
		var texts []string
		for _, e := range x.values {
			texts = append(texts, x.lineOf(e.Pos(), x.stmt)+x.value(e))
		}
		return list(texts)
	}))
	x.names, x.values = nil, nil
}

// evaluate evaluates values, which yield count results, and returns text for each result.
func (x *expansion) evaluate(values []ast.Expr, count int) []string {
	defer x.flush()
	var results []string
	if len(values) == count {
		for _, e := range values {
			results = append(results, x.save(e))
		}
		return results
	}
	x.values = values
	x.names, results = x.receiveAll(values[0], count)
	return results
}

// receiveAll returns temporaries for the results of e, and the text that passes each one on.
func (r *rewriter) receiveAll(e ast.Expr, count int) (names, results []string) {
	for range count {
		names = append(names, r.temp())
	}
	results = slices.Clone(names)
	if _, isCall := ast.Unparen(e).(*ast.CallExpr); !isCall && count == 2 {
		results[1] = untypedBool(names[1])
	}
	return names, results
}

// hoistCalls evaluates the calls within targets, which precede those on the right-hand side.
func (x *expansion) hoistCalls(targets []ast.Expr) {
	for _, target := range targets {
		x.inspect(target, func(e ast.Expr) bool {
			if x.isOrdered(e) {
				text := x.save(e)
				x.flush()
				x.replaced[e] = text
			}
			return !x.isOrdered(e)
		})
	}
}

// A target is an assignable expression whose operands are saved, so that its text can be repeated.
type target struct {
	expr   ast.Expr
	text   string
	mapRef string // the map, if it is a map element
}

func (x *expansion) saveTarget(e ast.Expr) target {
	if element, ok := x.mapElement(e); ok {
		m := x.save(element.X)
		return target{e, m + "[" + x.save(element.Index) + "]", m}
	}
	return target{expr: e, text: x.saveOperands(e)}
}

func (x *expansion) saveOperands(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.StarExpr:
		return "(*" + x.save(e.X) + ")"
	case *ast.SelectorExpr:
		switch {
		case !x.isField(e):
			return types.ExprString(e)
		case is[*types.Pointer](x.typeOf(e.X)):
			return x.save(e.X) + "." + e.Sel.Name
		}
		return x.saveOperands(e.X) + "." + e.Sel.Name
	case *ast.IndexExpr:
		if _, ok := x.mapElement(e); ok {
			break
		}
		if holdsElements(x.typeOf(e.X)) {
			return x.saveOperands(e.X) + "[" + x.save(e.Index) + "]"
		}
		return x.save(e.X) + "[" + x.save(e.Index) + "]"
	}
	return x.save(e)
}

// point adds the point before an access to t, if it needs one.
func (x *expansion) point(t target, forAddress, forMap helper) {
	switch {
	case !x.isAccess(t.expr):
	case t.mapRef != "":
		x.emit(t.expr.Pos(), x.call(forMap, t.mapRef))
	default:
		x.emit(t.expr.Pos(), x.call(forAddress, "&"+t.text))
	}
}

// store assigns values, which are evaluated already, to targets from left to right.
func (x *expansion) store(targets []ast.Expr, values []string) {
	var saved []target
	for _, e := range targets {
		saved = append(saved, x.saveTarget(e))
	}
	x.flush()
	for i, t := range saved {
		x.point(t, writeAt, writeMap)
		x.emit(t.expr.Pos(), t.text+" = "+values[i])
	}
}

// update applies an operation such as "++" to e, with a point between the load and the store.
func (x *expansion) update(e ast.Expr, operation string) {
	t := x.saveTarget(e)
	x.flush()
	result := x.temp()
	x.point(t, readAt, readMap)
	x.emit(e.Pos(), result+" := "+t.text)
	x.emit(e.Pos(), result+operation)
	x.point(t, writeAt, writeMap)
	x.emit(e.Pos(), t.text+" = "+result)
}

// storesShared reports whether s is an assignment that needs a point before a store.
func (r *rewriter) storesShared(s ast.Stmt) bool {
	switch s := s.(type) {
	case *ast.IncDecStmt:
		return r.isAccess(s.X)
	case *ast.AssignStmt:
		return slices.ContainsFunc(s.Lhs, r.isAssignedAccess)
	}
	return false
}

func (r *rewriter) isAssignedAccess(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	return !isBlank(e) && (!ok || r.info.Defs[id] == nil) && r.isAccess(e)
}

// assignment returns the statements that replace s, for which storesShared holds.
func (r *rewriter) assignment(s ast.Stmt) string {
	x := r.expand(s)
	switch s := s.(type) {
	case *ast.IncDecStmt:
		x.hoistCalls([]ast.Expr{s.X})
		x.update(s.X, s.Tok.String())
	case *ast.AssignStmt:
		x.assign(s)
	}
	return x.String()
}

func (x *expansion) assign(s *ast.AssignStmt) {
	x.hoistCalls(s.Lhs)
	var values []string
	if len(s.Lhs) == 1 && x.isQuiet(s.Rhs[0]) {
		values = []string{x.lineOf(s.Rhs[0].Pos(), s) + x.alone(s.Rhs[0])}
	} else {
		values = x.evaluate(s.Rhs, len(s.Lhs))
	}
	switch s.Tok {
	case token.ASSIGN:
		for i, e := range s.Rhs {
			if len(s.Lhs) == len(s.Rhs) && x.staysInObject(s.Lhs[i], e) {
				values[i] = x.call(noEscape, values[i])
			}
		}
		x.store(s.Lhs, values)
	case token.DEFINE:
		var names []string
		for _, e := range s.Lhs {
			names = append(names, x.original(e))
			if x.isAssignedAccess(e) {
				x.emit(e.Pos(), x.call(writeAt, "&"+x.original(e)))
			}
		}
		x.emit(s.Pos(), list(names)+" := "+list(values))
	default:
		x.update(s.Lhs[0], " "+s.Tok.String()+" "+values[0])
	}
}

// staysInObject matches b.buf = b.buf[n:], p.a = p.b and s[i] = s[j]. Escape analysis ignores these,
// but would not once the value has passed through a temporary.
func (r *rewriter) staysInObject(target, value ast.Expr) bool {
	value = ast.Unparen(value)
	if slice, ok := value.(*ast.SliceExpr); ok && !holdsElements(r.typeOf(slice.X)) {
		value = ast.Unparen(slice.X)
	}
	if basic, ok := core(r.typeOf(value)).(*types.Basic); ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0 {
		return false
	}
	to, _ := r.container(ast.Unparen(target))
	from, _ := r.container(value)
	return to != nil && from != nil && !r.isStatic(value) && r.isRepeatable(to) && types.ExprString(to) == types.ExprString(from)
}

// returnStmt adds points for the shared named results, which a return statement stores or loads.
func (r *rewriter) returnStmt(s *ast.ReturnStmt) string {
	var shared []*types.Var
	for _, v := range r.namedResults(r.function) {
		_, visible := v.Parent().Innermost(s.Pos()).LookupParent(v.Name(), s.Pos())
		if visible == v && r.isSharedAt(v, s.Pos()) {
			shared = append(shared, v)
		}
	}
	if len(shared) == 0 {
		return r.operands(s)
	}
	x := r.expand(s)
	access, values := readAt, []string(nil)
	if len(s.Results) > 0 {
		access, values = writeAt, x.evaluate(s.Results, r.function.Results.NumFields())
	}
	for _, v := range shared {
		x.emit(s.Pos(), r.call(access, "&"+v.Name()))
	}
	x.emit(s.Pos(), "return "+list(values))
	return "{ " + x.String() + " }"
}
