// Package replay runs recorded schedules again.
package replay

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// Player replays recordings, building each package once.
type Player struct {
	// Dir is the user's folder.
	Dir string
	// Build holds what to add to a recording's own settings.
	Build build.Options
	Args  []string
	// Timeout bounds the real time of the run. A zero stands for the default.
	Timeout time.Duration
	// Logs asks for all that a run logged.
	Logs bool
	// Offline adds -offline to a recording that was made without.
	Offline bool
	Status  func(activity, text string)

	scratch string
	built   map[buildKey]*target.Target
}

type buildKey struct {
	dir, pkg, tags, flags string
	race, mem             bool
}

// Close removes the binaries.
func (p *Player) Close() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch) // nothing depends on it
	}
}

// File replays a recording that has been read from path.
func (p *Player) File(ctx context.Context, path string, r *recording.Recording) (*Replay, error) {
	r.Offline = r.Offline || p.Offline
	t, err := p.Target(ctx, path, r)
	if err != nil {
		return nil, err
	}
	return p.run(ctx, t, fromFile(path, r))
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
	if call := token.Call; len(call.Tests) > 0 { // the seed names its tests itself
		return p.run(ctx, t, fromSeed(text, token, t.Sequence(call.After, call.Tests, selection)))
	}
	tests, _, err := t.List(ctx, selection, max(p.Timeout, search.DefaultTimeout))
	if err != nil {
		return nil, err
	}
	if tests = target.Names(tests); len(tests) != 1 {
		return nil, fmt.Errorf("a seed is for one test, and -run %s matches %s in %s", report.Command(selection.Run), report.Count(len(tests), "test"), t.ImportPath)
	}
	subject := t.Subject((&recording.Subject{Test: tests[0], Call: token.Call}).Name(), selection)
	return p.run(ctx, t, fromSeed(text, token, subject))
}

func (p *Player) run(ctx context.Context, t *target.Target, e *expectation) (*Replay, error) {
	replay, err := play(ctx, pipeline.New(t, nil), e, p.Timeout, p.Logs)
	if proc.AsDeath(err) != nil {
		return explainAbsence(ctx, t, e)
	}
	return replay, err
}

// explainAbsence deals with a process that ended before it was ready for the run.
func explainAbsence(ctx context.Context, t *target.Target, e *expectation) (*Replay, error) {
	s := e.subject
	wanted := s.Test
	if len(s.Tests) > 0 {
		wanted = s.Tests[0]
	}
	tests, _, err := t.List(ctx, target.Selection{Network: s.Network}, search.DefaultTimeout)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s does not get as far as its tests: %w", s.Package, err)
	case !slices.Contains(tests, wanted):
		return nil, fmt.Errorf("%s has no test %s", s.Package, wanted)
	case len(s.After) > 0:
		return nil, fmt.Errorf("%s does not get past the tests that run before %s", s.Package, s.Test)
	}
	replay := &Replay{Target: t, Run: &runner.Run{}, Result: report.Result{
		Package: s.Package, Test: s.Test, Verdict: report.Inconclusive, Diverged: 1, Findings: []report.Finding{},
		Message: fmt.Sprintf("diverged at step 1: %s no longer gets to its call number %d of package sched; %s", s.Name(), s.N, noProof),
	}}
	e.label(&replay.Result)
	return replay, nil
}
