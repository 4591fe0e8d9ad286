package engine

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/clock"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// run is the state of one run. Its slices are kept from one to the next.
type run struct {
	runState
	// all is indexed by slot. The slots of those in vacant may be given to new goroutines.
	all, vacant goroutines
	residents   goroutines
	awake       awake
	statements  []*callsite.GoStatement
	invariants  invariants
	locks       lockTable
	clock       clock.Clock[alarm]
	// lagging holds the timers that lag while a select waits for them.
	lagging []*timer
	pollers pollers
	scout   scout
	outcome wire.Outcome
	// spoiled says that a run stopped a resident half way, so that later ones cannot be trusted.
	spoiled bool
}

// runState is the part of a run that starts from zero.
type runState struct {
	strategy strategy.Strategy
	// forecaster is the strategy, or nil.
	forecaster strategy.Forecaster
	moment     strategy.Moment
	steps      int
	print      uint64
	// nextCheck is the step after which the driver next looks at the run as a whole.
	nextCheck int
	over      bool
	// See Schedule.Coarse.
	coarse bool
	// notesGaps says that Task.Gap is kept up, which most runs can spare.
	notesGaps bool
	// profiled holds the objects that the profiler keeps alive, if there is one.
	profiled map[uintptr]*objectUse
	// passing says that the strategy has already picked nobody at this moment.
	passing bool
	// alert asks for the driver after the step in progress, which has a mutex to hand over or timers to look at.
	alert bool
	// firing says that a timer, not the last step, is waking goroutines.
	firing bool
	// recorded says that goroutines have paths, and steps and choices have places.
	recorded bool
	traced   bool
	// listing says that the strategy tries every alternative of a choice.
	listing bool
	audience

	// root runs the test, and last took the last step, at lastSite.
	root, last *goroutine
	lastSite   *site
	seed       uint64
	// births counts all goroutines so far, and transients the living ones that are no residents.
	births, transients int
	readyCount         int
	watch              livelock.Watch
	outside            outside
	judge              judge
	fairness           fairness
	unknowns           unknowns
	survey             survey
	wanted             Wanted
	// deadline is the real time at which the run is given up, or 0.
	deadline int64
	// stallBudget is what the run began with, and cutoff the step at which it counts as endless, or 0.
	stallBudget int64
	cutoff      int
	// contested is Schedule.Steps.
	contested int
	process   *process
	cluster   *cluster
	faults    faults
	// goalsMet holds the hash of each name that sched.Sometimes has had as true.
	goalsMet []uint64
	// testMoved is when the test's own goroutine was last seen to have taken a step.
	testMoved progress
	// choicePlace identifies the choice in progress, in recorded runs.
	choicePlace model.Place
}

func booting() bool { return shared.Run == 0 }

func (r *run) begin(s *model.Schedule, detail wire.Detail, limit int64) {
	chosen, kind := strategies.For(s)
	if kind.NeedsRecorder() || s.FixedFaults {
		detail = max(detail, wire.Recorded)
	}
	r.runState = runState{}
	r.strategy = chosen
	r.forecaster, _ = chosen.(strategy.Forecaster)
	r.seed = s.Seed
	r.contested = s.Steps
	if booting() {
		r.process = bootProcess
	}
	r.coarse = s.Coarse
	r.stallBudget = s.Stall
	r.cutoff = s.Cutoff.Steps
	r.moment.Lazy = strategy.Lazy(s) && len(s.Points) == 0 // otherwise the strategy sees to it
	r.notesGaps = kind.NeedsGaps(s) || booting()           // residents carry theirs into a run
	r.recorded = detail >= wire.Recorded
	r.traced = detail == wire.Traced
	r.faults.schedule, r.faults.draws = s, kind.DrawsFaults() && !s.FixedFaults
	_, r.listing = chosen.(*strategy.Guide)
	shared.WatchesSyscalls = false
	r.audience = audienceFor(r, detail)
	r.scout.begin(r, s, detail)
	r.moment.Slot = -1
	r.lastSite = nowhere
	r.nextCheck = livelock.Interval
	if limit > 0 {
		r.deadline = rt.RealTime() + limit
	}
	r.outcome = wire.Outcome{Facts: wire.Facts{Ended: r.outcome.Ended[:0], Observed: r.outcome.Observed[:0]}}

	r.outside.run = r
	r.judge.run = r
	r.judge.earlierRaces = rt.Races()
	r.watch.Begin(s.Patience)
	r.clock.Begin(shared.Now, s.Stall, shared.Rules)
	r.locks.begin(r, r.audience, !booting())
	r.locks.timePassed(shared.Now)

	shared.Live, shared.ClockReads, shared.Syscalls = 0, 0, 0
	shared.UsedRandom = false
	shared.ListedKeys, shared.TempNames = 0, 0
	shared.LongestStep = s.Cutoff.StepTime
	shared.StackDepth = abi.SiteDepth
	if detail == wire.Traced {
		shared.StackDepth = abi.FullDepth
	}

	for _, g := range r.residents {
		r.all = append(r.all, g)
		r.enrol(g, len(r.all)-1)
		switch g.status {
		case away:
			r.outside.away++
		case ready, queued:
			g.status = blocked
			r.makeReady(g)
		}
	}
}

