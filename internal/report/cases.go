package report

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// CaseTaken returns the line of the case that a step's select took, or "" if that is not known.
func (s *Sources) CaseTaken(trace *model.Trace, step model.Step) string {
	stack := trace.Stacks[step.Stack]
	at := stack.Line()
	innermost := slices.IndexFunc(stack, func(f model.Frame) bool { return f.Origin > model.Tool })
	if step.Case == 0 || innermost < 0 || stack[innermost] != at { // the select is a library's
		return ""
	}
	at.Line = s.casesIn(at.File)[selectCase{at.Line, step.Case}]
	return s.text(at)
}

// wholeSelect returns the select on a line with the lines of its cases, or "" if there is none.
func (s *Sources) wholeSelect(at model.Frame) string {
	var lines []int
	for c, line := range s.casesIn(at.File) {
		if c.line == at.Line && line > at.Line && s.text(at) == "select {" {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Sort(lines)
	whole := "select {"
	for _, line := range lines {
		code, _, _ := strings.Cut(s.text(model.Frame{File: at.File, Line: line}), " //")
		whole += " " + code
	}
	const longest = 120
	return clip(whole+" }", longest)
}

func (s *Sources) casesIn(file string) map[selectCase]int {
	if s.cases[file] == nil {
		s.cases[file] = caseLines(strings.Join(s.Lines(file), "\n"))
	}
	return s.cases[file]
}

// selectCase is a case, numbered as in model.Step, of the select on a line.
type selectCase struct{ line, number int }

func caseLines(source string) map[selectCase]int {
	lines, positions := map[selectCase]int{}, token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		return lines
	}
	for node := range ast.Preorder(file) {
		statement, ok := node.(*ast.SelectStmt)
		if !ok {
			continue
		}
		line, sends, receives := positions.Position(statement.Select).Line, 0, 0
		for _, clause := range statement.Body.List {
			switch clause.(*ast.CommClause).Comm.(type) {
			case nil:
				// With one other case it compiles to a plain send or receive, on that case's line.
				for _, other := range statement.Body.List {
					lines[selectCase{positions.Position(other.Pos()).Line, model.DefaultCase}] = positions.Position(clause.Pos()).Line
				}
				lines[selectCase{line, model.DefaultCase}] = positions.Position(clause.Pos()).Line
			case *ast.SendStmt:
				sends++
				lines[selectCase{line, sends}] = positions.Position(clause.Pos()).Line
			default:
				receives++
				lines[selectCase{line, -receives}] = positions.Position(clause.Pos()).Line
			}
		}
	}
	return lines
}
