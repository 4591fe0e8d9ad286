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
		t.Args, t.Deadline = s.Args, s.Timeout
	}
	return t, err
}

// Occupy takes a slot of an idle suite for good, for a caller that runs tests itself. Explore takes its own.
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
	work.Go(func() {
		for i, p := range s.Packages {
			if t := s.prepare(ctx, p, streams[i]); t != nil {
				work.Go(func() {
					defer s.slots.Release()
					defer t.Remove()
					s.explorePackage(ctx, t, streams[i])
				})
			}
		}
	})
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

// prepare builds p and takes a slot for it. If it returns nil, it has ended the stream.
func (s *Suite) prepare(ctx context.Context, p build.Package, out *stream) *target.Target {
	end := Event{Package: &PackageEnd{ImportPath: p.ImportPath, HasTests: p.HasTests}}
	if ctx.Err() == nil && (p.HasTests || p.Problem != "") {
		var t *target.Target
		if t, end.Err = s.Compile(ctx, p); end.Err == nil && s.slots.Acquire(ctx) == nil {
			return t
		}
	}
	if ctx.Err() == nil {
		out.send(end)
	}
	out.close()
	return nil
}

func (s *Suite) explorePackage(ctx context.Context, t *target.Target, out *stream) {
	defer out.close()
	began := time.Now()
	p, err := s.List(ctx, t)
	send := func(row *report.Result, err error) {
		if errors.Is(err, context.Canceled) {
			err = nil
		}
		out.send(Event{Test: row, Err: err})
	}
	for _, name := range p.Names() {
		if ctx.Err() != nil {
			return
		}
		send(p.Test(ctx, name))
	}
	var whole WholeResult
	if err == nil && ctx.Err() == nil {
		var problem error
		if whole, problem = p.Whole(ctx); whole.Row != nil || problem != nil {
			send(whole.Row, problem)
		}
	}
	if ctx.Err() == nil {
		end := &PackageEnd{ImportPath: t.ImportPath, HasTests: true, Elapsed: time.Since(began)}
		for _, note := range whole.Notes {
			end.Notes = append(end.Notes, t.ImportPath+": "+note)
		}
		for _, reason := range t.Uninstrumented {
			end.Notes = append(end.Notes, "-mem left out "+reason)
		}
		out.send(Event{Package: end, Err: err})
	}
}
