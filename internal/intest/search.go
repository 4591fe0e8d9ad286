package intest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/timeshare"
)

var slots = sync.OnceValue(func() runner.Slots {
	if h, err := commandLine(); err == nil && h != nil {
		return make(runner.Slots, h.Parallel)
	}
	return make(runner.Slots, runtime.GOMAXPROCS(0))
})

// search always returns a result. If there was no search, that has no verdict.
func (c *call) search(lead pipeline.Lead) (row *report.Result, observed []string, err error) {
	result, err := c.run(lead)
	if result == nil {
		return &report.Result{}, nil, err
	}
	if c.budgeted() && !result.Outcome.Sequential && !result.Outcome.Exhaustive {
		doubtUnreached(&result.Row)
	}
	return &result.Row, result.Outcome.Observed, err
}

// doubtUnreached keeps a test from failing only because the budget left it too few runs to reach a goal.
func doubtUnreached(r *report.Result) {
	if r.Verdict != report.Fail || r.Kind != finding.Unreached || r.TotalRuns > report.Handful {
		return
	}
	others := slices.DeleteFunc(r.Findings, func(f report.Finding) bool { return f.Kind == finding.Unreached && !f.Known })
	*r = report.Result{
		Package: r.Package, Test: r.Test, Runs: r.Runs, TotalRuns: r.TotalRuns, Findings: others, Notes: r.Notes, Verdict: report.Inconclusive, Undecided: true,
		Message: "the budget left only " + report.Count(r.TotalRuns, "run") + ", and " + r.Message,
	}
}

func (c *call) run(lead pipeline.Lead) (*pipeline.Result, error) {
	ctx, cancel := c.context()
	defer cancel()
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	t, err := c.target(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot control this test: %w", err)
	}
	defer func() { _ = os.RemoveAll(t.Scratch) }() // nothing depends on it
	if t.Known, err = c.known(t.Dir); err != nil {
		return nil, err
	}
	subject := t.Subject(c.t.Name(), c.selection())
	subject.N, subject.Earlier = c.n, calls.earlier(c.t)
	if slots().Acquire(ctx) != nil {
		return nil, errDeadline
	}
	defer slots().Release()
	request := pipeline.Request{Subject: subject, Config: config, Output: c.output(), Saved: !c.find, Lead: c.inTime(lead), Sometimes: true}
	return pipeline.New(t, slots()).Run(ctx, request)
}

// known returns the accepted findings. Find has none, since the test judges all that it finds.
func (c *call) known(dir string) (known.File, error) {
	switch {
	case c.find:
		return known.File{}, nil
	case c.terms != nil:
		return c.terms.Target.Known, nil
	}
	return known.Load(known.Beside(dir), false)
}

// inTime fits a lead to the test's deadline, and refuses an outcome that answers nothing.
func (c *call) inTime(lead pipeline.Lead) pipeline.Lead {
	return func(ctx context.Context, s *pipeline.Session) (*pipeline.Outcome, error) {
		asked := s.Config.Time
		c.fitDeadline(&s.Config)
		o, err := lead(ctx, s)
		switch {
		case err != nil:
			return nil, err
		case o.Nested:
			return nil, errors.New("a body must not call sched.Explore, sched.Find or prop.Check itself")
		case o.Interrupted && len(o.Cases) == 0:
			return nil, errDeadline
		}
		if asked != s.Config.Time && o.Elapsed >= s.Config.Time && !c.budgeted() {
			o.Notes = slices.Insert(o.Notes, 0, "the search was cut short, to end well before the deadline of go test -timeout")
		}
		return o, nil
	}
}

var errDeadline = errors.New("the deadline of go test -timeout came before any answer")

// budgeted says that the search is to fit in a share of -budget. That of Find is not: a test judges what it
// returns, and would take a shorter search for a wrong result.
func (c *call) budgeted() bool { return c.terms != nil && !c.terms.Ends.IsZero() && !c.find }

// context ends a little before the test binary does, which would leave no report.
func (c *call) context() (context.Context, context.CancelFunc) {
	before := func(end time.Time) time.Time { return end.Add(-min(time.Until(end)/8, 10*time.Second)) }
	deadline, ok := c.t.Deadline()
	switch {
	case c.budgeted() && (!ok || c.terms.Killed.Before(deadline)):
		return context.WithDeadlineCause(context.Background(), before(c.terms.Killed), timeshare.ErrOver)
	case ok:
		return context.WithDeadline(context.Background(), before(deadline))
	}
	return context.WithCancel(context.Background())
}

// fitDeadline leaves half of the time to go for later tests, or for later calls in this one.
func (c *call) fitDeadline(config *pipeline.Config) {
	deadline, ok := c.t.Deadline()
	if c.budgeted() {
		deadline, ok = c.terms.Ends, true
	}
	if ok {
		c.options.fit(config, max(time.Until(deadline)/2, time.Millisecond), c.budgeted())
	}
}

// fit ends a search within its share of the time. A share of -budget stands in for the default limits, and
// one of go test's -timeout only caps them.
func (o *Options) fit(config *pipeline.Config, share time.Duration, budgeted bool) {
	defaulted := config.Runs == 0 && config.Time == 0
	switch {
	case defaulted && !budgeted && share >= search.DefaultTime:
	case defaulted && !budgeted && !o.ManyInputs:
		config.Runs, config.Time = search.DefaultRuns, share
	case config.Time == 0 || config.Time > share:
		config.Time = share
	}
}
