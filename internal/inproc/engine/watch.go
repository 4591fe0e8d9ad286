package engine

// Telling a long run from one that will never end.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// The driver looks at the run as a whole after this many steps, and after this many jumps of the clock.
const checkInterval, jumpInterval = 1024, 256

const (
	// firstPatience applies while nothing is known about how long a healthy run may change nothing.
	firstPatience = 3_000_000
	// busyFactor extends the patience for goroutines whose own variables keep changing.
	busyFactor = 20
	// overdue is how long go test lets a package run.
	overdue = 600 * second
)

// spinWatch notices a goroutine that keeps coming back to one operation on one object, having changed nothing.
type spinWatch struct {
	site           *site
	object         uintptr
	steps, repeats int
	locks          bool
}

func (w *spinWatch) observe(g *goroutine) bool {
	w.steps++
	w.locks = w.locks || g.Gate != nil || g.Op == abi.OpWriteLock
	if w.site != g.site || w.object != g.Object {
		if w.steps&(w.steps-1) == 0 {
			w.site, w.object, w.repeats = g.site, g.Object, 0
		}
		return false
	}
	w.repeats++
	limit := 20
	switch {
	case g.Op == abi.OpYield:
		limit = 2
	case w.locks: // it may well be changing what the lock guards
		limit = 1000
	}
	if w.repeats < limit || len(g.holds) > 0 && w.repeats < 2*limit {
		return false
	}
	w.repeats = 0
	return true
}

// watched is what the checkpoints remember of a goroutine.
type watched struct {
	steps int
	// sums are the states that its stack has been seen in since the last progress.
	sums []uint64
	lull int
	// cycleSteps is its step count when it was last seen in a lock cycle, plus one.
	cycleSteps int
	cycleSince int64
}

type watch struct {
	// progress, locked and yielded say what happened since the last checkpoint.
	progress, locked, yielded bool
	shuffling                 bool
	// idle counts the steps since the last progress, and steady those since any stack looked new.
	idle, steady, longest int
	lull                  int // numbers the stretches without progress
	patience              int
	drift                 int64
	worldly               int64
	deadline              int64
	silence               int64
	// still is the run as it was at the first checkpoint since the last progress.
	still milestone
}

type milestone struct {
	steps, marks int
	print        uint64
}

func (w *watch) begin(patience int, limit int64) {
	if w.patience = patience; patience == 0 {
		w.patience = firstPatience
	}
	if limit > 0 {
		w.deadline = rt.RealTime() + limit
	}
}

func (r *run) checkpoint() {
	r.nextCheck = r.steps + checkInterval
	w := &r.watch
	polling := w.yielded || !w.locked
	if w.progress {
		w.idle, w.steady, w.lull = 0, 0, w.lull+1
	} else {
		if w.idle == 0 {
			w.still = r.milestone()
		}
		w.idle += checkInterval
		w.longest = max(w.longest, w.idle)
		if w.steady += checkInterval; r.anyStackIsNew() {
			w.steady = 0
		}
	}
	w.progress, w.locked, w.yielded = false, false, false
	if w.shuffling = w.idle >= w.patience/2; w.shuffling {
		r.coarse = false
	}
	r.drift(polling)
	if r.worldMayAct() {
		r.awaitWorld(min(w.drift, millisecond))
	} else {
		r.takeInbox()
	}
	if booting() {
		r.over = server != nil
		return
	}
	r.checkRealTime()
	const settleSteps = 4 * checkInterval
	if r.ending.returned {
		r.over = r.over || r.steps-r.ending.returnStep > max(settleSteps, min(r.ending.returnStep, 16*settleSteps))
		return
	}
	if r.steps/checkInterval%64 == 0 {
		r.checkWaiting()
	}
	r.checkLivelock()
}

func (r *run) milestone() milestone {
	m := milestone{steps: r.steps, print: r.print}
	if r.recorder != nil {
		m.marks = len(r.recorder.record.Trail)
	}
	return m
}

