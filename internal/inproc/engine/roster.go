package engine

// How goroutines join a run, become ready or not, and leave it.
//
// The strategy knows exactly those whose status is ready, and readyCount counts them.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// spare holds the records of goroutines that have ended, for later runs.
var spare goroutines

// reuseSlotsAbove keeps a small run's goroutines in order of birth, and a long run's memory bounded.
const reuseSlotsAbove = 1024

func (r *run) newGoroutine(l lineage, spawn *site) *goroutine {
	var g *goroutine
	slot := len(r.all)
	switch {
	case slot >= reuseSlotsAbove && len(r.vacant) > 0:
		g = r.vacant.pop()
		slot = g.Slot
	case len(spare) > 0:
		g = spare.pop()
		r.all = append(r.all, g)
	default:
		g = new(goroutine)
		r.all = append(r.all, g)
	}
	channels, holds := g.Channels, g.holds[:0]
	*g = goroutine{}
	g.Channels, g.holds = channels, holds
	if cap(holds) == 0 {
		g.holds = g.firstHold[:0]
	}
	g.lineage = l
	g.site, g.reached = nowhere, nowhere
	g.spawn, g.Spawn = spawn, spawnOf(spawn)
	r.enrol(g, slot)
	statement := spawn.Statement
	if !l.resident && statement != nil {
		if statement.Run != shared.Run {
			statement.Run = shared.Run
			statement.Alive = 0
			r.statements = append(r.statements, statement)
		}
		statement.Alive++
	}
	g.status = blocked
	r.makeReady(g)
	return g
}

// enrol makes g a member of this run.
func (r *run) enrol(g *goroutine, slot int) {
	g.Forget()
	g.Slot = slot
	r.awake.makeRoom(slot)
	g.ID = r.births
	g.Path = g.path
	g.Random = strategy.Mix(r.seed ^ g.hash)
	g.lastActive = shared.Now
	g.Steps, g.lastStep, g.choices = 0, 0, 0
	g.watched = watched{}
	g.notes = nil
	g.call.paidIn, g.call.stepped = none, none
	r.births++
	shared.Live++
	if !g.resident {
		r.transients++
	}
	if r.observed {
		r.observer.born(g)
	}
	if g.host != nil {
		g.Life = g.host.life
		r.traceHost(g, g.host.Name)
	}
}

// adopt takes in the goroutines that parent has started, at the given site.
func (r *run) adopt(parent *goroutine, at *site) {
	for shared.Born {
		r.adoptAs(parent.nextChild(r.recorded), at)
	}
}

func (r *run) adoptAs(l lineage, at *site) {
	g := r.newGoroutine(l, at)
	rt.TakeBorn(&g.G)
	r.observer.enabled(g)
}

func (r *run) makeReady(g *goroutine) {
	if g.host != nil && g.host.paused {
		r.holdBack(g)
		return
	}
	if r.observed {
		r.observer.moving(g, ready)
	}
	if g.status != queued { // whether it was depends on the strategy
		g.readyAt = r.steps
	}
	g.status = ready
	r.awake.add(g.Slot)
	r.readyCount++
	r.strategy.Ready(&g.Task)
}

func (r *run) unready(g *goroutine, to status) {
	if r.observed {
		r.observer.moving(g, to)
	}
	g.status = to
	r.readyCount--
	r.strategy.Unready(&g.Task)
	if r.moment.Current == &g.Task {
		r.moment.Current = nil
	}
}

// wake readies a goroutine that was blocked in an operation.
func (r *run) wake(g *goroutine) {
	if g.Op != abi.OpResume {
		g.Waited = g.Op
	}
	g.Op = abi.OpResume
	g.Gate = nil
	g.Spinning = false
	r.makeReady(g)
	if r.observed {
		r.observer.enabled(g)
	}
}

// takeWoken readies the goroutines on a list, in the order in which they joined it.
func (r *run) takeWoken(latest *abi.G) {
	for next := reversed(latest); next != nil; {
		g := of(next)
		next = g.Link
		g.Link = nil
		switch {
		case g.status == frozen:
			r.outcome.Foreign = r.outcome.Foreign || g.State == abi.Held
		case g.status == away && g.Handle == nil: // it ended without reaching another hook
			*r.outside.countOf(g)--
			r.retire(g)
		case g.status == away:
			*r.outside.countOf(g)--
			g.Loops = false
			r.wake(g)
		default:
			r.wake(g)
		}
	}
}

func reversed(list *abi.G) *abi.G {
	var done *abi.G
	for list != nil {
		rest := list.Link
		list.Link = done
		done = list
		list = rest
	}
	return done
}

// retire notes that g, no longer known to the strategy, has ended.
func (r *run) retire(g *goroutine) {
	g.status = ended
	shared.Live--
	r.watch.Progressed = true
	if !g.resident {
		r.transients--
		if g.spawn.Statement != nil {
			g.spawn.Statement.Alive--
		}
	}
	if len(g.holds) == 0 && g != r.root && !g.leftover {
		r.vacant = append(r.vacant, g)
	}
}
