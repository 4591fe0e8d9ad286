package search

import (
	"time"

	"github.com/racerepro/racerepro/internal/timeshare"
)

// budget says how long a search may go on.
type budget struct {
	// A zero in runs or time lifts that limit.
	runs int
	time time.Duration
	// defaulted says that the user gave neither.
	defaulted bool
	timeout   time.Duration
	minRuns   int
	share     *timeshare.Member

	began time.Time
	// excused is the time that does not count: waiting for a turn, or for a run that may be endless.
	excused time.Duration
	// triaged is the time spent on findings.
	triaged time.Duration
	// spare is how much more may be spent on them before it counts.
	spare time.Duration
	// slowest is the longest that a single run has taken, and pace how long one takes of late.
	slowest, pace time.Duration
	// mostSteps is the most that a single run has taken.
	mostSteps int
	// cutShort says that one did not finish.
	cutShort bool
}

func newBudget(c *Config) budget {
	b := budget{defaulted: c.defaulted(), timeout: c.RunTimeout(), minRuns: c.MinRuns, share: c.Share, spare: c.spareTime()}
	b.runs, b.time = c.Limits()
	b.began = time.Now().Add(-min(c.Spent, b.time/2)) // a search that starts again needs some time of its own
	return b
}

func (b *budget) elapsed() time.Duration { return time.Since(b.began) - b.excused }

func (b *budget) outOfTime() bool { return b.time > 0 && b.elapsed() >= b.time }

// shared reports whether the search has only turns of a limited span.
func (b *budget) shared() bool { return !b.share.Turn().Ends.IsZero() }

// outOfRuns reports whether the run with this number, from 0, is one too many.
func (b *budget) outOfRuns(number int) bool { return b.runs > 0 && number >= b.runs }

// wants reports whether the search's own limits allow the run with this number. There is always time for the first.
func (b *budget) wants(number int) bool {
	return !b.outOfRuns(number) && (number < max(b.minRuns, 1) || !b.outOfTime())
}

// allows adds that the run may start in this turn. A first look may be over before its process has even
// started, and a few quick runs cost less than starting another.
func (b *budget) allows(number int) bool {
	const quickRuns, quickTime = 32, 20 * time.Millisecond
	turn := b.share.Turn()
	isQuick := turn.First && b.anyFinished() && number < quickRuns && time.Duration(number)*b.pace < quickTime
	return b.wants(number) && (number == 0 || isQuick || !turn.Over())
}

// measured notes a single run that finished.
func (b *budget) measured(took time.Duration, steps int) {
	b.pace = took
	b.slowest = max(b.slowest, took, 1)
	b.mostSteps = max(b.mostSteps, steps)
}

// wasted notes a single run that did not. It must not use up the time of those that would.
func (b *budget) wasted(took time.Duration) {
	b.cutShort = true
	if !b.anyFinished() {
		b.excused += took
	}
}

// heard notes the time that the listener has taken over one run.
func (b *budget) heard(took time.Duration) {
	excused := min(took, b.spare)
	b.spare -= excused
	b.excused += excused
	b.triaged += took - excused
}

func (b *budget) anyFinished() bool { return b.slowest > 0 }

// Patience bounds a run by how long others have taken. Runs differ in length, and a loaded machine may
// pause any of them for a moment.
func Patience(slowest, pause time.Duration) time.Duration {
	const spread = 5
	return spread*slowest + pause
}

// runLimit bounds the next run. The first must fit in the budget. If it does not finish, the next few
// are only to see whether the test is quick under another schedule.
func (b *budget) runLimit() time.Duration {
	const pause = 2 * time.Second
	switch {
	case b.anyFinished():
		return min(b.timeout, Patience(b.slowest, pause))
	case b.shared():
		return min(b.timeout, max(time.Until(b.share.Turn().Latest), time.Millisecond))
	case b.cutShort:
		return min(b.timeout, briefRun)
	case b.time == 0:
		return b.timeout
	}
	return min(b.timeout, max(b.time, briefRun))
}

const briefRun = time.Second

// longestRun is how long to wait before a run counts as endless.
func (b *budget) longestRun() time.Duration {
	const least, factor = 20 * time.Second, 100
	return min(b.timeout, max(least, factor*b.slowest))
}

// endlessSteps is where to cut off a run that has been seen not to end. It leaves other schedules ample room.
func (b *budget) endlessSteps() int {
	const least, margin = 100_000, 10
	return max(least, margin*b.mostSteps)
}

// remaining estimates how long one shard's runs will take, from the one numbered next.
func (b *budget) remaining(next, shards int) time.Duration {
	switch {
	case b.runs == 0 && b.shared():
		return time.Until(b.share.Turn().Ends)
	case b.runs == 0:
		return b.time - b.elapsed()
	}
	const mostCounted = 1 << 24 // more could overflow
	return time.Duration(min((b.runs-next)/shards, mostCounted)) * b.pace
}