func (r *run) anyStackIsNew() (isNew bool) {
	const remembered, crowd, briefly = 32, 256, 32 * checkInterval
	if len(r.all) > crowd && r.watch.idle < briefly { // looking would cost more than the steps
		return true
	}
	for _, g := range r.all {
		w := &g.watched
		if g.Steps == w.steps || g.status == ended || g.status == away {
			continue
		}
		if w.steps = g.Steps; w.lull != r.watch.lull {
			w.sums, w.lull = w.sums[:0], r.watch.lull
		}
		if sum := rt.StackSum(&g.G); !slices.Contains(w.sums, sum) {
			isNew = true
			w.sums = append(w.sums[max(len(w.sums)-remembered, 0):], sum)
		}
	}
	return isNew
}

// drift lets time pass under goroutines that never wait: about as fast as they would really run,
// and ever faster while they only poll.
func (r *run) drift(polling bool) {
	const working, idling = 100 * checkInterval, 2000 * checkInterval
	w := &r.watch
	waiting := w.idle > 0 && polling
	switch {
	case !waiting:
		w.drift = working
	case w.steady > 0 && !r.worldMayAct():
		w.drift = min(max(2*w.drift, idling), second)
	default:
		w.drift = idling
	}
	step := min(w.drift, max(r.clock.next-shared.Now, 0))
	if len(r.clock.heap) == 0 && shared.ClockReads == 0 {
		return
	}
	if shared.Now += step; r.clock.due() {
		r.clock.stalled = r.clock.stalled || !waiting
		r.clock.jumps++
		w.drift = 0
	}
}

func (r *run) checkRealTime() {
	if r.watch.deadline != 0 && rt.RealTime() > r.watch.deadline && !r.over {
		at := r.root
		if at.status == ended {
			at = r.last
		}
		r.giveUp(model.Remark{Text: "it was still running", At: stackOf(at).Site()})
	}
}

func (r *run) giveUp(why model.Remark) {
	r.outcome.Unfinished, r.over = why, true
}

func (r *run) checkLivelock() {
	w := &r.watch
	// A goroutine that watches the clock or the file system may be waiting for either to change.
	if worldly := shared.ClockReads + shared.Syscalls; worldly != w.worldly || r.worldMayAct() {
		w.worldly, w.idle, w.steady = worldly, min(w.idle, checkInterval), min(w.steady, checkInterval)
	}
	if w.steady < w.patience && w.idle < w.patience*busyFactor || r.over {
		return
	}
	if t := r.clock.firstWaking(); t != nil && shared.Now-r.clock.start < overdue || r.clock.next-r.clock.start < overdue {
		return
	}
	r.livelock()
	// How soon that was noticed depends on what stacks hold, addresses included, so the rest must not count.
	r.ending.cut = w.still
}

// checkWaiting looks for a deadlock that other goroutines' activity hides.
func (r *run) checkWaiting() {
	if r.ending.returned || r.over {
		return
	}
	r.checkRealTime()
	if cycle := r.lockCycle(); cycle != nil && r.persists(cycle) {
		r.deadlock()
		return
	}
	const fewestJumps, mostJumps = 1000, 200_000
	if shared.Now-r.clock.start < overdue || r.clock.jumps < fewestJumps {
		return
	}
	// A test may mean to wait for hours, since virtual ones are free.
	patient := slices.ContainsFunc(r.clock.heap, func(t *timer) bool { return t.period == 0 && t.long && t.wakes() })
	switch {
	case shared.Now-r.root.lastActive >= overdue && !patient:
		r.deadlock()
	case r.clock.jumps >= mostJumps && !patient:
		r.livelock()
	}
}

// persists reports whether a lock cycle has stood still for long enough. It is not fatal at once:
// in Go, any goroutine may unlock a mutex.
func (r *run) persists(cycle []*goroutine) bool {
	still := true
	for _, g := range cycle {
		if w := &g.watched; w.cycleSteps != g.Steps+1 {
			w.cycleSteps, w.cycleSince, still = g.Steps+1, shared.Now, false
		}
	}
	return still && (len(cycle) > 1 || shared.Now-cycle[0].watched.cycleSince > 10*second)
}
