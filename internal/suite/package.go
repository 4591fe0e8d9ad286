package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// Package is the selected tests of one built package. The zero value has none.
type Package struct {
	Options  *Options
	Pipeline *pipeline.Pipeline
	// Tests are explored, and Others, which are examples and fuzz tests, run plainly.
	Tests, Others []string
	// Broken is the failure of init or TestMain. There are then no tests.
	Broken *report.Result
}

// List finds the selected tests. It returns a package even with an error.
func (s *Suite) List(ctx context.Context, t *target.Target) (*Package, error) {
	p := &Package{Options: &s.Options, Pipeline: pipeline.New(t, s.slots)}
	p.Pipeline.Status = func(text string) { s.Status(t.ImportPath, text) }
	limit := max(s.Config().Timeout, search.DefaultTime)
	var err error
	p.Tests, p.Others, err = t.List(ctx, s.Selection, limit)
	if proc.AsDeath(err) == nil {
		return p, err
	}
	names, run, err := t.ListPlainly(ctx, s.Selection, limit)
	if err == nil && !run.Passed {
		line, _, _ := strings.Cut(run.Output, "\n")
		if strings.Contains(line, "flag provided but not defined") || strings.Contains(line, " for flag -") {
			return p, errors.New("-args: " + line)
		}
		p.Broken = &report.Result{Package: t.ImportPath, Test: "TestMain"}
		p.Pipeline.FailPlainly(p.Broken, run, limit)
	}
	for _, name := range names {
		if strings.HasPrefix(name, "Test") {
			p.Tests = append(p.Tests, name)
		} else {
			p.Others = append(p.Others, name)
		}
	}
	return p, err
}

// Names returns what Test can be asked for, in the order in which it runs.
func (p *Package) Names() []string {
	if p.Broken != nil {
		return []string{p.Broken.Test}
	}
	return slices.Concat(p.Tests, p.Others)
}

// Test judges one test at the highest level of control that it allows. The caller holds a slot. It
// may return a result as well as an error, and returns neither if there is no such test.
func (p *Package) Test(ctx context.Context, name string) (*report.Result, error) {
	switch {
	case !slices.Contains(p.Names(), name):
		return nil, nil
	case p.Broken != nil:
		return p.Broken, nil
	}
	subject, config := p.Pipeline.Target.Subject(name, p.Options.Selection), p.Options.Config()
	if slices.Contains(p.Others, name) {
		return p.Pipeline.Plainly(ctx, subject, config.Timeout)
	}
	config.Logs = p.Options.Verbose
	result, err := p.Pipeline.Run(ctx, pipeline.Request{Subject: subject, Config: config, Output: p.Options.Output, Saved: true, OrPlainly: true})
	switch {
	case result == nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case result.Outcome.Nested:
		return p.handOver(ctx, subject)
	}
	return &result.Row, err
}
