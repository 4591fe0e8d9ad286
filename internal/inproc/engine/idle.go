package engine

// What happens when the strategy picks nobody: time passes, or the run ends.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

const (
	millisecond = 1e6
	second      = 1000 * millisecond
)

func (r *run) passTime() {
	if r.readyCount == 0 && r.reopenQueues() {
		return
	}
	if r.moment.CanStall && r.anyCanRun() {
		r.stall()
		return
	}
	if r.takeInbox() {
		return
	}
	if booting() && server != nil {
		r.over = true
		return
	}
	t := r.clock.firstWaking()
	if r.ending.returned && !r.worthSettling(t) {
		r.over = r.awayCount == 0 || r.transients == 0 || !r.awaitWorld(5*millisecond)
		return
	}
	if r.worldMayAct() {
		if r.keepPace(t) {
			return
		}
	} else if t == nil && (shared.Syscalls > 0 || booting()) && r.awaitWorld(2*millisecond) {
		return
	}
	switch {
	case t != nil:
		r.jump(t)
	case !booting():
		r.deadlock()
	default:
		r.awaitWorld(second)
	}
}

func (r *run) anyCanRun() bool {
	return r.readyCount > 0 && slices.ContainsFunc(r.all, (*goroutine).runnable)
}

// worldMayAct reports whether something beyond the run may wake a goroutine, at any real time.
func (r *run) worldMayAct() bool { return r.awayCount > 0 || shared.Outside != "" }

func (r *run) stall() {
	c, before := &r.clock, shared.Now
	c.stallLeft -= max(c.next-shared.Now, 1)
	c.stalled = true
	r.advance(c.next)
	if r.recorder != nil {
		r.recorder.stalled(shared.Now - before)
	}
}

func (r *run) jump(to *timer) {
	r.clock.jumps++
	r.ending.timed = r.ending.returned
	if r.guide != nil {
		r.guide.Jumped()
	}
	r.advance(to.when)
	if r.clock.jumps%jumpInterval == 0 && !booting() {
		r.checkWaiting()
	}
}

// takeInbox readies the goroutines that the world outside has finished with.
func (r *run) takeInbox() bool {
	if !rt.InboxFull() {
		return false
	}
	list := rt.TakeInbox()
	for at := list; at != nil; at = at.Link {
		if g := of(at); g.status != frozen {
			r.inexact(g)
		}
	}
	r.takeWoken(list)
	return true
}

func (r *run) inexact(g *goroutine) {
	if r.outcome.Inexact.Text != "" {
		return
	}
	what := "real I/O"
	if shared.Outside != "" {
		what = shared.Outside
	} else if g.status != away {
		what = "a finalizer or another goroutine of the runtime"
	}
	at := g.site.stack.Site()
	if g.waitStack != nil {
		at = g.waitStack.Site()
	}
	r.outcome.Inexact = model.Remark{Text: "it waits for " + what + ", whose timing racerepro does not control", At: at}
}

// awaitWorld waits up to d of real time for something to happen outside, and reports whether it did.
func (r *run) awaitWorld(d int64) bool {
	rt.AwaitInbox(d)
	return r.takeInbox()
}

// keepPace lets virtual time pass no faster than real time while the world outside may act, or
// every timeout would beat it. It reports whether there is no need to jump to t.
func (r *run) keepPace(t *timer) bool {
	const slice, patience = 100 * millisecond, 5 * second
	wait := int64(slice)
	if t != nil {
		wait = min(wait, t.when-shared.Now)
	}
	began := rt.RealTime()
	acted := r.awaitWorld(wait)
	waited := min(rt.RealTime()-began, wait)
	if t != nil && !acted && shared.Now+wait >= t.when {
		return false
	}
	shared.Now += waited
	r.checkRealTime()
	if t == nil && !acted && r.awayCount == 0 {
		r.watch.silence += waited
		return r.watch.silence < patience
	}
	return true
}

// worthSettling reports whether to wait for t although the test has returned. Goroutines get a
// moment to notice that they should stop, but a janitor must not make every run long.
func (r *run) worthSettling(t *timer) bool {
	const mostJumps = 64
	e := &r.ending
	return t != nil && r.transients > 0 && !e.failed && !r.worldMayAct() &&
		t.when-e.returnTime <= second && r.clock.jumps-e.returnJumps < mostJumps
}
