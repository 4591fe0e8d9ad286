// Package replay runs recorded schedules again.
package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// Player replays recordings, building each package once.
type Player struct {
	// Dir is the user's folder.
	Dir string
	// Build holds what to add to a recording's own settings.
	Build   build.Options
	Args    []string
	Timeout time.Duration
	// Logs asks for all that a run logged.
	Logs   bool
	Status func(activity, text string)

	scratch string
	built   map[buildKey]*target.Target
}

type buildKey struct {
	dir, pkg, tags string
	race, mem      bool
}

// Close removes the binaries.
func (p *Player) Close() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch) // nothing depends on it
	}
}

// Replay is one run of a recorded schedule.
type Replay struct {
	Result report.Result
	Target *target.Target
	Run    *search.Run
	// Finding is what went wrong in it, or nil.
	Finding *finding.Finding
}

// expectation is a schedule, and what it once led to.
type expectation struct {
	subject  recording.Subject
	schedule model.Schedule
	epoch    int64
	exact    bool
	severity string
	// recurs recognises the finding.
	recurs func(*finding.Finding) bool
	// divergence says whether a run went another way, and at which step if that is known.
	divergence func(*search.Run) (step int, diverged bool)
}

// File replays a recording that has been read from path.
func (p *Player) File(ctx context.Context, path string, r *recording.Recording) (*Replay, error) {
	t, err := p.Target(ctx, path, r)
	if err != nil {
		return nil, err
	}
	known := r.Known(path)
	replay, err := p.run(ctx, t, expectation{
		subject: r.Subject, schedule: known.Schedule, epoch: known.Epoch, exact: r.Exact, severity: r.Finding.Severity,
		recurs: func(f *finding.Finding) bool { return f.Key() == known.Expected.Key },
		divergence: func(run *search.Run) (int, bool) {
			step := known.Expected.Divergence(run)
			return step, step > 0
		},
	})
	if err != nil {
		return nil, err
	}
	replay.Result.File = path
	for i := range replay.Result.Findings {
		replay.Result.Findings[i].File = path
	}
	return replay, nil
}

// Seed replays a token, for the one test that the selection and the patterns name.
func (p *Player) Seed(ctx context.Context, text string, selection target.Selection, patterns []string) (*Replay, error) {
	token, err := recording.ParseToken(text)
	if err != nil {
		return nil, err
	}
	toolchain, err := build.Find(ctx, p.Dir, os.Environ())
	if err != nil {
		return nil, err
	}
	packages, err := toolchain.Packages(ctx, p.Build, patterns)
	if err != nil {
		return nil, err
	}
	if packages = slices.DeleteFunc(packages, func(p build.Package) bool { return !p.HasTests && p.Problem == "" }); len(packages) != 1 {
		return nil, fmt.Errorf("a seed is for one package with tests, and %s were named", report.Count(len(packages), "such package"))
	}
	t, err := p.compile(ctx, toolchain, p.Build, packages[0])
	if err != nil {
		return nil, err
	}
	tests, _, err := t.List(ctx, selection, max(p.Timeout, search.DefaultTimeout))
	if err != nil {
		return nil, err
	}
	if len(tests) != 1 {
		return nil, fmt.Errorf("a seed is for one test, and -run %s matches %s in %s", report.Command(selection.Run), report.Count(len(tests), "test"), t.ImportPath)
	}
	subject := t.Subject((&recording.Subject{Test: tests[0], Call: token.Call}).Name(), selection)
	subject.Call = token.Call
	replay, err := p.run(ctx, t, expectation{
		subject: subject, schedule: token.Schedule, epoch: token.Epoch, exact: token.Print != 0,
		recurs: func(f *finding.Finding) bool { return recording.Digest(f.Key()) == token.Finding },
		divergence: func(run *search.Run) (int, bool) {
			return 0, token.Print != 0 && recording.ShortPrint(run.Fingerprint) != token.Print
		},
	})
	if err != nil {
		return nil, err
	}
	replay.Result.Seed = text
	for i := range replay.Result.Findings {
		replay.Result.Findings[i].Seed = text
	}
	return replay, nil
}

// Target builds the package of a recording, as seen from the user's folder or else from the recording's.
func (p *Player) Target(ctx context.Context, path string, r *recording.Recording) (*target.Target, error) {
	o := p.Build
	if o.Race, o.Mem = o.Race || r.Race, r.Mem; o.Tags == "" {
		o.Tags = r.Tags
	}
	key := buildKey{filepath.Dir(path), r.Package, o.Tags, o.Race, o.Mem}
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
		if p.scratch, err = target.NewScratch(); err != nil {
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
