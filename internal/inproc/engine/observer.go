package engine

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// An observer is told what happens in a run, and adds what it makes of that to the outcome. A run
// takes the same steps whoever observes it. Most runs have none.
type observer interface {
	// born: g has joined the run. renamed: it has called sched.Name.
	born(g *goroutine)
	renamed(g *goroutine)
	// moving: g is about to become ready, or to stop being so.
	moving(g *goroutine, to status)
	// enabled: the step in progress, or a timer, has started or woken g.
	enabled(g *goroutine)

	// picking: the strategy is about to be asked who goes next.
	picking()
	// stepping: g's step has been counted. The run's moment and its last goroutine are still those before it.
	stepping(g *goroutine)
	// left: g's step has ended with g blocked, away or ended. stepped follows, as it does every step.
	left(g *goroutine)
	stepped(g *goroutine)

	// passed: g goes through an operation or a choice in library code, within its step.
	passed(g *goroutine, at *site)

	// choosing: the strategy is about to be asked for a choice. departed: it did not take the usual alternative.
	choosing(g *goroutine, at *site, kind abi.Choice)
	departed(c choice)

	// stalled: d has passed although a goroutine could run. jumping: time is about to pass, since none can.
	stalled(d int64)
	jumping()
	// delayed: d has passed in the middle of a step.
	delayed(d int64)

	acquired(g *goroutine, h *hold)
	released(h *hold)
	logged(text string)
	invariantDeclared()

	// conclude: the run is over, and the outcome has its steps and findings.
	conclude(o *wire.Outcome)
}

// audience is whoever observes a run.
type audience struct {
	// observed is false if the observer is unconcerned. The hot path then saves itself the calls.
	observed bool
	observer observer
}

func audienceFor(run *run, detail wire.Detail) audience {
	var list observers
	switch detail {
	case wire.Profiled:
		list = observers{newProfiler(run), newMeetings(run)}
	case wire.Recorded:
		list = observers{&recorder{run: run}, debugger{run: run}}
	case wire.Traced:
		list = observers{&recorder{run: run}, newTracer(run), debugger{run: run}}
	}
	if guide, ok := run.strategy.(*strategy.Guide); ok {
		guide.CallAccesses = files.Accesses
		list = append(list, guideObserver{run: run, guide: guide}, newMeetings(run))
	}
	switch len(list) {
	case 0:
		return audience{observer: unconcerned{}}
	case 1:
		return audience{observed: true, observer: list[0]}
	}
	return audience{observed: true, observer: list}
}

// userPrinter sums up the steps in the user's own code, in any order. The profiler and the recorder embed it.
// It leaves out wakings: whether an operation has to wait depends on how long libraries take over their caches.
type userPrinter struct {
	unconcerned
	sum uint64
}

func (p *userPrinter) stepping(g *goroutine) {
	if g.site.Innermost == model.User && !g.resident && g.Op != abi.OpResume {
		p.sum += strategy.Mix(g.site.Key)
	}
}

func (p *userPrinter) conclude(o *wire.Outcome) { o.UserPrint = p.sum }

// guideObserver tells the strategy of an exhaustive search what its picks led to.
type guideObserver struct {
	unconcerned
	run   *run
	guide *strategy.Guide
}

func (w guideObserver) enabled(g *goroutine) { w.guide.Enabled(&g.Task) }

func (w guideObserver) jumping() { w.guide.Jumped() }

// An invariant sees the state between any two steps, so no two commute.
func (w guideObserver) invariantDeclared() { w.guide.Unreduced = true }

func (w guideObserver) conclude(o *wire.Outcome) {
	o.Log = w.guide.Log()
	if w.guide.Spun {
		w.run.unlist("how long a spinning goroutine goes on", nowhere)
	}
}
