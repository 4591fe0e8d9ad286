package rewrite

// Cutting and joining source text.

import (
	"fmt"
	"go/ast"
	"go/token"
	"strings"
)

func (r *rewriter) between(from, to token.Pos) string {
	return r.text[r.file.Offset(from):r.file.Offset(to)]
}

func (r *rewriter) original(n ast.Node) string { return r.between(n.Pos(), n.End()) }

func (r *rewriter) isOneLine(n ast.Node) bool { return !strings.Contains(r.original(n), "\n") }

// splice returns the text from..to, with each of parts, which are in source order, rendered anew.
func (r *rewriter) splice(from, to token.Pos, parts []ast.Node, render func(ast.Node) string) string {
	var b strings.Builder
	for _, part := range parts {
		b.WriteString(r.between(from, part.Pos()))
		b.WriteString(render(part))
		from = part.End()
	}
	b.WriteString(r.between(from, to))
	return b.String()
}

// rebuild returns the text of n with each child rendered anew.
func (r *rewriter) rebuild(n ast.Node, render func(ast.Node) string) string {
	return r.splice(n.Pos(), n.End(), children(n), render)
}

func children(parent ast.Node) []ast.Node {
	var nodes []ast.Node
	ast.Inspect(parent, func(n ast.Node) bool {
		switch n.(type) {
		case nil, *ast.CommentGroup:
			return false
		}
		if n != parent {
			nodes = append(nodes, n)
		}
		return n == parent
	})
	return nodes
}

// lineOf returns a directive that puts the text after it on the line of pos. Text that is moved
// within stmt needs one, unless stmt is all on one line.
func (r *rewriter) lineOf(pos token.Pos, stmt ast.Node) string {
	if r.isOneLine(stmt) {
		return ""
	}
	// Only the form with a column keeps the file name.
	return fmt.Sprintf(" /*line :%d:1*/ ", r.file.Position(pos).Line)
}

func list(items []string) string { return strings.Join(items, ", ") }

func sequence(statements []string) string { return strings.Join(statements, "; ") }
