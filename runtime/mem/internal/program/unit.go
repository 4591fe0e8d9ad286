package program

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/runtime/mem/internal/rewrite"
)

// A unit is the work on one package.
type unit struct {
	Program
	Package
	fset     *token.FileSet
	importer types.Importer
	skipped  []string
}

func (u *unit) instrument() (files map[string][]byte, err error) {
	defer func() {
		// go/importer panics on a package that a newer Go has compiled.
		if problem := recover(); problem != nil {
			files, err = nil, fmt.Errorf("cannot be analysed: %v", problem)
		}
	}()
	if Path(u.ID) == CommandLinePackage || Path(u.ID) == CommandLinePackage+"_test" {
		return nil, errors.New("it was named as a list of files")
	}
	chosen := u.chooseFiles()
	if len(chosen) == 0 {
		return nil, nil
	}
	u.fset = token.NewFileSet()
	u.importer = u.Importer(u.fset, u.Exports)
	originals := map[string][]byte{}
	for _, path := range u.CompiledFiles {
		text, err := u.Overlay.ReadFile(path)
		if err != nil {
			return nil, err
		}
		originals[path] = text
	}
	pkg, sources, err := u.check(originals, rewrite.NewInfo())
	if err != nil {
		// The compiler accepted it, so it is probably written in a newer Go than this program.
		return nil, fmt.Errorf("cannot be analysed: %w", err)
	}
	if err := rewrite.CheckNames(pkg.Types); err != nil {
		return nil, err
	}

	rewritten := map[string][]byte{}
	for _, path := range chosen {
		if text := rewrite.File(pkg, sources[path]); text != nil {
			rewritten[path] = text
		}
	}
	if len(rewritten) == 0 {
		return nil, nil
	}
	rewritten[u.helpersPath(rewritten)] = rewrite.Helpers(u.Name)

	// A gap in the rewriter should cost this package its points, not the user their build.
	maps.Copy(originals, rewritten)
	if _, _, err := u.check(originals, nil); err != nil {
		return nil, fmt.Errorf("would not compile with points, which is a bug in racerepro: %w", err)
	}
	return rewritten, nil
}

// chooseFiles returns the files that may get points.
func (u *unit) chooseFiles() []string {
	var chosen, cgo []string
	own := false
	for _, path := range u.Files {
		switch {
		case !slices.Contains(u.CompiledFiles, path):
			cgo = append(cgo, filepath.Base(path))
		case isEngine(Path(u.ID)) && !isTest(path):
			own = true
		default:
			chosen = append(chosen, path)
		}
	}
	if own {
		u.skip("it is part of racerepro's engine")
	} else if len(cgo) > 0 {
		slices.Sort(cgo)
		u.skip("files that use cgo: %s", strings.Join(cgo, ", "))
	}
	return chosen
}

// isEngine reports whether the package runs between scheduling points or builds the hooks.
func isEngine(importPath string) bool {
	rest, ok := strings.CutPrefix(importPath, "github.com/racerepro/racerepro/")
	return ok && (strings.HasPrefix(rest, "internal/inproc/") || slices.Contains(
		[]string{"internal/inproc", "internal/bridge", "sched", "sched/prop", "checkers", "runtime/overlay"}, rest))
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

// helpersPath names the generated file so that it is compiled wherever the rewritten ones are.
func (u *unit) helpersPath(rewritten map[string][]byte) string {
	paths := slices.Collect(maps.Keys(rewritten))
	name := "zz_racerepro_mem_test.go"
	if slices.ContainsFunc(paths, func(path string) bool { return !isTest(path) }) {
		name = "zz_racerepro_mem.go"
	} else if strings.HasSuffix(u.Name, "_test") {
		name = "zz_racerepro_mem_external_test.go"
	}
	return filepath.Join(filepath.Dir(paths[0]), name)
}

// check parses and type-checks texts as the package.
func (u *unit) check(texts map[string][]byte, info *types.Info) (rewrite.Package, map[string]rewrite.Source, error) {
	sources := map[string]rewrite.Source{}
	var files []*ast.File
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		file, err := parser.ParseFile(u.fset, path, texts[path], parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return rewrite.Package{}, nil, err
		}
		sources[path] = rewrite.Source{Syntax: file, Text: texts[path], GoVersion: u.languageVersion(file)}
		file.GoVersion = "" // go/types refuses a version newer than itself, and the compiler has checked it
		files = append(files, file)
	}
	config := types.Config{Importer: u.importer}
	pkg, err := config.Check(Path(u.ID), u.fset, files, info)
	return rewrite.Package{Fset: u.fset, Types: pkg, Info: info}, sources, err
}

// languageVersion follows the compiler: a //go:build line overrides go.mod, but never with less than 1.21.
func (u *unit) languageVersion(file *ast.File) string {
	switch {
	case file.GoVersion == "":
		return "go" + cmp.Or(u.GoVersion, "1.16")
	case version.Compare(file.GoVersion, "go1.21") < 0:
		return "go1.21"
	}
	return file.GoVersion
}
