// Package search makes many runs of one test, and tells a listener what they show.
//
// Schedules come from these, in turn: the known ones, then either every schedule (enumeration) or ten
// runs that learn about the test (learning) and the numbered runs that aim by what earlier ones saw (series).
//
// A search remembers nothing once Run returns. After runner.ErrRestart the caller runs it again with a
// new listener, and only the runner carries anything over.
package search

import (
	"context"
	"fmt"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
)

// Listener decides what findings mean, and when there have been enough.
type Listener interface {
	// Hear is told of runs in their order, however many workers made them. It misses only runs that
	// repeat what an earlier one showed. The time that it takes counts against the budget, beyond Config.spareTime.
	Hear(*Sighting) (enough bool, err error)
	// IsNews reports whether workers should stop so that Hear can be told of f. Several goroutines may
	// call it at once, but none during Hear.
	IsNews(f *finding.Finding) bool
}

// Sighting is what one run showed, unconfirmed, and how to make that run again.
type Sighting struct {
	wire.Facts
	Schedule model.Schedule
	Epoch    int64
	// Known is set if the schedule is one of Config.First.
	Known *model.Known
	// Output is what the run wrote, unless it was one of a batch.
	Output string
	// Status is that of the search, this run included.
	Status Status
	// Allow, during Hear, returns the time there is for one finding.
	Allow func(failure bool) Allowance
}

// Effort measures a search, or its part up to a finding.
type Effort struct {
	Runs    int
	Steps   int64
	Elapsed time.Duration
}

// Status is how far a search has come, and what it has learned about the test.
type Status struct {
	Effort
	Series model.Search
	// Slowest is the longest that a single run has taken.
	Slowest time.Duration
	// Inexact says why some run may not repeat.
	Inexact model.Remark
	// Orders counts the distinct orders that runs have shown between two goroutines' operations on one object.
	// Growing says that the later half of the runs added some, so that more runs probably would.
	Orders  int
	Growing bool
}

// Schedule returns the schedule of the run with this number. Run 0 follows the default policy.
func (s *Status) Schedule(number int) model.Schedule {
	var schedule model.Schedule
	strategy.Derive(&schedule, &s.Series, number)
	return schedule
}

// Result is all that a search has to say, findings aside.
type Result struct {
	Status
	Logs []string
	// Skipped says that the test skipped itself in every run, and Nested that it calls package sched.
	Skipped, Nested bool
	// SkipsOnce adds that it does not skip when a process runs it a second time.
	SkipsOnce bool
	// Inconclusive says why the test could not be explored.
	Inconclusive model.Remark
	// Unvaried names a kind of event that the test met, and whose alternatives no run tried.
	Unvaried model.Remark
	// Slow adds that a run was still taking steps when its time was up.
	Slow bool
	// Exhaustive says that every schedule was covered. If an exhaustive search did not, Uncovered
	// says why, and OutOfBudget whether more runs would have helped.
	Exhaustive, OutOfBudget bool
	Uncovered               string
	Notes                   []string
	// Sequential says that the first run offered no choice, so that there was no need for another.
	Sequential bool
	// Starved says that it is for lack of shared time that the search is inconclusive.
	Starved bool
	// Subtests holds the full names of the test's, if they are slow enough to be searched apart. Blocker
	// names one that ends the run with a failure which the listener has let pass. Either ends the search.
	Subtests []string
	Blocker  string
}

// search is one call of Run.
type search struct {
	ctx      context.Context
	runner   *runner.Runner
	config   Config
	listener Listener
	budget   budget
	result   Result
	// kills counts the workers that something outside has killed.
	kills int
	// keepsState says that a run has left something changed in its process.
	keepsState bool
	unfinished unfinished
	learner    strategy.Learner
	generation generation
	// grewAt is how many runs it took to show the latest new order.
	grewAt int
	// deadlocked says that some run has.
	deadlocked bool
	// warmsUp says that run 0 passed, and so can fill the caches of a new process.
	warmsUp bool
	// startsWarm says that it took the same steps again in the same process, so that it has none to fill.
	startsWarm bool
	// done says that no further run is needed.
	done bool
}

// Run explores the test. With an error, the result covers the runs up to it.
func Run(ctx context.Context, r *runner.Runner, config Config, listener Listener) (Result, error) {
	defer r.GiveBack()
	config.Shards = max(config.Shards, 1)
	s := &search{ctx: ctx, runner: r, config: config, listener: listener, budget: newBudget(&config)}
	s.result.Series = model.Search{Strategy: config.Strategy, Seed: config.Seed, Stall: int64(config.Stall)}
	err := s.explore()
	if postponed := s.unfinished.postponed; len(postponed) > 0 {
		s.leaveInDoubt(postponed[0].Unfinished)
	}
	if s.result.Unvaried.Text != "" && config.Strategy != model.Exhaustive && !s.done {
		s.note("the search could not vary %v", s.result.Unvaried)
	}
	s.result.Status = s.status()
	return s.result, err
}

func (s *search) explore() error {
	if err := s.drain(&known{search: s, left: s.config.First}); err != nil {
		return err
	}
	if s.config.Strategy == model.Exhaustive {
		return s.drain(newEnumeration(s))
	}
	if err := s.drain(&learning{search: s}); err != nil || s.result.Sequential {
		return err
	}
	return s.runSeries()
}

func (s *search) status() Status {
	status := s.result.Status
	status.Elapsed, status.Slowest = s.budget.elapsed()-s.budget.triaged, s.budget.slowest
	status.Growing = s.growing()
	return status
}

func (s *search) note(format string, args ...any) {
	s.result.Notes = append(s.result.Notes, fmt.Sprintf(format, args...))
}

// owns reports whether the run with this number belongs to this shard.
func (s *search) owns(number int) bool { return number%s.config.Shards == s.config.Shard }
