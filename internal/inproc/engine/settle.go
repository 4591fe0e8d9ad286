package engine

// How long a run goes on after the test has returned.
//
// Goroutines get a moment to notice that they should stop, and what is left after that is a leak. But
// a janitor must not make every run long. A worker that looks at its context every 100ms is waited
// for; one that looks every minute is reported.
//
// A leak can fail the test only if it is stuck, with nothing left to wake it. A janitor's timers would
// keep that in doubt for ever. So the run then lingers, for as many jumps again and however long those
// take. A goroutine is stuck if it stayed blocked through that, and all timers that remain are repeats.

import (
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
)

const (
	// settleTime covers the pauses that loops usually make between two looks at a stop signal.
	settleTime = clock.Second
	// settleJumps keeps a fast ticker from costing thousands of steps within that time.
	settleJumps = 64
	// longestLinger is for janitors that come hourly or daily. Far more would wear out the process's clock.
	longestLinger = 48 * 3600 * clock.Second
	// Winding down may take as many steps as the test did, within these bounds.
	fewestSettleSteps = 4 * livelock.Interval
	mostSettleSteps   = 64 * livelock.Interval
)

// returnPoint is how far the run was when the test returned.
type returnPoint struct {
	steps, jumps int
	time         int64
}

func (r *run) soFar() returnPoint {
	return returnPoint{steps: r.steps, jumps: r.clock.Jumps(), time: shared.Now}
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
	switch {
	case next == nil || run.transients == 0 || j.failed || run.outside.mayAct():
		return false
	case j.lingers:
		return run.clock.Jumps()-j.settledAt.jumps < settleJumps && next.When-j.settledAt.time < longestLinger
	}
	return j.returnedAt.allowsJump(next.When, run.clock.Jumps())
}

// settleBySteps ends a run whose goroutines keep running after the test.
func (r *run) settleBySteps() {
	from := r.judge.returnedAt
	if r.judge.lingers {
		from = r.judge.settledAt
	}
	if !r.over && from.settledBySteps(r.steps) {
		r.settle(nil)
	}
}

// settle ends the run, or lets it linger first.
func (r *run) settle(next *timer) {
	if r.collectForLeftovers() {
		return
	}
	j := &r.judge
	somethingMoves := next != nil || r.anyCanRun()
	inDoubt := somethingMoves && revised() && !booting() && !j.failed && !r.leftoversAreExcused() && !r.outside.mayAct() && r.anyWaitsUntimed()
	if j.lingers || !inDoubt {
		r.over = true
		return
	}
	j.lingers = true
	j.settledAt = r.soFar()
	for _, g := range r.all {
		g.leftover = g.status != ended
		g.watched.stepsAtSettling = g.Steps
	}
	r.traceLeftovers()
}

// anyWaitsUntimed reports whether a goroutine of this run waits, and not for a timer.
func (r *run) anyWaitsUntimed() bool {
	waiting := 0
	for _, g := range r.all {
		if !g.resident && g.waits() {
			waiting++
		}
	}
	timed := map[*goroutine]bool{}
	r.clock.Each(func(t *timer) {
		if g := waiterOf(t); g != nil && !g.resident && waiting > 0 {
			timed[g] = true
		}
	})
	return waiting > len(timed)
}