// end freezes what the run leaves behind.
func (r *run) end() {
	if r.cluster != nil {
		r.endCluster()
	}
	r.residents = r.residents[:0]
	for _, g := range r.all {
		switch {
		case g.status == ended:
			spare = append(spare, g)
		case g.resident:
			g.holds = g.holds[:0]
			g.acquiring = nil
			r.residents = append(r.residents, g)
		default:
			g.status = frozen
			g.Hidden = true
			r.spoiled = r.spoiled || g.Loops
			if g.State != abi.Away && g.Handle != nil {
				rt.Publish(&g.G)
			}
			abandoned++
		}
	}
	clear(r.all)
	r.all = r.all[:0]
	r.vacant = r.vacant[:0]
	r.awake.reset()
	r.statements = r.statements[:0]
	r.invariants.end()
	r.locks.end()
	r.clock.End(ofResident)
	r.pollers.end()
	r.scout.objects.forget()
	clear(r.lagging)
	r.lagging = r.lagging[:0]
	keyAges.end()
	rt.EmptyPools()
	r.endProcess()
}

// loop is the driver's part of a run.
func (r *run) loop() {
	for !r.over {
		if len(r.invariants.list) > 0 {
			r.invariants.check(r)
		}
		if r.steps >= r.nextCheck {
			r.checkpoint()
		}
		if r.clock.Due(shared.Now) {
			r.clock.FireDue(&shared.Now, r.fireBetweenSteps)
		}
		if r.alert {
			r.catchUp()
			if r.cluster != nil && !r.over {
				r.attendCluster()
			}
			r.attend()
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
		r.takeOver(rt.Resume(&next.G))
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
		if g.acquiring != nil {
			r.locks.acquired(g)
		}
		r.unready(g, ended)
		r.retire(g)
	case abi.Away:
		r.unready(g, away)
		*r.outside.countOf(g)++
	default:
		r.unready(g, blocked)
	}
	if r.observed {
		r.observer.left(g)
	}
	r.finishStep(g)
	if shared.Born {
		r.adopt(g, g.site)
	}
	r.moment.Fresh = true
}

// stop ends the run in the middle of g's step. The caller then passes the turn to the driver.
func (r *run) stop(g *goroutine) {
	r.finishStep(g)
	r.adopt(g, g.site)
	r.over = true
	g.suspended = true
	r.spoiled = r.spoiled || g.resident
}

// conclude completes the outcome once the run is over.
func (r *run) conclude() {
	o := &r.outcome
	r.judge.conclude()
	o.Steps, o.Fingerprint = r.steps, r.print
	if cut := r.judge.cut; cut.Steps > 0 {
		o.Steps, o.Fingerprint = cut.Steps, cut.Fingerprint
	}
	o.Syscalls = shared.Syscalls > 0
	o.ReadClock = shared.ClockReads > 0
	r.survey.conclude(r)
	r.outside.conclude(o)
	environment.conclude(o, r.recorded)
	o.KeepsState = o.KeepsState || slices.ContainsFunc(r.residents, func(g *goroutine) bool { return g.Steps > 0 })
	r.tellFault()
	r.observer.conclude(o)
	r.faults.conclude(o)
	r.concludeUnknowns(o)
}
