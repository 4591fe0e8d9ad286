// Package load is mem.Instrument for the command line, on top of golang.org/x/tools. Unlike the
// standard library, that reads packages compiled by a newer Go than its own. It is not API.
package load

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/racerepro/racerepro/runtime/mem"
	"github.com/racerepro/racerepro/runtime/mem/internal/golist"
	"github.com/racerepro/racerepro/runtime/mem/internal/program"
)

// Instrument gives the same result as mem.Instrument.
func Instrument(ctx context.Context, r mem.Request) (mem.Result, error) {
	listed, err := mainPackages(ctx, r)
	if err != nil {
		return mem.Result{}, err
	}
	overlay, err := program.ReadOverlay(r.Dir, r.BuildFlags)
	if err != nil {
		return mem.Result{}, err
	}
	files, skipped, err := program.Program{Packages: listed, Overlay: overlay, Importer: newImporter}.Instrument(ctx)
	return mem.Result{Files: files, Skipped: skipped}, err
}

func mainPackages(ctx context.Context, r mem.Request) ([]program.Package, error) {
	if !isGoOnPath(r.Go) {
		// go/packages can run no other go command than the one on this process's PATH.
		return golist.MainPackages(ctx, golist.Query(r))
	}
	env := r.Env
	if env == nil {
		env = os.Environ()
	}
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports |
			packages.NeedDeps | packages.NeedExportFile | packages.NeedModule,
		Context:    ctx,
		Dir:        r.Dir,
		Env:        slices.Concat(env, []string{"GOPACKAGESDRIVER=off"}),
		BuildFlags: r.BuildFlags,
		Tests:      true,
	}, r.Patterns...)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	var listed []program.Package
	var problems []string
	for p := range packages.Postorder(roots) {
		for _, problem := range p.Errors {
			if text := message(problem); !slices.Contains(problems, text) {
				problems = append(problems, text)
			}
		}
		if p.Module != nil && p.Module.Main || strings.HasPrefix(p.ID, program.CommandLinePackage) {
			listed = append(listed, describe(p))
		}
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "\n"))
	}
	return listed, nil
}

func isGoOnPath(goCommand string) bool {
	stat := func(name string) os.FileInfo {
		path, _ := exec.LookPath(name)
		info, _ := os.Stat(path)
		return info // nil, which is the same as no file, if either failed
	}
	return os.SameFile(stat(goCommand), stat("go"))
}

func message(problem packages.Error) string {
	if problem.Pos == "" {
		return strings.TrimSpace(problem.Msg)
	}
	return problem.Error()
}

func describe(p *packages.Package) program.Package {
	described := program.Package{
		ID:            p.ID,
		Name:          p.Name,
		Files:         p.GoFiles,
		CompiledFiles: p.CompiledGoFiles,
		Exports:       map[string]program.Export{},
	}
	if p.Module != nil {
		described.GoVersion = p.Module.GoVersion
	}
	for spelled, imported := range p.Imports {
		described.Exports[spelled] = program.Export{Path: imported.PkgPath, File: imported.ExportFile}
	}
	return described
}
