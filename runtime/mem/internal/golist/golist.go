// Package golist lists packages by running the go command. It is not API.
package golist

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/runtime/mem/internal/program"
)

// A Query says which packages to list, and how they are built. It mirrors mem.Request.
type Query struct {
	Go, Dir                   string
	Env, BuildFlags, Patterns []string
}

type listed struct {
	ImportPath, Name, Dir, Export      string
	GoFiles, CgoFiles, CompiledGoFiles []string
	Imports                            []string
	ImportMap                          map[string]string
	Module                             struct {
		Main      bool
		GoVersion string
	}
}

const fields = "ImportPath,Name,Dir,Export,GoFiles,CgoFiles,CompiledGoFiles,Imports,ImportMap,Module"

// MainPackages compiles what the tests of q.Patterns need, and returns the packages of the main modules.
func MainPackages(ctx context.Context, q Query) ([]program.Package, error) {
	all, err := list(ctx, q)
	if err != nil {
		return nil, err
	}
	exportFiles := map[string]string{}
	for _, p := range all {
		exportFiles[p.ImportPath] = p.Export
	}
	var packages []program.Package
	for _, p := range all {
		if p.Module.Main || strings.HasPrefix(p.ImportPath, program.CommandLinePackage) {
			packages = append(packages, p.describe(exportFiles))
		}
	}
	return packages, nil
}

func list(ctx context.Context, q Query) ([]listed, error) {
	args := slices.Concat([]string{"list", "-export", "-compiled", "-deps", "-test", "-json=" + fields}, q.BuildFlags, []string{"--"}, q.Patterns)
	cmd := exec.CommandContext(ctx, q.Go, args...)
	cmd.Dir, cmd.Env = q.Dir, q.Env
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && stderr.Len() > 0:
		return nil, errors.New(strings.TrimSpace(stderr.String()))
	case err != nil:
		return nil, fmt.Errorf("go list: %w", err)
	}
	var all []listed
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		all = append(all, p)
	}
	return all, nil
}

func (p listed) describe(exportFiles map[string]string) program.Package {
	exports := map[string]program.Export{}
	for _, id := range p.Imports {
		exports[program.Path(id)] = program.Export{Path: program.Path(id), File: exportFiles[id]}
	}
	for spelled, id := range p.ImportMap {
		exports[spelled] = program.Export{Path: program.Path(id), File: exportFiles[id]}
	}
	return program.Package{
		ID:            p.ImportPath,
		Name:          p.Name,
		GoVersion:     p.Module.GoVersion,
		Files:         p.resolve(slices.Concat(p.GoFiles, p.CgoFiles)),
		CompiledFiles: p.resolve(p.CompiledGoFiles),
		Exports:       exports,
	}
}

func (p listed) resolve(names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, program.Resolve(p.Dir, name))
	}
	return paths
}
