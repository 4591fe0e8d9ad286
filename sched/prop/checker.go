package prop

// Rapid leads, outside any run: its property is a rough search of one input.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/pipeline"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/triage"
)

const runsPerInput = 100

type checker struct {
	*pipeline.Session
	ctx      context.Context
	name     string
	property func(*rapid.T) func(*testing.T)
	streams  streams
	// budget is the time for all inputs, or 0, and ends is when it runs out.
	budget time.Duration
	ends   time.Time

	total    pipeline.Outcome
	explored int
	fails    map[string]bool
	// failure is the finding of the smallest input so far, and warned an input with only allowed warnings.
	failure       *triage.Case
	input, warned []byte
	err           error
}

func newChecker(ctx context.Context, s *pipeline.Session, name string, property func(*rapid.T) func(*testing.T)) *checker {
	c := &checker{Session: s, ctx: ctx, name: name, property: property, budget: s.Config.Time, fails: map[string]bool{}}
	c.streams.seed = s.Config.Seed
	if s.Config.Runs == 0 && c.budget == 0 {
		c.budget = search.DefaultTime
	}
	if s.Config.Runs == 0 && s.Config.Strategy != model.Exhaustive {
		s.Config.Runs = runsPerInput
	}
	return c
}

func (c *checker) check() (*pipeline.Outcome, error) {
	for _, saved := range c.Saved {
		config := c.Config
		config.First, config.Input, config.Runs, config.Time = []model.Known{saved.Known}, saved.Input, 1, 0
		found, err := c.Search(c.ctx, config)
		if err != nil || slices.ContainsFunc(found.Cases, c.Fails) {
			return found, err
		}
		c.total.Notes = append(c.total.Notes, found.Notes...)
		c.total.Undecided = cmp.Or(c.total.Undecided, found.Undecided)
	}
	c.ends = time.Now().Add(c.budget)
	done := make(chan struct{})
	go func() { // stop ends this goroutine
		defer close(done)
		rapid.Check(&reporter{checker: c}, c.try)
	}()
	<-done
	switch {
	case c.err != nil:
		return nil, c.err
	case c.failure != nil:
		return c.confirm(c.input, []model.Known{{Schedule: c.failure.Original}})
	case c.warned != nil:
		return c.confirm(c.warned, nil)
	}
	if c.total.Inconclusive.Text == "" {
		c.total.Notes = append(c.total.Notes, "the runs were spread over "+report.Count(c.explored, "input"))
	}
	return &c.total, nil
}

// confirm searches the final input in full, which shrinks its schedule.
func (c *checker) confirm(input []byte, first []model.Known) (*pipeline.Outcome, error) {
	config := c.config(input)
	config.First, config.Rough, config.Time = first, false, max(c.budget, time.Second)
	found, err := c.Search(c.ctx, config)
	if err != nil {
		return nil, err
	}
	if c.failure != nil && len(found.Cases) == 0 && !found.Interrupted && found.Inconclusive.Text == "" {
		found.Inconclusive.Text = "an input failed once, and never again: " + c.failure.Message
	}
	for _, f := range found.Cases {
		f.Effort = c.total.Effort
	}
	found.Effort, found.Exhaustive, found.Notes = c.total.Effort, false, append(c.total.Notes, found.Notes...)
	found.Undecided = cmp.Or(c.total.Undecided, found.Undecided)
	return found, nil
}

func (c *checker) config(input []byte) pipeline.Config {
	config := c.Config
	config.Input, config.Rough, config.Time = input, true, 0
	if config.Seed += uint64(len(c.fails)); c.budget > 0 {
		config.Time = max(time.Until(c.ends), time.Millisecond)
	}
	if c.failure != nil && config.Runs > 0 {
		// Passing a smaller input that can fail would leave the result larger than it need be.
		config.Runs = max(3*config.Runs, 10*c.failure.Runs)
	}
	return config
}

// try is the property that rapid sees. Its one way of failing keeps rapid from telling failures apart.
func (c *checker) try(draws *rapid.T) {
	drawn, err := c.streams.watch(draws)
	if err != nil {
		c.stop(err)
	}
	c.property(draws)
	input := drawn()
	fails, known := c.fails[string(input)]
	if !known {
		if c.budget > 0 && time.Now().After(c.ends) && c.explored > 0 {
			c.stop(nil)
		}
		fails = c.explore(input)
		c.fails[string(input)] = fails
	}
	if fails {
		draws.Fatal("a schedule fails")
	}
}

// explore reports whether an input fails, in the same way as any earlier one.
func (c *checker) explore(input []byte) bool {
	found, err := c.Search(c.ctx, c.config(input))
	if err != nil {
		c.stop(err)
	}
	i := slices.IndexFunc(found.Cases, func(f *triage.Case) bool {
		return c.Fails(f) && (c.failure == nil || f.Key() == c.failure.Key())
	})
	if c.failure == nil {
		c.account(input, found, i >= 0)
	}
	if i >= 0 {
		if c.failure == nil {
			c.ends = time.Now().Add(c.budget)
		}
		c.failure, c.input = found.Cases[i], input
	}
	if found.Interrupted {
		c.stop(nil)
	}
	return i >= 0
}

func (c *checker) account(input []byte, found *pipeline.Outcome, fails bool) {
	t := &c.total
	c.explored++
	t.Series.Strategy = cmp.Or(t.Series.Strategy, found.Series.Strategy) // so that a handful of runs counts as one
	t.Runs, t.Steps, t.Elapsed = t.Runs+found.Runs, t.Steps+found.Steps, t.Elapsed+found.Elapsed
	t.Skipped, t.Isolated = found.Skipped && (t.Skipped || c.explored == 1), found.Isolated
	if len(found.Cases) > 0 && !fails && c.warned == nil {
		c.warned = input
	}
	t.Undecided = cmp.Or(t.Undecided, found.Undecided)
	if found.OutOfBudget {
		t.Uncovered = "for some inputs, " + found.Uncovered
	}
	if t.Nested, t.Inconclusive = found.Nested, found.Inconclusive; !fails && (t.Nested || t.Inconclusive.Text != "") {
		c.warned = nil
		c.stop(nil)
	}
}

// stop leaves rapid.Check, which recovers panics.
func (c *checker) stop(err error) {
	c.err = cmp.Or(c.err, err)
	runtime.Goexit()
}

// reporter is the test that rapid reports to. Only rapid's own complaints get that far.
type reporter struct {
	*checker
}

// Name is called again only once shrinking is over, to save a file that the recording makes needless.
func (r *reporter) Name() string {
	if r.failure != nil {
		r.stop(nil)
	}
	return r.name
}

func (r *reporter) Error(args ...any)                 { r.stop(errors.New(fmt.Sprint(args...))) }
func (r *reporter) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }
func (r *reporter) Fatal(args ...any)                 { r.Error(args...) }
func (r *reporter) Fatalf(format string, args ...any) { r.Errorf(format, args...) }
func (r *reporter) Skip(args ...any)                  { r.Error(args...) }
func (r *reporter) Skipf(format string, args ...any)  { r.Errorf(format, args...) }
func (r *reporter) SkipNow()                          { r.Error("rapid skipped the check") }
func (r *reporter) Fail()                             { r.Error("rapid failed the check") }
func (r *reporter) FailNow()                          { r.Fail() }
func (r *reporter) Failed() bool                      { return false }
func (r *reporter) Helper()                           {}
func (r *reporter) Log(...any)                        {}
func (r *reporter) Logf(string, ...any)               {}
