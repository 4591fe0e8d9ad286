// Package search makes many runs of one test, and turns what they show into confirmed, shrunk findings.
package search

import (
	"context"
	"errors"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/proc"
)

// The defaults of the command line and of package sched.
const (
	DefaultRuns    = 1000
	DefaultTime    = 10 * time.Second
	DefaultStall   = 100 * time.Millisecond
	DefaultTimeout = time.Minute
)

// Config describes a search.
type Config struct {
	// Runs and Time are the budget. A zero lifts that limit; if both are zero, the defaults apply.
	Runs int
	Time time.Duration
	// Thorough makes the default number of runs ten times as large.
	Thorough bool
	Seed     uint64
	Strategy string
	Stall    time.Duration
	// Timeout bounds the real time of one run.
	Timeout time.Duration
	// Shard is this search's part of the runs, from 0, out of Shards.
	Shard, Shards int
	// First holds schedules to run before any other.
	First []Known
	Input []byte
	// Logs asks for the logs of one run, even if none fails.
	Logs bool
	// Rough leaves findings unconfirmed and unshrunk.
	Rough bool
	// Count goes on after a failure, and only counts the runs in which each finding occurs.
	Count bool
	// Unreduced makes an exhaustive search try every order of steps, as a reference for tests.
	Unreduced bool
	// Progress, if set, is told the number of runs made so far.
	Progress func(runs int)
}

// Known is a schedule that has failed before, or one close to it.
type Known struct {
	Schedule model.Schedule
	Epoch    int64
	// File is its recording, if it has one, and Expected what that expects.
	File     string
	Expected Expected
}

// Result is what a search found.
type Result struct {
	// Findings has the gravest first.
	Findings []*Found
	Effort
	Observed []string
	Logs     []string
	// Hits counts the runs that had each finding, by key, under Config.Count.
	Hits            map[string]int
	Skipped, Nested bool
	// Inconclusive says why the test could not be explored.
	Inconclusive model.Remark
	// Slow adds that a run was still taking steps when its time was up.
	Slow bool
	// Exhaustive says that every schedule was covered. If an exhaustive search did not, Uncovered
	// says why, and OutOfBudget whether more runs would have helped.
	Exhaustive, OutOfBudget bool
	Uncovered               string
	// Interrupted says that the context ended the search.
	Interrupted bool
	// Isolated says why each run had a process of its own, if it did.
	Isolated string
	Inexact  model.Remark
	Notes    []string
}

// Effort measures a search, or its part up to a finding.
type Effort struct {
	Runs    int
	Steps   int64
	Elapsed time.Duration
}

// Slots limits how many workers are busy at once, across searches.
type Slots chan struct{}

// Acquire waits for a slot.
func (s Slots) Acquire(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s Slots) tryAcquire() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

// Release gives a slot back.
func (s Slots) Release() { <-s }

// Session holds the workers of one test, for one search or several.
type Session struct {
	program *proc.Program
	// slots lends workers beyond the first, for which the caller holds a slot.
	slots Slots
	lanes []*lane
	// isolated says why each run needs a fresh process, and alone that only one may run at a time.
	isolated string
	alone    bool
	probed   bool
}

// NewSession starts no process yet.
func NewSession(program *proc.Program, slots Slots) *Session {
	return &Session{program: program, slots: slots, lanes: []*lane{{}}}
}

// Close ends the workers.
func (s *Session) Close() {
	for _, l := range s.lanes {
		l.close()
	}
}

// errRestart starts a search again, now that its session knows more about the test.
var errRestart = errors.New("restart")

// Search explores the test. Its error is about racerepro or the machine, never about the test.
func (s *Session) Search(ctx context.Context, config Config) (*Result, error) {
	if config.Timeout == 0 {
		config.Timeout = DefaultTimeout
	}
	config.Shards = max(config.Shards, 1)
	defaulted := config.Runs == 0 && config.Time == 0
	if defaulted {
		config.Runs, config.Time = DefaultRuns, DefaultTime
		if config.Thorough {
			config.Runs *= 10
		}
	}
	for {
		x := &exploration{Session: s, Config: config, ctx: ctx, began: time.Now(), defaulted: defaulted}
		err := x.run()
		x.returnSlots()
		switch {
		case ctx.Err() != nil:
			x.result.Interrupted = true
		case errors.Is(err, errRestart):
			continue
		case err != nil:
			return nil, err
		}
		return x.conclude(), nil
	}
}
