package replay

// Finding and building the package that a recording names.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/target"
)

// Target builds the package of a recording, as seen from the user's folder or else from the recording's.
func (p *Player) Target(ctx context.Context, path string, r *recording.Recording) (*target.Target, error) {
	o := p.Build
	if o.Race, o.Mem = o.Race || r.Race, r.Mem; o.Tags == "" {
		o.Tags = r.Tags
	}
	o.Recorded = r.Flags
	key := buildKey{filepath.Dir(path), r.Package, o.Tags, fmt.Sprintf("%q", r.Flags), o.Race, o.Mem}
	if t := p.built[key]; t != nil {
		return t, nil
	}
	toolchain, pkg, err := locate(ctx, o, r.Package, p.Dir, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	t, err := p.compile(ctx, toolchain, o, pkg)
	if err == nil {
		p.built[key] = t
	}
	return t, err
}

// locate prefers a folder in whose own module the package lies.
func locate(ctx context.Context, o build.Options, importPath string, dirs ...string) (*build.Toolchain, build.Package, error) {
	pattern := importPath
	if importPath == "command-line-arguments" {
		pattern = "."
	}
	var best *build.Toolchain
	var pkg build.Package
	var problems []error
	for _, dir := range dirs {
		toolchain, err := build.Find(ctx, dir, os.Environ())
		if err != nil {
			problems = append(problems, err)
			continue
		}
		found, err := toolchain.Packages(ctx, o, []string{pattern})
		switch {
		case err != nil || found[0].Dir == "":
			problems = append(problems, fmt.Errorf("cannot find package %s from here: run racerepro inside the module that the recording was made in", importPath))
		case found[0].InMainModule:
			return toolchain, found[0], nil
		case best == nil:
			best, pkg = toolchain, found[0]
		}
	}
	if best == nil {
		return nil, pkg, problems[0]
	}
	return best, pkg, nil
}

func (p *Player) compile(ctx context.Context, toolchain *build.Toolchain, o build.Options, pkg build.Package) (t *target.Target, err error) {
	if !pkg.HasTests && pkg.Problem == "" {
		return nil, errors.New("package " + pkg.ImportPath + " has no tests")
	}
	if p.scratch == "" {
		if p.scratch, err = build.NewScratch(); err != nil {
			return nil, err
		}
		p.built = map[buildKey]*target.Target{}
	}
	p.Status("build", "building "+pkg.ImportPath)
	defer p.Status("build", "")
	if t, err = target.Build(ctx, toolchain, o, pkg, p.scratch); err == nil {
		t.Args = p.Args
	}
	return t, err
}
