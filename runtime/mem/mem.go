// Package mem implements -mem: it adds a scheduling point before each plain access to memory that
// can be shared, in the packages of the main modules. It is not API.
//
// It imports only the standard library, because every user of package sched compiles it.
package mem

import (
	"context"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"

	"github.com/racerepro/racerepro/runtime/mem/internal/golist"
	"github.com/racerepro/racerepro/runtime/mem/internal/program"
)

// A Request describes the build of some tests.
type Request struct {
	Go         string   // path of the go command
	Dir        string   // where it runs
	Env        []string // its full environment, whose GOFLAGS has no -overlay
	BuildFlags []string
	Patterns   []string
}

// A Result is what to add to that build's overlay.
type Result struct {
	Files   map[string][]byte // contents by absolute path
	Skipped []string          // what was left alone, as "import/path: reason"
}

// Instrument rewrites the main modules' packages that the tests of r.Patterns need, and those tests.
// The result links only against the hooked runtime. If the code does not compile, the error has the
// compiler's messages.
func Instrument(ctx context.Context, r Request) (Result, error) {
	packages, err := golist.MainPackages(ctx, golist.Query(r))
	if err != nil {
		return Result{}, err
	}
	overlay, err := program.ReadOverlay(r.Dir, r.BuildFlags)
	if err != nil {
		return Result{}, err
	}
	files, skipped, err := program.Program{Packages: packages, Overlay: overlay, Importer: newImporter}.Instrument(ctx)
	return Result{Files: files, Skipped: skipped}, err
}

func newImporter(fset *token.FileSet, exports map[string]program.Export) types.Importer {
	return importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path].File)
	})
}
