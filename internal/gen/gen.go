// Package gen writes a test that checks a type with prop.Linearizable, given the type's constructor.
package gen

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Request names a constructor, or a type whose zero value is ready for use.
type Request struct {
	// Dir is where Package is looked up.
	Dir, Package, Name string
	BuildFlags         []string
}

// Test returns a test file. It belongs in the package's folder if that is in the main module, and otherwise in Dir.
func Test(ctx context.Context, r Request) ([]byte, error) {
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedModule
	config := &packages.Config{Context: ctx, Dir: r.Dir, Mode: mode, BuildFlags: r.BuildFlags}
	loaded, err := packages.Load(config, r.Package)
	if err != nil {
		return nil, err
	}
	if len(loaded) != 1 {
		return nil, fmt.Errorf("%s matches %d packages, want one", r.Package, len(loaded))
	}
	p := loaded[0]
	if err := problems(p); err != nil {
		return nil, err
	}
	object := p.Types.Scope().Lookup(r.Name)
	if object == nil {
		return nil, fmt.Errorf("package %s has no %s%s", p.PkgPath, r.Name, suggestions(p.Types))
	}
	own := p.Module != nil && p.Module.Main
	inside := !object.Exported() || p.Name == "main"
	switch {
	case inside && !own:
		return nil, fmt.Errorf("%s cannot be reached from outside package %s", r.Name, p.PkgPath)
	case inside:
		return write(object, p.PkgPath, p.Name, p.Types)
	case own:
		return write(object, p.PkgPath, p.Name+"_test", nil)
	}
	config.Mode = packages.NeedName
	beside := &packages.Package{Name: p.Name}
	if here, err := packages.Load(config, "."); err == nil && len(here) == 1 && here[0].Name != "" {
		beside = here[0]
	}
	return write(object, beside.PkgPath, beside.Name+"_test", nil)
}

// problems overlooks test files. The one that the output goes to exists by now, and is empty.
func problems(p *packages.Package) error {
	var all []error
	for _, e := range p.Errors {
		if !strings.Contains(e.Error(), "_test.go:") {
			all = append(all, errors.New(strings.TrimPrefix(e.Error(), "-: ")))
		}
	}
	return errors.Join(all...)
}

// suggestions names the functions that look like constructors.
func suggestions(p *types.Package) string {
	var names []string
	for _, name := range p.Scope().Names() {
		if _, ok := p.Scope().Lookup(name).(*types.Func); ok && token.IsExported(name) && strings.HasPrefix(name, "New") {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "; it has " + strings.Join(names, ", ")
}
