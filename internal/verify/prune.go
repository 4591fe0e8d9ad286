package verify

// Leaving out the tests that do not compile at the base.
//
// A test of a function that the change adds must not keep the other tests from running there. So each
// declaration that the compiler complains of is blanked, and the build is tried again: the next round
// blames what used it. Lines keep their numbers, and whatever is left is the working tree's own text.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/racerepro/racerepro/internal/files"
)

var complaint = regexp.MustCompile(`(?m)^(.*_test\.go):(\d+):`)

// prune blanks what a failed build blames in dir's test files, and reports whether it is worth another try.
func prune(dir, complaints string) (bool, error) {
	blamed := map[string][]int{}
	for _, match := range complaint.FindAllStringSubmatch(complaints, -1) {
		path := filepath.Join(dir, filepath.Base(match[1]))
		line, _ := strconv.Atoi(match[2]) // digits
		blamed[path] = append(blamed[path], line)
	}
	for path, lines := range blamed {
		source, _ := os.ReadFile(path) // there is nothing to blank in a file that is missing
		if !blank(source, lines) {
			return false, nil
		}
		if err := files.WriteAtomic(path, source); err != nil {
			return false, err
		}
	}
	return len(blamed) > 0, nil
}

// blank overwrites the declarations on these lines with spaces. It refuses what runs without being called.
func blank(source []byte, lines []int) bool {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		return false
	}
	blanked := false
	for _, node := range removable(file) {
		from, to := positions.Position(node.Pos()), positions.Position(node.End())
		if !slices.ContainsFunc(lines, func(line int) bool { return from.Line <= line && line <= to.Line }) {
			continue
		}
		if f, ok := node.(*ast.FuncDecl); ok && f.Recv == nil && (f.Name.Name == "init" || f.Name.Name == "TestMain") {
			return false
		}
		for i := from.Offset; i < to.Offset; i++ {
			if source[i] != '\n' {
				source[i] = ' '
			}
		}
		blanked = true
	}
	return blanked
}

// removable returns a file's declarations. Those of a group count singly, but for constants, whose values
// may depend on their places.
func removable(file *ast.File) (nodes []ast.Node) {
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || !group.Lparen.IsValid() || group.Tok == token.CONST {
			nodes = append(nodes, declaration)
			continue
		}
		for _, spec := range group.Specs {
			nodes = append(nodes, spec)
		}
	}
	return nodes
}
