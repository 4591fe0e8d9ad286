package load

import (
	"bytes"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/racerepro/racerepro/runtime/mem/internal/program"
)

// exportImporter reads the imports of one package from their compiled files.
type exportImporter struct {
	fset    *token.FileSet
	exports map[string]program.Export
	known   map[string]*types.Package
}

func newImporter(fset *token.FileSet, exports map[string]program.Export) types.Importer {
	return exportImporter{fset, exports, map[string]*types.Package{}}
}

func (im exportImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	export := im.exports[path]
	if pkg := im.known[export.Path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	archive, err := os.ReadFile(export.File)
	if err != nil {
		return nil, err
	}
	data, err := gcexportdata.NewReader(bytes.NewReader(archive)) //nolint:staticcheck // before Go 1.28 the file is an archive
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, im.fset, im.known, export.Path)
}
