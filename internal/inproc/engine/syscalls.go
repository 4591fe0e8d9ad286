package engine

// The driver's part in a system call: its scheduling point, what package kernel makes of it, and its cost
// in virtual time. See abi.Call for why the goroutine cannot do this itself.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/kernel"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// files outlasts runs, as descriptors may.
var files struct {
	kernel.Process
	unseenCloses uint64
}

// call is what the engine keeps of a goroutine's system calls.
type call struct {
	pending kernel.Pending
	wait    kernel.Wait
	// quiet says that a library makes it for reasons of its own, perhaps only in a first run.
	quiet bool
	// A call on the descriptor paidFor needs no point in the goroutine's step paidIn, which began with a use of it.
	paidFor, paidIn int
	// stepped is the goroutine's latest step to have begun with a call.
	stepped int
	// polled is its latest step in which a call has ended, so that the pollers have been looked at.
	polled int
}

// takeOver deals with the goroutine that has passed the turn to the driver. The turn may go back and
// forth a few times first, if that was for a system call.
func (r *run) takeOver(from *abi.G) {
	for from.Call.Asks {
		from.Call.Asks = false
		next := r.serve(of(from))
		if next == nil {
			break
		}
		from = rt.Resume(next)
	}
	r.returnedFrom(from)
}

// serve takes g's call as far as it can. It returns who runs next, or nil if g waits or the driver must decide.
func (r *run) serve(g *goroutine) *abi.G {
	if files.unseenCloses != shared.UnseenCloses {
		files.unseenCloses = shared.UnseenCloses
		files.Forget()
	}
	c := &g.Call
	if c.Stage == abi.Arrived {
		c.Stage = abi.Picked
		if next, paused := r.arriveAtCall(g); paused {
			return next
		}
	}
	for {
		if c.Stage == abi.Picked && !r.prepareCall(g) {
			return nil
		}
		if c.Stage != abi.Returned {
			return &g.G
		}
		effect := files.Finish(c, &g.call.pending, r.worldOf(g))
		g.Idle = g.Idle && !effect.Progress
		if !kernel.Private(c) || g.call.polled != g.Steps { // an open brings several private calls, which make nothing ready
			g.call.polled = g.Steps
			r.pollers.wakeReady(r, effect.Unlocks)
		}
		r.checkDisks(g.site)
		if !effect.Again {
			c.Stage = abi.Done
			return r.charge(g, effect.Took)
		}
		c.Stage = abi.Picked
		if effect.Wait.For != 0 {
			r.pollers.add(g, effect.Wait)
			return nil
		}
		if effect.Pauses {
			g.Op, g.Object = abi.OpSyscall, kernel.Object(c)
			rt.BlockedStack(&g.G)
			if next := point(&g.G); next != &g.G {
				return next
			}
		}
	}
}

// arriveAtCall is the scheduling point, unless the call needs none. If paused, next has the turn.
func (r *run) arriveAtCall(g *goroutine) (next *abi.G, paused bool) {
	c := &g.Call
	paid := g.call.paidIn == g.Steps && kernel.Covers(c, g.call.paidFor)
	if paid || kernel.Private(c) || c.Trap == abi.TrapAwait || c.Trap == abi.TrapRouse {
		if paid {
			g.call.paidIn = none
		}
		return nil, false
	}
	g.Op, g.Object = abi.OpSyscall, kernel.Object(c)
	before := r.steps
	next = point(&g.G)
	g.call.quiet = next == &g.G && r.steps == before
	return next, next != &g.G
}

// prepareCall reports whether g can go on with its call, whose turn it is.
func (r *run) prepareCall(g *goroutine) bool {
	c := &g.Call
	fd := int(c.Args[0])
	if g.did == abi.OpSyscall && g.call.stepped != g.Steps {
		g.Idle, g.call.stepped = true, g.Steps // until the call proves otherwise
	}
	switch c.Trap {
	case abi.TrapUse:
		g.call.paidFor, g.call.paidIn = fd, g.Steps
	case abi.TrapRouse:
		r.pollers.wakeIf(r, func(w kernel.Wait) bool { return w.FD == fd && w.For != kernel.Unlocked })
	case abi.TrapAwait:
		c.Stage = abi.Done
		g.call.paidFor, g.call.paidIn = fd, g.Steps+1 // to resume is a step already
		return r.awaitDescriptor(g, files.Await(fd, kernel.Readable+kernel.Event(c.Args[1])), int64(c.Args[2]))
	default:
		wait := files.Prepare(c, &g.call.pending, r.worldOf(g))
		if wait.For != 0 {
			r.pollers.add(g, wait)
		}
		return wait.For == 0
	}
	c.Stage = abi.Done
	return true
}

// awaitDescriptor sets g aside until the wait is over, or until the deadline unless that is 0. It reports
// whether there is no need to.
func (r *run) awaitDescriptor(g *goroutine, wait kernel.Wait, deadline int64) bool {
	if files.Poll([]kernel.Wait{wait}, 0)[0] {
		g.call.paidIn = none
		return true
	}
	r.pollers.add(g, wait)
	if deadline != 0 {
		g.sleep = timer{When: deadline, Owner: g.ID, Event: alarm{sleeper: g, resident: g.resident}}
		r.clock.Add(&g.sleep, shared.Now)
	}
	return false
}

func (r *run) worldOf(g *goroutine) kernel.World {
	w := kernel.World{Now: shared.Epoch + shared.Now, Shared: shared.Outside != "", Caller: g}
	if hosts.Current != nil {
		w.Host = hosts.Engine.Of(&g.G)
	}
	if w.Host != nil {
		w.Now += w.Host.Skew
	}
	return w
}

// OrderListing lets the strategy order a folder's entries, unless the standard library sorts them next.
func (g *goroutine) OrderListing(n int) []int {
	sorted := g.call.quiet || slices.ContainsFunc(g.site.Stack, func(f model.Frame) bool {
		return f.Origin == model.Standard && slices.Contains([]string{"ReadDir", "readDirNames", "glob", "removeAllFrom"}, f.Func)
	})
	if sorted {
		return nil
	}
	const mostListed = 4
	return permutation(n, mostListed, func(alternatives int, sampled bool) int {
		if sampled {
			r.unlist("the order of a folder with more than 4 entries", g.site)
		}
		if sampled && r.listing || alternatives < 2 {
			return 0
		}
		return r.choose(g, g.site, abi.ChooseListing, alternatives)
	})
}

// charge lets the time pass that g's call has taken, and returns who runs next.
//
// Real goroutines work side by side, and here time passes for all while one does. So that none is held
// up for long without a stall, a goroutine that has had its share pays by sleeping, and the others catch up.
func (r *run) charge(g *goroutine, took int64) *abi.G {
	if g.call.quiet || kernel.Private(&g.Call) {
		return &g.G
	}
	if r.fairness.affords(took, r.readyCount == 1) {
		r.spend(took)
		return &g.G
	}
	r.unlist("the order of steps while a goroutine does milliseconds of work in the kernel", g.site)
	g.Op, g.Object, g.Amount = abi.OpSleep, 0, took
	rt.BlockedStack(&g.G)
	return point(&g.G)
}

// chargeInStep is charge for a call that is in the middle of a step, and so cannot sleep. It is free if it would hold another up.
func chargeInStep(took int64) {
	if r.readyCount == 1 && shared.Woken == nil {
		r.spend(took)
	}
}

// spend lets time pass as work is done, which is no stall.
func (r *run) spend(took int64) {
	shared.Now += took
	r.locks.timePassed(shared.Now)
}
