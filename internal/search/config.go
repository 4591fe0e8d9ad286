package search

import (
	"cmp"
	"math"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/timeshare"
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
	// Runs and Time are the budget. A zero lifts that limit; if there is no limit at all, the defaults apply.
	Runs int
	Time time.Duration
	// MinRuns are made even once Time is up.
	MinRuns int
	// Share, if set, is a further limit: the search works only during its turns.
	Share *timeshare.Member
	// Spent is the part of Time that a search has used which had to start again.
	Spent time.Duration
	// Survey, if set, is the test's full name. The search may then end early, with Subtests or a Blocker.
	Survey string
	// Thorough makes the default number of runs ten times as large.
	Thorough bool
	Seed     uint64
	Strategy string
	Stall    time.Duration
	// Timeout bounds the real time of one run.
	Timeout time.Duration
	// Shrink, if set, is the time to spend on shrinking each finding, in place of a number of attempts.
	Shrink time.Duration
	// Unhurried says that the user has set no time, so that a failure's work is not limited, and warnings have some to spare.
	Unhurried bool
	// Shard is this search's part of the runs, from 0, out of Shards.
	Shard, Shards int
	// First holds schedules to run before any other.
	First []model.Known
	Input []byte
	// Logs asks for the logs of one run, even if none fails. SkipLogs asks only if the test skips itself.
	Logs, SkipLogs bool
	// Count reports every finding of every run. Otherwise a worker keeps repeats to itself.
	Count bool
	// Warm does without runs in fresh processes, which a caller that makes many small searches needs in only some.
	Warm bool
	// Unreduced makes an exhaustive search try every order of steps, as a reference for tests.
	Unreduced bool
	// Progress, if set, is told the number of runs made so far.
	Progress func(runs int)
}

// RunTimeout returns Timeout, or its default.
func (c *Config) RunTimeout() time.Duration { return cmp.Or(c.Timeout, DefaultTimeout) }

// Limits returns Runs and Time, or their defaults.
func (c *Config) Limits() (runs int, limit time.Duration) {
	if !c.defaulted() {
		return c.Runs, c.Time
	}
	if c.Thorough {
		return max(10*DefaultRuns, c.MinRuns), DefaultTime
	}
	return max(DefaultRuns, c.MinRuns), DefaultTime
}

// spareTime is what the listener may take beside the search's own time. It is enough for most tests'
// warnings, whose shrinking then does not depend on the machine, and keeps the others from taking minutes.
func (c *Config) spareTime() time.Duration {
	switch {
	case c.Shrink > 0:
		return math.MaxInt64
	case c.Unhurried:
		return DefaultTime
	}
	return 0
}

func (c *Config) defaulted() bool { return c.Runs == 0 && c.Time == 0 && c.Share == nil }
