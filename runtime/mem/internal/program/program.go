// Package program type-checks and rewrites the packages that a loader has listed. It is not API.
package program

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// A Package is one compiled variant of a package of a main module.
type Package struct {
	ID            string // the import path, followed by " [p.test]" in a test variant
	Name          string
	GoVersion     string            // from go.mod, such as "1.21"; may be empty
	Files         []string          // absolute paths of the Go files, those for cgo included
	CompiledFiles []string          // what the compiler reads, after cgo
	Exports       map[string]Export // by import path as the source spells it
}

// An Export locates the compiled form of an imported package.
type Export struct{ Path, File string }

// CommandLinePackage is the path of a package that was given as a list of files.
const CommandLinePackage = "command-line-arguments"

// Path returns the import path within a package ID.
func Path(id string) string {
	path, _, _ := strings.Cut(id, " ")
	return path
}

// A Program is the input of Instrument.
type Program struct {
	Packages []Package
	Overlay  Overlay
	// Importer returns a reader of the given compiled packages.
	Importer func(*token.FileSet, map[string]Export) types.Importer
}

// Instrument returns the files to overlay, by absolute path, and what it left alone and why.
func (p Program) Instrument(ctx context.Context) (files map[string][]byte, skipped []string, err error) {
	files = map[string][]byte{}
	for _, pkg := range fullestVariants(p.Packages) {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		u := &unit{Program: p, Package: pkg}
		rewritten, err := u.instrument()
		if err != nil {
			u.skip("%v", err)
		}
		maps.Copy(files, rewritten)
		skipped = append(skipped, u.skipped...)
	}
	return files, skipped, nil
}

// fullestVariants keeps one variant of each package: the one with its test files, if it is listed.
// An overlay replaces a file in all variants alike.
func fullestVariants(all []Package) []Package {
	all = slices.DeleteFunc(slices.Clone(all), func(p Package) bool {
		return p.Name == "main" && strings.HasSuffix(p.ID, ".test")
	})
	slices.SortFunc(all, func(a, b Package) int {
		return cmp.Or(cmp.Compare(Path(a.ID), Path(b.ID)), len(b.Files)-len(a.Files), cmp.Compare(a.ID, b.ID))
	})
	return slices.CompactFunc(all, func(a, b Package) bool { return Path(a.ID) == Path(b.ID) })
}

func (u *unit) skip(format string, args ...any) {
	u.skipped = append(u.skipped, Path(u.ID)+": "+fmt.Sprintf(format, args...))
}
