package engine

// How long a run goes on after the test has returned.
//
// Goroutines get a moment to notice that they should stop, and what is left after that is a leak. But
// a janitor must not make every run long. A worker that looks at its context every 100ms is waited
// for; one that looks every minute is reported.

import (
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
)

const (
	// settleTime covers the pauses that loops usually make between two looks at a stop signal.
	settleTime = clock.Second
	// settleJumps keeps a fast ticker from costing thousands of steps within that time.
	settleJumps = 64
	// Winding down may take as many steps as the test did, within these bounds.
	fewestSettleSteps = 4 * livelock.Interval
	mostSettleSteps   = 64 * livelock.Interval
)

// returnPoint is how far the run was when the test returned.
type returnPoint struct {
	steps, jumps int
	time         int64
}

// settledBySteps reports whether goroutines that are still running have had their chance.
func (p returnPoint) settledBySteps(steps int) bool {
	allowed := min(max(p.steps, fewestSettleSteps), mostSettleSteps)
	return steps-p.steps > allowed
}

// allowsJump reports whether the clock, having made so many jumps in all, may make one to when.
func (p returnPoint) allowsJump(when int64, jumps int) bool {
	return when-p.time <= settleTime && jumps-p.jumps < settleJumps
}

// worthSettling reports whether to wait for next although the test has returned.
func (j *judge) worthSettling(next *timer) bool {
	run := j.run
	if next == nil || run.transients == 0 || j.failed || run.outside.mayAct() {
		return false
	}
	return j.returnedAt.allowsJump(next.When, run.clock.Jumps())
}
