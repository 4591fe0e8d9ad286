// Package rewrite adds a scheduling point before each plain access to memory that can be shared.
// It is not API.
//
// It splices source text and never prints a syntax tree, so comments, directives and line numbers
// survive. A load becomes a call of generic helpers around the original operand. A store becomes a
// few statements: evaluate the operands, report, store.
package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// Package is a type-checked package.
type Package struct {
	Fset  *token.FileSet
	Types *types.Package
	Info  *types.Info // from NewInfo
}

// Source is one file of a Package.
type Source struct {
	Syntax    *ast.File // parsed with comments; File modifies it
	Text      []byte
	GoVersion string // the file's language version, such as "go1.21"
}

// NewInfo returns the tables that the type checker must fill for File.
func NewInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
}

// File returns the instrumented text of src, or nil if it needs no point. The text calls the
// functions of Helpers, and depends on no other file's function bodies.
func File(pkg Package, src Source) []byte {
	syntax := newSyntax(pkg, src.Syntax)
	r := &rewriter{
		sharing:  analyze(syntax, src),
		file:     pkg.Fset.File(src.Syntax.FileStart),
		text:     string(src.Text),
		replaced: map[ast.Node]string{},
	}
	body := r.splice(src.Syntax.Package, src.Syntax.FileEnd, children(src.Syntax), r.declaration)
	if !r.changed {
		return nil
	}
	return []byte(header(r.between(src.Syntax.FileStart, src.Syntax.Package), src.GoVersion) + body)
}

type rewriter struct {
	*sharing
	file *token.File
	text string

	replaced map[ast.Node]string // nodes whose text an enclosing statement has decided
	function *ast.FuncType
	group    *group
	temps    int
	changed  bool
}

func (r *rewriter) declaration(n ast.Node) string {
	fn, ok := n.(*ast.FuncDecl)
	if !ok {
		// Package initialisers have no goroutine to race with, and should stay static data.
		return r.withoutPoints(n)
	}
	if fn.Body == nil || forbidsPoints(fn) {
		return r.original(n)
	}
	return r.between(fn.Pos(), fn.Body.Pos()) + r.functionBody(fn.Type, fn.Body, r.isSmallConstructor(fn))
}

func forbidsPoints(fn *ast.FuncDecl) bool {
	if fn.Doc == nil {
		return false
	}
	for _, c := range fn.Doc.List {
		switch strings.TrimSpace(c.Text) {
		case "//go:nosplit", "//go:norace":
			return true
		}
	}
	return false
}

func (r *rewriter) functionBody(fn *ast.FuncType, body *ast.BlockStmt, muted bool) string {
	outer := r.function
	defer func() { r.function = outer }()
	r.function = fn
	if muted {
		return r.withoutPoints(body)
	}
	return r.statement(body)
}

// withoutPoints instruments only the function literals within n.
func (r *rewriter) withoutPoints(n ast.Node) string {
	if lit, ok := n.(*ast.FuncLit); ok {
		return r.between(lit.Pos(), lit.Body.Pos()) + r.functionBody(lit.Type, lit.Body, false)
	}
	var literals []ast.Node
	ast.Inspect(n, func(n ast.Node) bool {
		_, ok := n.(*ast.FuncLit)
		if ok {
			literals = append(literals, n)
		}
		return !ok
	})
	return r.splice(n.Pos(), n.End(), literals, r.withoutPoints)
}

// call returns a call of a helper. The leading space parts it from a keyword, as in "return*p".
func (r *rewriter) call(h helper, args ...string) string {
	r.changed = true
	return " " + string(h) + "(" + strings.Join(args, ", ") + ")"
}

func (r *rewriter) temp() string {
	r.temps++
	return fmt.Sprint(prefix, r.temps)
}
