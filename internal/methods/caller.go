package methods

// What a test to paste needs from the test that called package prop.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// Caller is where package prop was called.
type Caller struct {
	// Test is the running test's name, and Package the import path of the calling code.
	Test, Package string
	file          string
	line          int
}

// Locate returns the caller of the function that is skip frames above its own caller.
func Locate(test string, skip int) Caller {
	var pcs [1]uintptr
	runtime.Callers(skip+3, pcs[:])
	frame, _ := runtime.CallersFrames(pcs[:]).Next()
	function, _, _ := strings.Cut(frame.Function, "[")
	folder, last := path.Split(function)
	pkg, _, _ := strings.Cut(last, ".")
	return Caller{Test: test, Package: folder + unescapePath(pkg), file: frame.File, line: frame.Line}
}

// origin is the calling test's source.
type origin struct {
	pkg string
	// create is the function that makes the value.
	create string
	// imports holds the file's package names by import path.
	imports map[string]string
	// locals are the declarations before the call.
	locals []local
}

type local struct {
	names []string
	text  string
}

// origin falls back on placeholders if the source is not at hand.
func (c Caller) origin() origin {
	o := origin{pkg: usualName(c.Package), create: "create", imports: map[string]string{}}
	source, err := os.ReadFile(c.file)
	if err != nil { // under -trimpath; a test runs in its package's folder
		source, _ = os.ReadFile(path.Base(c.file))
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, c.file, source, parser.SkipObjectResolution)
	if err != nil || source == nil {
		return o
	}
	o.pkg = file.Name.Name
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // it has been parsed
		o.imports[importPath] = usualName(importPath)
		if spec.Name != nil {
			o.imports[importPath] = spec.Name.Name
		}
	}
	text := func(n ast.Node) string {
		return string(source[files.Position(n.Pos()).Offset:files.Position(n.End()).Offset])
	}
	ast.PreorderStack(file, nil, func(n ast.Node, around []ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) < 2 || files.Position(call.Lparen).Line != c.line || !isCheck(text(call.Fun)) {
			return true
		}
		o.create = text(call.Args[1])
		for _, outer := range around {
			block, _ := outer.(*ast.BlockStmt)
			if block == nil {
				continue
			}
			for _, statement := range block.List {
				if names := declaredBy(statement); len(names) > 0 && statement.End() < call.Pos() {
					o.locals = append(o.locals, local{names, text(statement)})
				}
			}
		}
		return false
	})
	return o
}

func isCheck(function string) bool {
	return strings.Contains(function, "Linearizable") || strings.Contains(function, "Safe")
}

func declaredBy(statement ast.Stmt) (names []string) {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		for _, left := range s.Lhs {
			if name, ok := left.(*ast.Ident); ok && s.Tok == token.DEFINE && name.Name != "_" {
				names = append(names, name.Name)
			}
		}
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// withLocals puts before code the declarations that it needs.
func (o origin) withLocals(code string) string {
	for _, l := range slices.Backward(o.locals) {
		used, _ := identifiers(code)
		if slices.ContainsFunc(l.names, func(name string) bool { return used[name] }) {
			code = l.text + "\n" + code
		}
	}
	return code
}
