package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/recording"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
	"github.com/racerepro/racerepro/internal/timeshare"
)

// Package is the selected tests of one built package. The zero value has none.
type Package struct {
	Options  *Options
	Pipeline *pipeline.Pipeline
	// Tests, examples among them, are explored, and Others, which are fuzz tests, run plainly.
	Tests, Others []string
	// Broken is the failure of init or TestMain. There are then no tests.
	Broken *report.Result

	// ids are the tests in the order in which go test runs them, and judged what is known of each so far.
	ids    []string
	judged map[string]standing
	// began is when the work on the package did.
	began time.Time
	// runWhole is Target.RunWhole without the tests that -offline has stopped, or a fake in tests.
	runWhole func(ctx context.Context, s target.Selection, virtual bool, limit time.Duration) (proc.PlainRun, error)
}

// List finds the selected tests. It returns a package even with an error.
func (s *Suite) List(ctx context.Context, t *target.Target) (*Package, error) {
	p := &Package{Options: &s.Options, Pipeline: pipeline.New(t, s.slots), began: time.Now()}
	p.runWhole = func(ctx context.Context, s target.Selection, virtual bool, limit time.Duration) (proc.PlainRun, error) {
		return t.RunWhole(ctx, s.Without(p.where(slices.Concat(p.ids, p.Others), standing.stoppedOffline)), virtual, limit)
	}
	p.Pipeline.Status = func(text string) { s.Status(t.ImportPath, text) }
	limit := max(s.Config().Timeout, search.DefaultTime)
	var err error
	p.ids, p.Others, err = t.List(ctx, s.Selection, limit)
	p.Tests = target.Names(p.ids)
	if proc.AsDeath(err) == nil {
		return p, err
	}
	names, run, err := t.ListPlainly(ctx, s.Selection, limit)
	if err == nil && !run.Passed {
		line, _, _ := strings.Cut(run.Output, "\n")
		if strings.Contains(line, "flag provided but not defined") || strings.Contains(line, " for flag -") {
			return p, errors.New("-args: " + line)
		}
		p.Broken = &report.Result{Package: t.ImportPath, Test: target.Whole}
		p.Pipeline.FailPlainly(p.Broken, run, limit)
	}
	for _, name := range names {
		if strings.HasPrefix(name, "Fuzz") {
			p.Others = append(p.Others, name)
		} else {
			p.Tests = append(p.Tests, name)
		}
	}
	p.ids = p.Tests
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
	return p.test(ctx, name, nil)
}

// test is Test within a share of the budget, if that is not nil.
func (p *Package) test(ctx context.Context, name string, share *timeshare.Member) (*report.Result, error) {
	switch {
	case !slices.Contains(p.Names(), name):
		return nil, nil
	case p.Broken != nil:
		return p.Broken, nil
	}
	row, err := p.judge(ctx, name, share)
	external := name + wire.External
	if err != nil || ctx.Err() != nil || !slices.Contains(p.ids, external) {
		return row, err
	}
	other, err := p.judge(ctx, external, share)
	if other == nil {
		return row, err
	}
	return joinNamesakes(row, other), err
}

// judge deals with one test or example, and remembers how that went.
func (p *Package) judge(ctx context.Context, id string, share *timeshare.Member) (*report.Result, error) {
	// The time of a test that hangs must not make the check on it slow too.
	patience, began := p.patience(), time.Now()
	s, err := p.explore(ctx, id, patience, share)
	if err == nil && s.failsPlainly() && !s.leads {
		limited, cancel := share.Urgently(ctx)
		defer cancel()
		if p.passesOnlyAfterOthers(limited, id, patience) {
			s.leans = plainly
			s.row = p.leaningRow(id, s.leans)
		}
	}
	if s.row != nil {
		s.took = time.Since(began)
		p.remember(id, s)
	}
	return s.row, err
}

func (p *Package) explore(ctx context.Context, id string, patience time.Duration, share *timeshare.Member) (s standing, err error) {
	subject := p.subject(id)
	request := p.request(subject, share)
	if slices.Contains(p.Others, id) {
		s.row, err = p.Pipeline.Plainly(ctx, subject, request.Config)
		return s, err
	}
	request.Lead = p.excusingReliance(id, patience, &s)
	result, err := p.searchTest(ctx, request)
	why := "it fails alone"
	switch {
	case err != nil || result.Row.Verdict != report.Skip:
	case result.Outcome.SkipsOnce:
		s.after, why = []string{id}, "it skips the first time that a process runs it"
	default:
		s.after, why = p.unskippedBy(ctx, id, patience), "it skips alone"
	}
	if err == nil && len(s.after) > 0 {
		if result, err = p.searchTest(ctx, p.request(p.sequence(s.after, id), share)); result != nil {
			result.Row.Notes = append(result.Row.Notes, why+", so it was explored after "+listed(s.after))
		}
	}
	switch {
	case result == nil:
		return s, fmt.Errorf("%s: %w", subject.Test, err)
	case result.Outcome.Nested:
		s.leads = true
		if namesake := p.judged[subject.Test]; id != subject.Test && namesake.leads {
			p.remember(id, namesake)
			return s, nil // tests are handed over by name, so this one has run too
		}
		s.row, err = p.handOver(ctx, p.Pipeline.Target.Subject(subject.Test, p.Options.Selection), &s, share)
	case s.leans != nowhere:
		s.row = p.leaningRow(id, s.leans)
	default:
		s.row = &result.Row
	}
	return s, err
}

// subject describes a test that runs alone.
func (p *Package) subject(id string) recording.Subject {
	if name := target.Name(id); slices.Contains(p.ids, name+wire.External) {
		return p.sequence(nil, id)
	}
	return p.Pipeline.Target.Subject(id, p.Options.Selection)
}

func (p *Package) sequence(after []string, ids ...string) recording.Subject {
	return p.Pipeline.Target.Sequence(after, ids, p.Options.Selection)
}

// request asks for the usual search of a test.
func (p *Package) request(subject recording.Subject, share *timeshare.Member) pipeline.Request {
	config := p.Options.Config()
	config.Logs, config.Share, config.Survey = p.Options.Verbose, share, subject.Test
	return pipeline.Request{Subject: subject, Config: config, Output: p.Options.Output, Saved: true, OrPlainly: true, Sometimes: true}
}
