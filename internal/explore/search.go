package explore

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/report"
	"github.com/racerepro/racerepro/internal/search"
	"github.com/racerepro/racerepro/internal/target"
)

// Search is what a Lead works with.
type Search struct {
	*search.Session
	Config search.Config
	// Saved holds the call's recordings, which are to run first.
	Saved []target.Saved
	// Fails reports whether a finding fails the test.
	Fails func(*search.Found) bool
}

// Lead makes the searches of one call. It returns the result that counts, and the input that gave it.
type Lead func(context.Context, *Search) (*search.Result, []byte, error)

func searchOnce(ctx context.Context, s *Search) (*search.Result, []byte, error) {
	s.Config.First = target.Schedules(s.Saved)
	found, err := s.Search(ctx, s.Config)
	return found, nil, err
}

var slots = sync.OnceValue(func() search.Slots {
	if h, err := handover(); err == nil && h != nil {
		return make(search.Slots, h.Parallel)
	}
	return make(search.Slots, runtime.GOMAXPROCS(0))
})

// search always returns a result. If there was no search, that has no verdict.
func (c *call) search(lead Lead) (r *report.Result, observed []string, err error) {
	if lead == nil {
		lead = searchOnce
	}
	r = &report.Result{}
	ctx, cancel := c.context()
	defer cancel()
	s := &Search{}
	if s.Config, err = c.config(); err != nil {
		return r, nil, err
	}
	t, err := c.target(ctx)
	if err != nil {
		return r, nil, fmt.Errorf("cannot control this test: %w", err)
	}
	defer func() { _ = os.RemoveAll(t.Scratch) }() // nothing depends on it
	subject := t.Subject(c.t.Name(), selection())
	subject.N, subject.Earlier = c.n, calls.earlier(c.t)
	var notes []string
	if !c.find {
		if s.Saved, notes, err = t.Saved(subject); err != nil {
			return r, nil, err
		}
	}
	if slots().Acquire(ctx) != nil {
		return r, nil, errDeadline
	}
	defer slots().Release()
	asked := c.fitDeadline(&s.Config)
	output := c.output()
	s.Session, s.Fails = search.NewSession(t.Program(subject), slots()), output.Fails
	defer s.Close()
	found, input, err := lead(ctx, s)
	switch {
	case err != nil:
		return r, nil, err
	case found.Nested:
		return r, nil, errors.New("a body must not call sched.Explore, sched.Find or prop.Check itself")
	case found.Interrupted && len(found.Findings) == 0:
		return r, nil, errDeadline
	}
	if asked != s.Config.Time && found.Elapsed >= s.Config.Time {
		notes = append(notes, "the search was cut short, to end well before the deadline of go test -timeout")
	}
	subject.Input = input
	*r, err = t.Judge(subject, found, s.Config.Stall, output)
	if r.Notes = append(notes, r.Notes...); r.Verdict == report.Skip {
		r.Logs = found.Logs
	}
	return r, found.Observed, err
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

// fitDeadline leaves half of the time to go for later tests, and returns the budget that was asked for.
func (c *call) fitDeadline(config *search.Config) time.Duration {
	deadline, ok := c.t.Deadline()
	share, asked := max(time.Until(deadline)/2, time.Millisecond), config.Time
	defaulted := config.Runs == 0 && config.Time == 0
	switch {
	case !ok || defaulted && share >= search.DefaultTime:
	case defaulted:
		config.Runs, config.Time = search.DefaultRuns, share
	case config.Time == 0 || config.Time > share:
		config.Time = share
	}
	return asked
}

// config combines the options with the environment and the command line. Those override the options of
// Explore, so that CI can search longer. The options of Find stand, since the test judges its result.
func (c *call) config() (search.Config, error) {
	env, err := environment()
	if err != nil {
		return search.Config{}, err
	}
	config := target.DefaultConfig(target.NewSeed())
	c.options.Apply(&config)
	if env.Apply(&config); c.handover != nil {
		if env.Seed == nil && c.options.Seed == nil {
			config.Seed = c.handover.DefaultSeed
		}
		c.handover.Apply(&config)
	}
	if c.find {
		c.options.Apply(&config)
	}
	if c.options.Strategy != "" {
		config.Strategy = c.options.Strategy
	}
	if config.Strategy == model.Exhaustive {
		config.Shard, config.Shards = 0, 0
	}
	c.seed = config.Seed
	return config, nil
}

// environment is read during the test, so that go test knows to run it again when a variable changes.
func environment() (o target.Overrides, err error) {
	for _, variable := range []struct {
		name string
		set  func(string) error
	}{
		{"RACEREPRO_RUNS", o.SetRuns}, {"RACEREPRO_TIME", o.SetTime}, {"RACEREPRO_SEED", o.SetSeed}, {"RACEREPRO_SHARD", o.SetShard},
	} {
		if value := os.Getenv(variable.name); value != "" {
			if err := variable.set(value); err != nil {
				return o, fmt.Errorf("%s=%s: %w", variable.name, value, err)
			}
		}
	}
	return o, nil
}

const memVariable = "RACEREPRO_MEM"

func wantsMem() (bool, error) {
	value := os.Getenv(memVariable)
	on, err := strconv.ParseBool(value)
	if err != nil && value != "" {
		return false, fmt.Errorf("RACEREPRO_MEM=%s: want 1 or 0", value)
	}
	return on, nil
}

func (c *call) output() target.Output {
	var o target.Output
	if c.handover != nil {
		o = c.handover.Output
	}
	o.Strict, o.Commit, o.Allow, o.Discard = true, true, c.options.Allow, c.find
	if o.File = c.options.File; o.File != "" && !filepath.IsAbs(o.File) {
		o.File = filepath.Join(started.dir, o.File)
	}
	return o
}

func testFlag(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}

func selection() target.Selection {
	return target.Selection{Run: testFlag("run"), Skip: testFlag("skip"), Short: testing.Short(), Verbose: testing.Verbose()}
}

// rerun returns the go test command for this test alone.
func (c *call) rerun() string {
	words, self := []string{"go", "test"}, describeSelf()
	if self.options.Race {
		words = append(words, "-race")
	}
	if self.options.Tags != "" {
		words = append(words, "-tags", self.options.Tags)
	}
	command := report.Command(append(words, "-run", target.Exactly(c.t.Name()), self.importPath)...)
	if mem, _ := wantsMem(); mem { // a bad value has stopped the test by now
		return "RACEREPRO_MEM=1 " + command
	}
	return command
}
