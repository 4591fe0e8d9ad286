package known

// Recognising a line of source wherever it has moved.
//
// A line is known by the tokens of its statement, so layout and comments do not count. Many statements
// read alike, so a little context goes with them: the condition of the if around one, and the first
// statement of a function literal in it. What is still alike in one function, or in one subtest's, is
// told apart by order.
//
// For example, `if n != 2 { t.Fatal("lost") }` is known as `if n != 2`, `t . Fatal ( "lost" )`, and 1 for
// being the first such. Adding `if m != 2 { t.Fatal("lost") }` above it changes none of that.

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"strings"
	"sync"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Statements reads source files, each once. The zero value is ready, for several goroutines at a time.
type Statements struct {
	mu sync.Mutex
	// files holds what each has shown, by path.
	files map[string]*describer
}

// describe falls back on the line's number where there is no source, since that at least hides nothing.
func (s *Statements) describe(at model.Frame) string {
	if text, ok := s.file(at.File).lines[at.Line]; ok {
		return text
	}
	return fmt.Sprint("line ", at.Line)
}

func (s *Statements) file(path string) *describer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]*describer{}
	}
	if s.files[path] == nil {
		s.files[path] = describeFile(path)
	}
	return s.files[path]
}

type describer struct {
	text []byte
	file *token.File
	// lines holds the description of each line's statement, and sole the lines of functions that have only one.
	lines map[int]string
	sole  map[int]bool
}

func describeFile(path string) *describer {
	text, err := os.ReadFile(path)
	if err != nil {
		return &describer{}
	}
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, path, text, parser.SkipObjectResolution)
	if err != nil {
		return &describer{}
	}
	d := &describer{text: text, file: files.File(syntax.Pos()), lines: map[int]string{}, sole: map[int]bool{}}
	for _, declaration := range syntax.Decls {
		d.cover(declaration, d.head(declaration, false))
		d.walk(declaration, "", map[string]int{})
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Body != nil && len(f.Body.List) == 1 {
			d.sole[d.line(f.Body.List[0].Pos())] = true
		}
	}
	return d
}

// walk describes the statements below a node. Inner ones come later, and so take their lines over.
// alike counts the descriptions so far in the function.
func (d *describer) walk(root ast.Node, condition string, alike map[string]int) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BlockStmt:
			return true
		case *ast.CallExpr:
			if body := subtestBody(n); body != nil {
				d.walk(body, "", map[string]int{})
				return false
			}
		case *ast.IfStmt:
			head := d.head(n, true)
			d.note(n, head, alike)
			d.walk(n.Body, head, alike)
			if n.Else != nil {
				d.walk(n.Else, "else "+head, alike)
			}
			for _, literal := range literalsIn(n.Init, n.Cond) {
				d.walk(literal, "", alike)
			}
			return false
		case ast.Stmt:
			d.note(n, condition+" | "+d.head(n, true), alike)
		}
		return true
	})
}

func (d *describer) note(statement ast.Stmt, text string, alike map[string]int) {
	alike[text]++
	d.cover(statement, fmt.Sprintf("%s #%d", text, alike[text]))
}

func (d *describer) cover(node ast.Node, text string) {
	for line := d.line(node.Pos()); line <= d.line(node.End()); line++ {
		d.lines[line] = text
	}
}

func (d *describer) line(pos token.Pos) int { return d.file.PositionFor(pos, false).Line }

// head returns a node's tokens up to its first block. With peek, it adds the head of the first statement
// there if that block is a function literal's, since `go func() {` says nothing by itself.
func (d *describer) head(node ast.Node, peek bool) string {
	end, inner := node.End(), ""
	switch n := node.(type) {
	case *ast.CaseClause:
		end = n.Colon
	case *ast.CommClause:
		end = n.Colon
	}
	ast.Inspect(node, func(child ast.Node) bool {
		if child == nil || child.Pos() >= end {
			return false
		}
		if literal, ok := child.(*ast.FuncLit); ok && peek && len(literal.Body.List) > 0 {
			inner = " { " + d.head(literal.Body.List[0], false)
		}
		if block, ok := child.(*ast.BlockStmt); ok {
			end = block.Pos()
		}
		return true
	})
	return tokens(d.text[d.file.Offset(node.Pos()):d.file.Offset(end)]) + inner
}

// tokens leaves out commas and semicolons, which come and go as lines are wrapped.
func tokens(code []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, 0)
	var words []string
	for {
		_, kind, text := s.Scan()
		switch {
		case kind == token.EOF:
			return strings.Join(words, " ")
		case kind == token.COMMA || kind == token.SEMICOLON:
		case kind.IsLiteral():
			words = append(words, text)
		default:
			words = append(words, kind.String())
		}
	}
}

// subtestBody returns the body of a call like t.Run("name", func(t *testing.T) {...}), or nil.
func subtestBody(call *ast.CallExpr) *ast.BlockStmt {
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	if !isMethod || method.Sel.Name != "Run" || len(call.Args) != 2 {
		return nil
	}
	literal, isLiteral := call.Args[1].(*ast.FuncLit)
	if !isLiteral || literal.Type.Results != nil {
		return nil
	}
	return literal.Body
}

// literalsIn returns the outermost function literals in some nodes, any of which may be nil.
func literalsIn(nodes ...ast.Node) (literals []*ast.FuncLit) {
	for _, node := range nodes {
		if node == nil {
			continue
		}
		ast.Inspect(node, func(child ast.Node) bool {
			literal, found := child.(*ast.FuncLit)
			if found {
				literals = append(literals, literal)
			}
			return !found
		})
	}
	return literals
}
