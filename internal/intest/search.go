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

	"github.com/racerepro/racerepro/internal/known"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/search"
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
	return &result.Row, result.Outcome.Observed, err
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
		budgeted := c.terms != nil && !c.terms.Ends.IsZero()
		if asked != s.Config.Time && o.Elapsed >= s.Config.Time && !budgeted {
			o.Notes = slices.Insert(o.Notes, 0, "the search was cut short, to end well before the deadline of go test -timeout")
		}
		return o, nil
	}
}

var errDeadline = errors.New("the deadline of go test -timeout came before any answer")

// context ends a little before the test binary's deadline, which would end it with no report.
func (c *call) context() (context.Context, context.CancelFunc) {
	deadline, ok := c.t.Deadline()
	if !ok {
		return context.WithCancel(context.Background())
	}
	return context.WithDeadline(context.Background(), deadline.Add(-min(time.Until(deadline)/8, 10*time.Second)))
}

// fitDeadline leaves half of the time to go for later tests, or for later calls in this one.
func (c *call) fitDeadline(config *pipeline.Config) {
	deadline, ok := c.t.Deadline()
	// A test judges what Find returns, and would take a shorter search for a wrong result.
	budgeted := c.terms != nil && !c.terms.Ends.IsZero() && !c.find
	if budgeted {
		deadline = c.terms.Ends
	}
	if ok || budgeted {
		c.options.fit(config, max(time.Until(deadline)/2, time.Millisecond), budgeted)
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
