package suite

// One test, at the highest level of control that it allows.

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// Config returns the search that the options ask for.
func (s *Suite) Config() search.Config {
	config := target.DefaultConfig(s.DefaultSeed)
	config.Thorough = s.Thorough
	s.Apply(&config)
	return config
}

func (s *Suite) timeout() time.Duration { return s.Config().Timeout }

// List returns the selected tests, and the examples and fuzz tests. If init or TestMain fails, broken says how.
func (s *Suite) List(ctx context.Context, t *target.Target) (tests, others []string, broken *report.Result, err error) {
	limit := max(s.timeout(), search.DefaultTime)
	if tests, others, err = t.List(ctx, s.Selection, limit); proc.AsDeath(err) == nil {
		return tests, others, nil, err
	}
	names, run, err := t.ListPlainly(ctx, s.Selection, limit)
	if err == nil && !run.Passed {
		if line, _, _ := strings.Cut(run.Output, "\n"); strings.Contains(line, "flag provided but not defined") || strings.Contains(line, " for flag -") {
			return nil, nil, nil, errors.New("-args: " + line)
		}
		broken = &report.Result{Package: t.ImportPath, Test: "TestMain"}
		failPlainly(broken, t, run, limit)
	}
	for _, name := range names {
		if strings.HasPrefix(name, "Test") {
			tests = append(tests, name)
		} else {
			others = append(others, name)
		}
	}
	return tests, others, broken, err
}

// Hold runs f with a slot, which Test and Search need. Explore takes its own.
func (s *Suite) Hold(ctx context.Context, f func() error) error {
	if err := s.slots.Acquire(ctx); err != nil {
		return err
	}
	defer s.slots.Release()
	return f()
}

// Search makes one search of a subject.
func (s *Suite) Search(ctx context.Context, t *target.Target, subject recording.Subject, config search.Config) (*search.Result, error) {
	config.Input = subject.Input
	config.Progress = func(runs int) {
		s.Status(t.ImportPath, fmt.Sprintf("%s: %s", subject.Name(), report.Count(runs, "run")))
	}
	config.Progress(0)
	defer s.Status(t.ImportPath, "")
	session := search.NewSession(t.Program(subject), s.slots)
	defer session.Close()
	return session.Search(ctx, config)
}

// Test explores one test. It may return a result as well as an error. If onlyExplore is set, a test
// that calls package sched counts only for what sched.Explore and prop.Check find.
func (s *Suite) Test(ctx context.Context, t *target.Target, name string, onlyExplore bool) (*report.Result, error) {
	subject, config := t.Subject(name, s.Selection), s.Config()
	saved, notes, err := t.Saved(subject)
	if err != nil {
		return nil, err
	}
	config.First, config.Logs = target.Schedules(saved), s.Verbose
	found, err := s.Search(ctx, t, subject, config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if found.Nested {
		return s.handOver(ctx, t, subject, onlyExplore)
	}
	result, err := t.Judge(subject, found, config.Stall, s.Output)
	result.Notes = append(notes, result.Notes...)
	if found.Inconclusive.Text == "" || result.Verdict == report.Fail || ctx.Err() != nil {
		return &result, err
	}
	s.Status(t.ImportPath, name+": plain run")
	run, plainErr := t.Program(subject).Plain(ctx, s.timeout())
	switch result.Plain = plainErr == nil; {
	case plainErr != nil:
	case run.Skipped:
		result.Verdict, result.Message = report.Skip, "the test skipped itself"
	case run.TimedOut && found.Slow && s.Timeout == 0: // go test would have waited longer
		result.Message += fmt.Sprintf("; a plain run was also still going after %v: raise -timeout", s.timeout())
	case !run.Passed:
		result.Notes = append(result.Notes, "it was not explored: "+result.Message)
		failPlainly(&result, t, run, s.timeout())
	}
	return &result, errors.Join(err, plainErr)
}
