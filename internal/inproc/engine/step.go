package engine

// The hot path: from one step to the next.
//
// A step is an operation and the code after it, up to the goroutine's next scheduling point. There the
// engine finishes that step, picks who goes next, and begins theirs, all on the goroutine's own stack.
// So the turn usually passes straight to the next goroutine, or stays, and the driver is not involved.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// mostQuietOps bounds how long a goroutine can keep the turn inside library code, where it might spin.
const mostQuietOps = 20_000

// point is a scheduling point. It returns who runs next, or nil for the driver.
func point(at *abi.G) *abi.G {
	g := of(at)
	if g.Checking {
		return checkingPoint(g)
	}
	if g.acquiring != nil {
		r.locks.acquired(g)
	}
	s := g.reached.Next
	if s == nil || s.Hash != callsite.Hash(abi.Captured.Hash, g.Op) {
		s = capturedSite(g.Op)
		g.reached.Next = s
	}
	g.reached = s
	if s.Quiet {
		passed := passQuietly(g, &r.locks)
		if passed {
			if r.observed {
				r.observer.passed(g, s)
			}
			return at
		}
	}
	g.quietOps = 0
	r.finishStep(g)
	if shared.Born {
		r.adopt(g, s)
	}
	g.arrive(s)
	g.minor = g.isMinor(s)
	if r.notesGaps {
		g.noteGap()
	}
	g.Spinning = !g.AboutToWait() && g.spin.Observe(s.Hash, g.Op, g.Object, len(g.holds) > 0)
	r.moment.Current = &g.Task
	r.moment.Fresh = true
	if g.Op == abi.OpSleep {
		r.sleep(g)
	}
	if r.goesOn(g) && !r.needsDriver() && r.moment.Continues() {
		r.beginStep(g)
		return at
	}
	return r.handOver(g)
}

// goesOn reports whether g takes its next step without the strategy being asked.
func (r *run) goesOn(g *goroutine) bool {
	return r.coarse && (g.minor || r.readyCount == 1 && !r.clock.CanStall(shared.Now) || r.moment.Lazy && g.AboutToWait())
}

// left does the driver's work after a goroutine has blocked or ended. It runs on the system stack, which
// is small, so it declines if there are observers.
func left(at *abi.G) *abi.G {
	if r.observed || booting() {
		return nil
	}
	r.returnedFrom(at)
	return r.handOver(of(at))
}

func (r *run) needsDriver() bool {
	return r.over || r.alert || r.steps >= r.nextCheck || len(r.invariants.list) > 0 || r.clock.Due(shared.Now)
}

// handOver begins the step after g's, or returns nil to leave that to the driver.
func (r *run) handOver(g *goroutine) *abi.G {
	if !r.needsDriver() {
		next := r.pick()
		if next != nil {
			r.beginStep(next)
			return &next.G
		}
		r.passing = true
	}
	g.suspended = true
	return nil
}

// passQuietly lets an operation inside library code go ahead as part of the current step, if it can.
func passQuietly(g *goroutine, locks *lockTable) (passed bool) {
	switch g.Op {
	case abi.OpLock, abi.OpOnce:
		if (*abi.Mutex)(g.Sync).State&1 != 0 {
			return false
		}
	case abi.OpUnlock, abi.OpOnceDone:
		if locks.queued > 0 || len(g.holds) > 0 {
			locks.release(g)
		}
	}
	g.quietOps++
	return g.quietOps < mostQuietOps
}

// changes says which operations alter shared state, unless the hook found them idle. Like the other tables
// on this path, it has room for any byte, which spares a check of the index.
var changes = [1 << 8]bool{
	abi.OpSend: true, abi.OpRecv: true, abi.OpClose: true, abi.OpSelect: true, abi.OpSpawned: true,
	abi.OpGroupAdd: true, abi.OpGroupDone: true, abi.OpOnceDone: true, abi.OpMapStore: true,
	abi.OpStore: true, abi.OpAdd: true, abi.OpCompareAndSwap: true, abi.OpNet: true, abi.OpWrite: true, abi.OpCheck: true,
	abi.OpSetenv: true, abi.OpSyscall: true,
}

// finishStep takes stock once g has reached its next point, blocked or ended.
func (r *run) finishStep(g *goroutine) {
	if changes[g.did] && !g.Idle {
		r.watch.Progressed = true
		g.spin.Reset()
	}
	g.did = abi.OpResume
	woken := shared.Woken
	if woken != nil {
		shared.Woken = nil
		if woken.Link == nil && of(woken).status == blocked { // the usual case
			r.wake(of(woken))
		} else {
			r.takeWoken(woken)
		}
	}
	if r.observed {
		r.observer.stepped(g)
	}
	if r.cluster != nil {
		r.afterStep(g)
	}
}

// pick asks the strategy who goes next. It returns nil if time is to pass.
func (r *run) pick() *goroutine {
	m := &r.moment
	m.CanStall = r.clock.CanStall(shared.Now)
	if r.observed {
		r.observer.picking()
	}
	if r.imposes() {
		if g := r.impose(); g != nil {
			return g
		}
	}
	for {
		t := r.strategy.Next(m)
		m.Fresh = false
		if t == nil || t.CanRun() {
			return ofTask(t)
		}
		r.unready(ofTask(t), queued)
		r.locks.enqueue(ofTask(t))
	}
}

// imposes reports whether the engine picks in the strategy's place. It does the same in a replay, so such
// a pick needs no recording.
func (r *run) imposes() bool { return r.fairness.heir != nil || r.watch.Suspect() }

func (r *run) impose() *goroutine {
	heir := r.fairness.heir
	if heir != nil && heir.runnable() {
		r.unlist("who gets a mutex that a goroutine has starved for", heir.site)
		return heir
	}
	r.fairness.heir = nil
	if !r.watch.Suspect() {
		return nil
	}
	r.unlist("the order of goroutines that have long changed nothing", r.lastSite)
	return r.all.shuffle(r.moment.Current, r.steps)
}

// preempts reports whether the strategy has picked g although the default policy would have stayed with another.
func (r *run) preempts(g *goroutine) bool {
	return r.moment.Continues() && r.moment.Current != &g.Task && !r.imposes()
}

func (r *run) beginStep(g *goroutine) {
	r.steps++
	sum := (r.print ^ (g.hash + g.site.Key + opKeys[g.Op])) * 0x9e3779b97f4a7c15
	r.print = sum ^ sum>>29
	if r.observed {
		r.observer.stepping(g)
	}
	if r.scout.counts(g) {
		r.scout.stepping(g)
	}
	if g != r.last {
		r.last = g
		r.moment.Slot = g.Slot
		r.moment.Streak = 0
		if shared.Live > abi.Crowd {
			r.lookAhead()
		}
	}
	r.moment.Streak++
	r.lastSite = g.site
	g.Steps++
	g.did = g.Op
	g.Idle = false
	g.lastActive, g.lastStep = shared.Now, r.steps
	if isLockOp(g.Op) {
		r.watch.Locked = true
		r.fairness.heir = nil
		r.locks.beginOperation(g)
	} else if g.Op == abi.OpYield {
		r.watch.Yielded = true
	}
}

// opKeys makes fingerprints depend on the names of operations, not on their numbers.
var opKeys = func() (keys [1 << 8]uint64) {
	for op := range abi.OpCount {
		keys[op] = model.Hash(model.OpName(op))
	}
	return keys
}()
