package search

import "time"

// budget says how long a search may go on.
type budget struct {
	// A zero in runs or time lifts that limit.
	runs int
	time time.Duration
	// defaulted says that the user gave neither.
	defaulted bool
	timeout   time.Duration

	began time.Time
	// excused is the time spent on findings, which does not count.
	excused time.Duration
	// slowest is the longest that a single run has taken, and pace how long one takes of late.
	slowest, pace time.Duration
}

func newBudget(c *Config) budget {
	b := budget{runs: c.Runs, time: c.Time, timeout: c.RunTimeout(), began: time.Now()}
	if b.runs == 0 && b.time == 0 {
		b.runs, b.time, b.defaulted = DefaultRuns, DefaultTime, true
		if c.Thorough {
			b.runs *= 10
		}
	}
	return b
}

func (b *budget) elapsed() time.Duration { return time.Since(b.began) - b.excused }

func (b *budget) outOfTime() bool { return b.time > 0 && b.elapsed() >= b.time }

// outOfRuns reports whether the run with this number, from 0, is one too many.
func (b *budget) outOfRuns(number int) bool { return b.runs > 0 && number >= b.runs }

// allows reports whether to make the run with this number. There is always time for the first.
func (b *budget) allows(number int) bool {
	return !b.outOfRuns(number) && (number == 0 || !b.outOfTime())
}

// measured notes how long a single run took.
func (b *budget) measured(took time.Duration) {
	b.pace = took
	b.slowest = max(b.slowest, took)
}

// runLimit bounds the next run. The first must fit in the budget. A later one may overrun it, since a
// run that is cut off is taken for one that would never end.
func (b *budget) runLimit() time.Duration {
	// Runs differ in length, and a loaded machine may pause any of them for a moment.
	const spread, pause, leastFirst = 5, 2 * time.Second, time.Second
	switch {
	case b.time == 0:
		return b.timeout
	case b.slowest == 0:
		return min(b.timeout, max(b.time, leastFirst))
	}
	return min(b.timeout, max(b.time-b.elapsed(), spread*b.slowest+pause))
}

// remaining estimates how long one shard's runs will take, from the one numbered next.
func (b *budget) remaining(next, shards int) time.Duration {
	if b.runs == 0 {
		return b.time - b.elapsed()
	}
	const mostCounted = 1 << 24 // more could overflow
	return time.Duration(min((b.runs-next)/shards, mostCounted)) * b.pace
}
