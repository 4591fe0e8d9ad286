package gen

import (
	"errors"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/racerepro/racerepro/internal/importlines"
)

const propPath = "github.com/racerepro/racerepro/sched/prop"

// file is a test file in the making.
type file struct {
	// home is the package that it is part of, or nil for an external test.
	home *types.Package
	// folder is the import path of the folder that it lies in, or "".
	folder string
	// imports holds package names by import path.
	imports map[string]string
	// standIns is the package of the types that the file declares, and declarations their source.
	standIns     *types.Package
	declarations string
	test         string
}

func write(constructor types.Object, folder, packageName string, home *types.Package) ([]byte, error) {
	f := &file{
		home: home, folder: folder, imports: map[string]string{"testing": "testing", propPath: "prop"}, standIns: types.NewPackage("", packageName),
		test: "Test" + title(constructor.Pkg().Name()) + title(constructor.Name()),
	}
	made, create, err := f.creation(constructor)
	if err != nil {
		return nil, err
	}
	kept, leftOut := f.methods(made)
	if len(kept) == 0 {
		return nil, errors.New(strings.Join(slices.Insert(leftOut, 0, made.String()+" has no method that can be called"), "\n\t"))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "package %s\n\nimport (\n%s)\n\n", packageName, f.importLines())
	text.WriteString("// Remove each method that is not meant to be atomic, or safe for concurrent use.\n")
	if len(leftOut) > 0 {
		text.WriteString("//\n// These were left out. prop.Values or a wrapper type can bring one back.\n//   - " + strings.Join(leftOut, "\n//   - ") + "\n")
	}
	fmt.Fprintf(&text, "func %s(t *testing.T) {\ntype methods interface {\n%s\n}\n", f.test, strings.Join(kept, "\n"))
	fmt.Fprintf(&text, "prop.Linearizable(t, func() methods {\n%s\n})\n}\n%s", create, f.declarations)
	return format.Source([]byte(text.String()))
}

func title(name string) string {
	runes := []rune(name)
	runes[0] = unicode.ToUpper(runes[0])
	return string(runes)
}

// methods returns the lines of the interface, and the reason for each method that is not in it.
func (f *file) methods(t types.Type) (kept, leftOut []string) {
	for selection := range types.NewMethodSet(t).Methods() {
		name, signature := selection.Obj().Name(), selection.Type().(*types.Signature)
		if !selection.Obj().Exported() {
			continue
		}
		if isOfEmbeddedLock(selection) {
			leftOut = append(leftOut, name+": it comes from an embedded lock or WaitGroup, whose calls must be paired")
		} else if why := f.obstacle(signature); why != "" {
			leftOut = append(leftOut, name+": "+why)
		} else {
			kept = append(kept, name+strings.TrimPrefix(f.spell(signature), "func"))
		}
	}
	return kept, leftOut
}

func isOfEmbeddedLock(selection *types.Selection) bool {
	receiver := strings.TrimPrefix(fullName(selection.Obj().Type().(*types.Signature).Recv().Type()), "*")
	return len(selection.Index()) > 1 && slices.Contains([]string{"sync.Mutex", "sync.RWMutex", "sync.Locker", "sync.Cond", "sync.WaitGroup"}, receiver)
}

// obstacle says why a method cannot be in the interface, or returns "".
func (f *file) obstacle(signature *types.Signature) string {
	short := func(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
	for _, part := range parts(signature) {
		if !f.canName(part) {
			return "this package cannot name " + short(part)
		}
	}
	for i := range signature.Params().Len() {
		optional := signature.Variadic() && i == signature.Params().Len()-1
		if t := signature.Params().At(i).Type(); !optional && !f.hasValues(t, nil) {
			return "there are no values for its argument of type " + short(t)
		}
	}
	return ""
}

func (f *file) spell(t types.Type) string { return types.TypeString(t, f.qualifier) }

// qualifier imports a package, under a name that nothing else in the file has.
func (f *file) qualifier(p *types.Package) string {
	if p == f.home || p == f.standIns {
		return ""
	}
	if name, imported := f.imports[p.Path()]; imported {
		return name
	}
	name := p.Name()
	taken := func() bool {
		declared := f.home != nil && f.home.Scope().Lookup(name) != nil
		return declared || slices.Contains([]string{"t", "v", "err", "methods"}, name) || slices.Contains(slices.Collect(maps.Values(f.imports)), name)
	}
	for n := 2; taken(); n++ {
		name = fmt.Sprint(p.Name(), n)
	}
	f.imports[p.Path()] = name
	return name
}

func (f *file) qualified(p *types.Package, name string) string {
	return strings.TrimPrefix(f.qualifier(p)+"."+name, ".")
}

func (f *file) importLines() string {
	var block importlines.Block
	for importPath, name := range f.imports {
		block.Add(name, importPath)
	}
	return block.String()
}
