package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// run is the state of one run. Its slices are kept from one to the next.
type run struct {
	runState
	all, vacant []*goroutine
	residents   []*goroutine
	statements  []*goStatement
	invariants  []invariant
	locks       lockTable
	clock       clock
	outcome     wire.Outcome
	// spoiled says that a run stopped a resident half way, so that later ones cannot be trusted.
	spoiled bool
}

// runState is the part of a run that starts from zero.
type runState struct {
	strategy strategy.Strategy
	moment   strategy.Moment
	steps    int
	print    uint64
	// nextCheck is the step after which the driver next looks at the run as a whole.
	nextCheck int
	over      bool
	// observed says that something looks at every step.
	observed bool
	// See Schedule.Coarse and strategy.Lazy.
	coarse, lazy bool
	recorder     *recorder
	profiler     *profiler
	guide        *strategy.Guide
	wanted       Wanted

	root                                      *goroutine
	last                                      *goroutine
	seed                                      uint64
	births, transients, readyCount, awayCount int
	// passing says that the strategy has already picked nobody at this moment.
	passing bool
	races   int
	// lastSite is where the last step was taken, and checkedAt the last step that invariants have seen.
	lastSite  *site
	checkedAt int
	watch     watch
	ending    ending
}

func booting() bool { return shared.Run == 0 }

func (r *run) begin(s *model.Schedule, detail wire.Detail, limit int64) {
	chosen, kind := strategies.For(s)
	r.runState = runState{strategy: chosen, seed: s.Seed, coarse: s.Coarse, nextCheck: checkInterval, races: rt.Races()}
	r.outcome = wire.Outcome{Facts: wire.Facts{Ended: r.outcome.Ended[:0], Observed: r.outcome.Observed[:0]}}
	r.moment.Slot, r.lastSite = -1, nowhere
	r.lazy = strategy.Lazy(s) && len(s.Points) == 0 // otherwise the strategy sees to it
	r.watch.begin(s.Patience, limit)
	r.clock.begin(s.Stall)
	shared.Live, shared.ClockReads, shared.Syscalls, shared.UsedRandom = 0, 0, 0, false
	shared.StackDepth = abi.SiteDepth
	r.guide, _ = r.strategy.(*strategy.Guide)
	if kind.NeedsRecorder() {
		detail = max(detail, wire.Recorded)
	}
	switch detail {
	case wire.Profiled:
		r.profiler = newProfiler()
	case wire.Traced:
		shared.StackDepth = abi.FullDepth
		fallthrough
	case wire.Recorded:
		r.recorder = newRecorder(detail == wire.Traced)
	}
	r.observed = r.recorder != nil || r.profiler != nil
	for _, g := range r.residents {
		r.all = append(r.all, g)
		r.enrol(g, len(r.all)-1)
		switch g.status {
		case away:
			r.awayCount++
		case ready, queued:
			g.status = blocked
			r.makeReady(g)
		}
	}
}

// end freezes what the run leaves behind.
func (r *run) end() {
	r.residents = r.residents[:0]
	for _, g := range r.all {
		switch {
		case g.status == ended:
			spare = append(spare, g)
		case g.resident:
			g.holds, g.acquiring = g.holds[:0], nil
			r.residents = append(r.residents, g)
		default:
			g.status, g.Hidden = frozen, true
			if g.State != abi.Away && g.Handle != nil {
				rt.Publish(&g.G)
			}
			abandoned++
		}
	}
	clear(r.all)
	clear(r.invariants)
	r.all, r.vacant, r.statements, r.invariants = r.all[:0], r.vacant[:0], r.statements[:0], r.invariants[:0]
	r.locks.reset()
	r.clock.end()
	keyAges.end()
}

// loop is the driver's part of a run.
func (r *run) loop() {
	for !r.over {
		r.checkInvariants()
		if r.steps >= r.nextCheck {
			r.checkpoint()
		}
		if r.clock.due() {
			r.fireDue()
		}
		if r.over {
			return
		}
		var next *goroutine
		if !r.passing {
			next = r.pick()
		}
		r.passing = false
		if next == nil {
			r.passTime()
			continue
		}
		r.beginStep(next)
		r.returnedFrom(rt.Resume(&next.G))
	}
}

// returnedFrom deals with the goroutine that has passed the turn to the driver.
func (r *run) returnedFrom(from *abi.G) {
	g := of(from)
	if g.suspended {
		g.suspended = false
		return
	}
	switch g.State {
	case abi.Ended:
		r.completeOperation(g)
		r.unready(g, ended)
		r.retire(g)
	case abi.Away:
		r.unready(g, away)
		r.awayCount++
		if r.recorder != nil && rt.BlockedStack(from) {
			g.waitStack = siteOf(g, abi.OpResume).stack
		}
	default:
		r.unready(g, blocked)
	}
	if r.recorder != nil {
		r.recorder.left(g)
	}
	r.finishStep(g)
	if shared.Born {
		r.adopt(g, g.site)
	}
	r.moment.Fresh = true
}
