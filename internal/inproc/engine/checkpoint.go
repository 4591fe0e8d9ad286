package engine

// Looking at the run as a whole, so that one which will never end is stopped. This file gathers the
// evidence and acts; package livelock has the rules.

import (
	"runtime"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Looking for a hidden deadlock visits every goroutine, so it is done only once in this many
// checkpoints, and once in this many jumps of the clock.
const hiddenCheckpoints, hiddenJumps = 64, 256

// watched is what the checkpoints remember of a goroutine.
type watched struct {
	// steps is how many it had taken when its stack was last read.
	steps   int
	stacks  livelock.Stacks
	inCycle livelock.Sighting
	// stepsAtSettling is how many it had taken when the run had settled.
	stepsAtSettling int
	// spun is the time that has drifted by while it could run.
	spun int64
}

// progress is how many steps a goroutine had taken of its own, and the run in all.
type progress struct{ own, all int }

// checkpoint comes after every livelock.Interval steps.
func (r *run) checkpoint() {
	r.nextCheck = r.steps + livelock.Interval
	mark := livelock.Mark{Steps: r.steps, Fingerprint: r.print}
	r.watch.Checkpoint(mark, len(r.all), func() bool { return r.all.noteStacks(&r.watch) })
	if r.cutoff > 0 && r.steps >= r.cutoff/2 && shared.Rules >= abi.Rules3 {
		r.watch.Distrust()
	}
	if r.watch.Idle() {
		// The runtime preempts whatever has had the thread for 10ms. That leaves litter on a poller's
		// stack, which would pass for a new state, and so change the drift at a random moment.
		runtime.Gosched()
	}
	if r.watch.Suspect() {
		r.coarse = false // the shuffle must get every step
	}
	r.collectIfOverdue()
	r.outside.lookForThreads()
	drift := r.drift()
	if r.outside.mayAct() {
		r.outside.await(min(drift, clock.Millisecond))
	} else {
		r.outside.takeInbox()
	}
	if booting() {
		r.over = server != nil
		return
	}
	r.checkRealTime()
	if r.judge.returned {
		r.settleBySteps()
		return
	}
	if r.cutoff > 0 && r.steps >= r.cutoff && !r.over {
		r.judge.endless()
	}
	if r.steps/livelock.Interval%hiddenCheckpoints == 0 {
		r.checkHidden()
	}
	r.checkLivelock()
}

// noteStacks shows w the stack of each goroutine that has run since the last time.
func (all goroutines) noteStacks(w *livelock.Watch) (anyIsNew bool) {
	for _, g := range all {
		if g.Steps == g.watched.steps || g.status == ended || g.status == away {
			continue
		}
		g.watched.steps = g.Steps
		isNew := w.StackIsNew(&g.watched.stacks, rt.StackSum(&g.G))
		anyIsNew = anyIsNew || isNew
	}
	return anyIsNew
}

// drift lets time pass under goroutines that never wait. It returns how long the outside may take
// meanwhile, which is no time if a timer has come due.
func (r *run) drift() int64 {
	d := r.watch.NextDrift(r.outside.mayAct())
	if r.clock.Len() == 0 && shared.ClockReads == 0 { // nobody could tell
		return d
	}
	awake := r.awake.among(r.all)
	if revised() && !r.fairness.allowsDrift(awake, r.steps) {
		r.watch.ResetDrift()
		return 0
	}
	before := shared.Now
	due := r.clock.Drift(&shared.Now, d, !r.watch.Waiting())
	if r.watch.Waiting() {
		awake.noteSpinning(shared.Now - before)
	}
	r.locks.timePassed(shared.Now)
	if due {
		r.watch.ResetDrift()
		return 0
	}
	return d
}

func (all goroutines) noteSpinning(drift int64) {
	for _, g := range all {
		if g.runnable() {
			g.watched.spun += drift
		}
	}
}

// spinners returns those that have kept the clock from jumping for minutes, and are still at it.
func (all goroutines) spinners(now int64) goroutines {
	if shared.Rules < abi.Rules3 {
		return nil
	}
	return all.filter(func(g *goroutine) bool {
		return !g.resident && g.status != ended && livelock.Spins(g.watched.spun, now-g.lastActive)
	})
}

// checkRealTime gives up on a run that has passed its deadline.
func (r *run) checkRealTime() {
	if r.over || r.deadline == 0 || rt.RealTime() <= r.deadline {
		return
	}
	r.outcome.Unfinished = model.Remark{Text: "it was still running", At: r.busyLine()}
	r.outcome.MayEnd = r.outside.mayAct() || r.clock.Earliest(wakes) != nil || shared.ClockReads+shared.Syscalls > int64(r.steps/livelock.Interval)
	r.over = true
}

func (r *run) checkLivelock() {
	r.watch.Excuse(shared.ClockReads+shared.Syscalls, r.outside.mayAct())
	if r.over || !r.watch.OutOfPatience() {
		return
	}
	start := r.clock.Start()
	if livelock.TimerMayHelp(shared.Now-start, r.clock.Next()-start, r.clock.Earliest(wakes) != nil) {
		return
	}
	r.judge.livelock()
	// How soon that was noticed depends on what stacks hold, addresses included, so the rest must not count.
	r.judge.cut = r.watch.IdleSince()
}

// checkHidden looks for a deadlock that other goroutines' activity hides.
func (r *run) checkHidden() {
	if r.judge.returned || r.over {
		return
	}
	r.checkRealTime()
	persists := sightCycle(r.locks.waitCycle(r.all), shared.Now)
	if persists {
		r.judge.deadlock()
		return
	}
	age := livelock.Age{Elapsed: shared.Now - r.clock.Start(), TestIdle: shared.Now - r.root.lastActive, Jumps: r.clock.Jumps()}
	if r.root.Steps != r.testMoved.own {
		r.testMoved = progress{own: r.root.Steps, all: r.steps}
	}
	if revised() && age.TestIdle >= livelock.Overdue {
		age.Patient = r.watch.Waits(r.steps - r.testMoved.all)
	}
	for _, g := range r.all.spinners(shared.Now) {
		age.Spinning = true
		if g == r.root {
			age.TestSpun = g.watched.spun
		}
	}
	switch age.Judge(func() bool { return r.clock.Earliest(isLongWait) != nil }) {
	case livelock.Deadlock:
		r.judge.deadlock()
	case livelock.Livelock:
		r.judge.livelock()
	}
}

func sightCycle(cycle goroutines, now int64) (persists bool) {
	if cycle == nil {
		return false
	}
	members := make([]livelock.Member, len(cycle))
	for i, g := range cycle {
		members[i] = livelock.Member{Steps: g.Steps, Last: &g.watched.inCycle}
	}
	return livelock.SightCycle(members, now)
}

// isLongWait reports whether a goroutine waits for t, which was set for longer than go test would wait.
func isLongWait(t *timer) bool { return t.Period == 0 && t.Length() >= livelock.Overdue && wakes(t) }
