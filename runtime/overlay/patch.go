package overlay

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// hookImports are added to a file when its hooks use these names.
var hookImports = [][2]string{
	{"rrabi", "internal/racerepro/abi"}, {"rrengine", "internal/racerepro/engine"}, {"rrunsafe", "unsafe"},
}

type insertion struct {
	offset int
	text   string
}

// A sourceFile is a file of the Go distribution, with the insertions planned for it.
type sourceFile struct {
	path       string // below GOROOT/src
	text       []byte
	syntax     *ast.File // parsed on demand
	insertions []insertion
}

type patcher struct {
	target   Target
	packages map[string][]*sourceFile
}

// patch returns the changed files of the distribution, by path below GOROOT/src.
func patch(t Target) (map[string][]byte, error) {
	p := patcher{target: t, packages: map[string][]*sourceFile{}}
	for _, h := range hooksFor(t) {
		if err := p.plan(h); err != nil {
			return nil, fmt.Errorf("cannot hook %s.%s in %s: %w", h.pkg, h.decl, t.Version, err)
		}
	}
	changed := map[string][]byte{}
	for _, files := range p.packages {
		for _, f := range files {
			if len(f.insertions) > 0 {
				changed[f.path] = f.apply()
			}
		}
	}
	for _, r := range rewritesFor(t) {
		path := r.pkg + "/" + r.file
		text, ok := changed[path]
		if !ok {
			var err error
			if text, err = os.ReadFile(t.sourcePath(path)); err != nil {
				return nil, fmt.Errorf("cannot hook %s: %w", t.Version, err)
			}
		}
		pattern := regexp.MustCompile(r.pattern)
		if !pattern.Match(text) {
			return nil, fmt.Errorf("cannot hook %s in %s: nothing matches %s", path, t.Version, r.pattern)
		}
		changed[path] = pattern.ReplaceAll(text, []byte(r.with))
	}
	return changed, nil
}

func (p *patcher) files(pkg string) ([]*sourceFile, error) {
	if files, ok := p.packages[pkg]; ok {
		return files, nil
	}
	context := build.Default
	context.GOOS, context.GOARCH = p.target.OS, p.target.Arch
	dir := p.target.sourcePath(pkg)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		if built, err := context.MatchFile(dir, name); err != nil {
			return nil, err
		} else if !built {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		p.packages[pkg] = append(p.packages[pkg], &sourceFile{path: pkg + "/" + name, text: text})
	}
	return p.packages[pkg], nil
}

func (p *patcher) plan(h hook) error {
	files, err := p.files(h.pkg)
	if err != nil {
		return err
	}
	name := h.decl[strings.LastIndex(h.decl, ".")+1:]
	for _, f := range files {
		if !bytes.Contains(f.text, []byte(" "+name+"(")) && !bytes.Contains(f.text, []byte("type "+name+" ")) {
			continue
		}
		if f.syntax == nil {
			if f.syntax, err = parser.ParseFile(token.NewFileSet(), f.path, f.text, parser.SkipObjectResolution); err != nil {
				return err
			}
		}
		if body := findBody(f.syntax, h.decl); body != nil {
			return f.plan(h, body)
		}
	}
	return fmt.Errorf("no such declaration")
}

// findBody returns the statements of the named function, or the fields of the named struct.
func findBody(file *ast.File, name string) ast.Node {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Body != nil && funcName(decl) == name {
				return decl.Body
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if typ, ok := spec.(*ast.TypeSpec); ok && typ.Name.Name == name {
					if fields, ok := typ.Type.(*ast.StructType); ok {
						return fields.Fields
					}
				}
			}
		}
	}
	return nil
}

func funcName(decl *ast.FuncDecl) string {
	if decl.Recv == nil {
		return decl.Name.Name
	}
	receiver := decl.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	return fmt.Sprint(receiver, ".", decl.Name.Name)
}

func (f *sourceFile) offset(pos token.Pos) int { return int(pos - f.syntax.FileStart) }

func (f *sourceFile) plan(h hook, body ast.Node) error {
	var places []token.Pos
	if _, isStruct := body.(*ast.FieldList); isStruct || h.before == atEnd {
		places = append(places, body.End()-1)
	} else if h.before == "" {
		places = append(places, body.Pos()+1)
	} else {
		ast.Inspect(body, func(n ast.Node) bool {
			if _, ok := n.(ast.Stmt); ok && bytes.HasPrefix(f.text[f.offset(n.Pos()):], []byte(h.before)) {
				places = append(places, n.Pos())
			}
			return true
		})
	}
	if len(places) != 1 {
		return fmt.Errorf("%d statements begin with %q, want 1", len(places), h.before)
	}
	f.insertions = append(f.insertions, insertion{f.offset(places[0]), " " + h.code + "; "})
	return nil
}

func (f *sourceFile) apply() []byte {
	insertions := slices.Clone(f.insertions)
	for _, imported := range hookImports {
		if slices.ContainsFunc(f.insertions, func(in insertion) bool { return strings.Contains(in.text, imported[0]+".") }) {
			insertions = append(insertions, insertion{f.offset(f.syntax.Name.End()), fmt.Sprintf("; import %s %q", imported[0], imported[1])})
		}
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var out []byte
	done := 0
	for _, in := range insertions {
		out = append(append(out, f.text[done:in.offset]...), in.text...)
		done = in.offset
	}
	return append(out, f.text[done:]...)
}
