package engine

// Faults as choices.
//
// A chance for a fault has a place, like any choice, and a pick of 0 stands for no fault. A searching
// run takes its picks from strategy.Injector, and any other from its schedule's departures. Either way
// they are recorded as departures, so that replay, shrinking and verify need to know nothing of faults.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// injector keeps its memory from run to run.
var injector strategy.Injector

// faults is a run's share of all this.
type faults struct {
	schedule *model.Schedule
	// draws says that the injector decides. Otherwise the schedule's outages are in following, by the step
	// that they follow, and its other picks in given.
	draws     bool
	following map[model.Place][]model.Departure
	given     map[model.Place]int
	// offered says that the run has had a chance, and so has reset the injector.
	offered bool
	// latest is the place of the fault that struck last, and outcomes counts the questions about that.
	latest   model.Place
	outcomes int
	// clauses go into the sentence of the next fault to be traced, which is described if that is set.
	clauses   []string
	described *model.Fault
}

func (f *faults) prepare() {
	if f.offered {
		return
	}
	f.offered = true
	injector.Reset(f.schedule, f.draws)
	if f.draws {
		return
	}
	f.following, f.given = map[model.Place][]model.Departure{}, map[model.Place]int{}
	for _, d := range f.schedule.Departures {
		step, isOutage := d.FollowedStep()
		if isOutage {
			f.following[step] = append(f.following[step], d)
		} else if d.IsFault() || d.IsOutcome() {
			f.given[d.Place] = d.Pick
		}
	}
}

func (f *faults) conclude(o *wire.Outcome) {
	if f.offered {
		o.Profile.Chooses = true
		o.Profile.Exposure = injector.Exposure()
	}
}

// offer reports whether the injector takes a chance, and with which kind.
func (r *run) offer(kinds strategy.Kinds, site uint32, weight int) (kind hosts.Fault, strikes bool) {
	r.faults.prepare()
	kind, strikes = injector.Offer(strategy.Chance{Kinds: kinds, Site: site, Weight: weight, Now: shared.Now - r.clock.Start()})
	if strikes {
		r.scout.milestone(uint64(site)<<8|uint64(kind), false)
	}
	return kind, strikes
}

// placeOf counts g's arrival at a chance, in a recorded run.
func (r *run) placeOf(g *goroutine, s *site, what string) model.Place {
	if !r.recorded {
		return model.Place{}
	}
	return g.visit(s, what)
}

// depart records a pick other than 0.
func (r *run) depart(at model.Place, pick int) {
	r.print = strategy.Mix(r.print + uint64(pick))
	r.choicePlace = at
	r.observer.departed(choice{kind: abi.ChooseFault, pick: pick})
}

// strikesIn is a chance within g's step. It returns 0, or the way that the fault takes, from 1.
func (r *run) strikesIn(g *goroutine, s *site, kind hosts.Fault, name string, ways int) (way int) {
	var at model.Place
	if r.recorded {
		at = g.visit(s, strings.TrimSpace(model.FaultWhat(kind)+" "+name))
	}
	_, strikes := r.offer(strategy.Only(kind), s.Fine+g.lifeKey()+uint32(model.Hash(name))+uint32(kind), strategy.Heavy)
	switch {
	case r.listing:
		way = r.strategy.Choose(strategy.Question{N: 1 + ways})
	case strikes:
		way = 1 + injector.Below(ways)
	default:
		way = r.faults.given[at]
	}
	if way < 1 || way > ways {
		return 0
	}
	r.depart(at, way)
	r.beginFault(at)
	return way
}

// beginFault makes the fault at this place the one that outcomes and clauses are about.
func (r *run) beginFault(at model.Place) {
	r.tellFault()
	r.faults.latest, r.faults.outcomes = at, 0
}

// outcomeOfFault picks one of n.
func (r *run) outcomeOfFault(n int) (pick int) {
	f := &r.faults
	f.prepare()
	f.outcomes++
	var at model.Place
	if r.recorded {
		at = model.OutcomeOf(f.latest, f.outcomes)
	}
	switch {
	case n < 2:
	case r.listing:
		pick = r.strategy.Choose(strategy.Question{N: n})
	case f.draws:
		pick = injector.Outcome(n)
	default:
		pick = min(f.given[at], n-1)
	}
	if pick > 0 {
		r.depart(at, pick)
	}
	return max(pick, 0)
}

// describeFault sets the latest fault aside for the trace, so that clauses can still be added.
func (r *run) describeFault(f model.Fault) {
	r.tellFault()
	if r.traced {
		r.faults.described = &f
	}
}

func (r *run) addClause(clause func() string) {
	if r.faults.described != nil {
		r.faults.clauses = append(r.faults.clauses, clause())
	}
}

// tellFault hands the described fault to the trace. It must come before the next step begins.
func (r *run) tellFault() {
	f := &r.faults
	if f.described == nil {
		return
	}
	clauses := slices.DeleteFunc(append([]string{f.described.Detail}, f.clauses...), func(c string) bool { return c == "" })
	f.described.Detail = strings.Join(clauses, "; ")
	r.traceFault(*f.described)
	f.described, f.clauses = nil, nil
}

// maybe is sched.Maybe.
func maybe(name string) (strikes bool) {
	g := of(rt.Current())
	rt.Capture()
	rt.Hide()
	defer rt.Show()
	if g == &driver || r.judge.returned {
		return false
	}
	at := capturedSite(choiceOps + abi.Op(abi.ChooseFault))
	strikes = r.strikesIn(g, at, hosts.Maybe, name, 1) > 0
	if strikes {
		r.describeFault(model.Fault{What: "fault " + strconv.Quote(name), At: at.Near, Injected: true})
		r.tellFault()
	}
	return strikes
}
