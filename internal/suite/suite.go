// Package suite explores the tests of many packages.
package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/build"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/target"
)

// Options says what to explore, and how.
type Options struct {
	// Dir is where the go command runs.
	Dir string
	// Env holds additions to the environment.
	Env      []string
	Patterns []string
	Build    build.Options
	target.Selection
	Args []string
	pipeline.Overrides
	// DefaultSeed applies unless Overrides has a seed.
	DefaultSeed uint64
	Output      pipeline.Output
	Parallel    int
	// Budget, if set, is the real time for all the packages, builds aside.
	Budget time.Duration
	// Known, if set, is the file of accepted findings for all packages. Accept takes every finding for one.
	Known  string
	Accept bool
	// KnownAs, if set, is another suite whose accepted findings hold here.
	KnownAs *Suite
	// Thorough raises the default number of runs.
	Thorough bool
	// IgnoreFind makes a test that calls package sched count only for what sched.Explore and prop.Check find.
	IgnoreFind bool
	// Status is told what one of the activities in progress is doing, or "" when that has ended.
	Status func(activity, text string)
}

// Config returns the search that the options ask for.
func (o *Options) Config() pipeline.Config {
	config := pipeline.DefaultConfig(o.DefaultSeed)
	config.Thorough = o.Thorough
	o.Apply(&config)
	return config
}

// Event is one test's result, or the end of a package.
type Event struct {
	Test    *report.Result
	Package *PackageEnd
	// Err is a problem that keeps a test or a package from being judged in full.
	Err error
}

// PackageEnd sums up a package.
type PackageEnd struct {
	ImportPath string
	HasTests   bool
	Elapsed    time.Duration
	Notes      []string
}

// Suite is a set of packages, and the means to run their tests.
type Suite struct {
	Options
	Toolchain *build.Toolchain
	Packages  []build.Package
	scratch   string
	slots     runner.Slots
	// known holds the files of accepted findings, by path.
	known map[string]known.File
}

// Open finds the toolchain and the packages. Close must follow.
func Open(ctx context.Context, o Options) (*Suite, error) {
	s := &Suite{Options: o, slots: make(runner.Slots, o.Parallel)}
	var err error
	if s.Toolchain, err = build.Find(ctx, o.Dir, append(os.Environ(), o.Env...)); err != nil {
		return nil, err
	}
	if len(o.Patterns) > 0 {
		if s.Packages, err = s.Toolchain.Packages(ctx, o.Build, o.Patterns); err != nil {
			return nil, err
		}
	}
	if err := s.loadKnown(); err != nil {
		return nil, err
	}
	s.scratch, err = build.NewScratch()
	return s, err
}

// Close removes the binaries and whatever the tests left in their temporary folders.
func (s *Suite) Close() { _ = os.RemoveAll(s.scratch) } // nothing depends on it

// Compile builds one package's tests.
func (s *Suite) Compile(ctx context.Context, p build.Package) (*target.Target, error) {
	s.Status("build", "building "+p.ImportPath)
	defer s.Status("build", "")
	t, err := target.Build(ctx, s.Toolchain, s.Build, p, s.scratch)
	if err == nil {
		t.Args, t.Deadline, t.Known = s.Args, s.Timeout, s.KnownOf(p.ImportPath)
	}
	return t, err
}

// Occupy waits for a slot. A caller that runs tests itself needs one, and Explore takes its own.
func (s *Suite) Occupy() { s.slots <- struct{}{} }

// ErrNoTests says that the flags select nothing.
var ErrNoTests = errors.New("no test matches")

// Explore explores every package, several at a time, and calls emit with their events in order.
func (s *Suite) Explore(ctx context.Context, emit func(Event)) error {
	streams := make([]*stream, len(s.Packages))
	for i := range streams {
		streams[i] = newStream()
	}
	var work sync.WaitGroup
	defer work.Wait()
	if s.Budget > 0 {
		work.Go(func() { s.exploreWithinBudget(ctx, streams) })
	} else {
		work.Go(func() { s.exploreInTurn(ctx, streams) })
	}
	matched := false
	for _, stream := range streams {
		for event := range stream.all {
			matched = matched || event.Test != nil || event.Err != nil
			emit(event)
		}
	}
	if !matched && ctx.Err() == nil && s.Run != "" {
		return fmt.Errorf("%w -run %s", ErrNoTests, report.Command(s.Run))
	}
	return nil
}

// exploreInTurn starts on each package as soon as it is built.
func (s *Suite) exploreInTurn(ctx context.Context, streams []*stream) {
	var work sync.WaitGroup
	defer work.Wait()
	for i, p := range s.Packages {
		v := s.prepare(ctx, p, streams[i])
		if v == nil {
			continue
		}
		s.Occupy()
		work.Go(func() {
			defer s.slots.Release()
			v.list(ctx, s)
			for i := range v.Names() {
				v.judge(ctx, i, nil)
			}
			v.end(ctx)
		})
	}
}

// prepare builds p. If it returns nil, it has ended the stream.
func (s *Suite) prepare(ctx context.Context, p build.Package, out *stream) *visit {
	end := Event{Package: &PackageEnd{ImportPath: p.ImportPath, HasTests: p.HasTests}}
	if ctx.Err() == nil && (p.HasTests || p.Problem != "") {
		var t *target.Target
		if t, end.Err = s.Compile(ctx, p); end.Err == nil {
			return &visit{target: t, out: out}
		}
	}
	if ctx.Err() == nil {
		out.send(end)
	}
	out.close()
	return nil
}
