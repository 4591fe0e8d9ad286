// Package shrink turns a failing run into one with as few faults, preemptions, stalls and other choices as
// it can find that still fails in the same way, and finds the two operations whose order decides it.
//
// It writes the run as a Plan: the waits of its goroutines, and its choices. All of them together repeat
// the run, and with none the default policy has its way. It takes away as many as it can (simplify.go), and
// moves those that preempt to where they do not (rearrange.go), and faults to where they need no others (faults.go).
// In a large program any such edit may change all that follows, so it also searches afresh, with one to
// three waits that are drawn from the failure's causal past (suspects.go, afresh.go), with other
// choices (choices.go), and from other runs that fail alike (rivals.go).
//
// No decision depends on the time, so within its budget the result is the same on any machine.
package shrink

import (
	"cmp"
	"context"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// Plan is what a run of model.Waiting is to do beyond the default policy.
type Plan struct {
	Waits   []model.Wait
	Choices []model.Departure
}

// PlanOf returns the plan that repeats a recorded run.
func PlanOf(r *model.Record) Plan { return Plan{waitsOf(r.Turns), r.Choices()} }

func waitsOf(turns []model.Turn) []model.Wait {
	waits := make([]model.Wait, len(turns))
	for i := range turns {
		waits[i] = turns[i].Wait
	}
	return waits
}

// Schedule returns the schedule that follows p, with the seed and the limits of another.
func (p Plan) Schedule(like *model.Schedule) model.Schedule {
	s := (&model.Record{Slow: true}).Script(like)
	s.Strategy, s.Waits, s.Departures = model.Waiting, p.Waits, p.Choices
	return s
}

// Failure is a run that has gone wrong.
type Failure struct {
	*model.Course
	// Step is the number of the step that showed it, and Parties are the indexes of the goroutines involved.
	Step    int
	Parties []int
}

// Start is a failure, and the means to vary its run.
type Start struct {
	Failure
	// Seed is that of the program's own random numbers, which all its variants share.
	Seed uint64
	// Try makes a run of the plan, and returns it if it fails in the same way. It counts the steps of any run.
	Try func(Plan) (_ *Failure, steps int)
}

// Task is a failure to shrink.
type Task struct {
	// Start has a trace.
	Start
	// Another, if set, makes a new random run, and returns it if it fails in the same way.
	Another func() (_ *Start, steps int)
	// Budget limits the runs, apart from a few at the end. So does the context.
	Budget Budget
	// Strict gives up if the plan of the whole run does not fail. The caller then has a better Try to offer.
	Strict bool
}

// Result is the simplest failing run that was found.
type Result struct {
	Plan Plan
	// Seed is that of the Start from which it comes.
	Seed uint64
	// Better says that it is simpler than the one given. Otherwise Plan means nothing.
	Better bool
	// CutShort says that the budget or the time ran out while there was still something to take away.
	CutShort bool
	// Unfaithful says that a Strict task was given up.
	Unfaithful bool
	Attempts   int
}

type shrinker struct {
	ctx  context.Context
	task Task
	lineage
	// used counts the runs, up to the budget.
	used   *Spending
	budget Budget
	// effort is how many edits in a row may be in vain before another kind has its turn. starved says that this has happened.
	effort  int
	starved bool
	hashing maphash.Seed
}

// lineage is what has come of one Start.
type lineage struct {
	start *Start
	// best is the simplest failure so far, and plan what made it.
	best *Failure
	plan Plan
	// tried says whether a plan failed, by its hash.
	tried map[uint64]bool
}

func lineageOf(start *Start) lineage {
	return lineage{start: start, best: &start.Failure, plan: PlanOf(&start.Record), tried: map[uint64]bool{}}
}

const firstEffort = 16

// Shrink returns the simplest failing run that it finds.
func Shrink(ctx context.Context, task Task) Result {
	s := &shrinker{
		ctx: ctx, task: task, lineage: lineageOf(&task.Start),
		used: new(Spending), budget: task.Budget, effort: firstEffort, hashing: maphash.MakeSeed(),
	}
	suspects := suspectsOf(&task.Failure)
	plan, faithful := s.narrow(suspects)
	if !faithful && task.Strict && !s.spent() {
		return Result{Unfaithful: true, Attempts: s.used.Attempts}
	}
	if faithful {
		s.simplify(plan)
	}
	settled := s.improve(newDrawer(suspects, &task.Record))
	s.budget = s.budget.final(*s.used)
	s.shortenWaits()
	s.shortenFaults()
	return Result{
		Plan: s.plan, Seed: s.start.Seed, Better: s.best != &task.Failure,
		CutShort: !settled && len(s.best.Record.Departures) > 1, Attempts: s.used.Attempts,
	}
}

// improve takes turns at editing the best run and at searching afresh, since either may be hopeless. It
// doubles their effort while neither gains. It reports whether the best run is one that no edit improves.
func (s *shrinker) improve(d *drawer) (settled bool) {
	// inVain is how many attempts each kind of search has had since the last gain.
	for inVain := 0; !s.spent(); {
		before, size := s.best, s.plan.size()
		s.starved = false
		s.simplify(s.plan)
		s.closeGaps()
		s.moveFaults()
		s.rearrange()
		gained := s.best != before || s.plan.size() != size
		if gained {
			settled, inVain, before = false, 0, s.best
		}
		// Where a fault changes all that follows, edits gain slowly, and another run may have far fewer.
		if gained && (!s.starved || faults(&s.best.Record) <= 1) {
			continue
		}
		settled = settled || !s.starved && !s.spent()
		forRivals, forWaits := s.worthSearching()
		if settled && inVain >= max(forRivals, forWaits) {
			return true
		}
		share := 2 * s.effort
		s.tryRivals(min(share, forRivals-inVain))
		if s.best == before {
			s.searchAfresh(d, min(share, forWaits-inVain))
		}
		inVain += share
		if s.best != before {
			settled, inVain = false, 0
		} else if s.starved && !gained {
			s.effort *= 2
		}
	}
	return settled && (s.unlimited() || s.ctx.Err() == nil)
}

// worthSearching returns how many attempts to spend on other failing runs, and on other waits. One preemption and
// one fault tell as clear a story as none, and the more there are beyond that, the more there is to gain.
func (s *shrinker) worthSearching() (forRivals, forWaits int) {
	const eachFault, eachWait, onRequest = 200, 50, 1000
	r := &s.best.Record
	spareFaults := max(faults(r)-1, 0)
	spareWaits := min(max(r.Preemptions-1, 0)+len(r.Departures)/fewDepartures, 100) // by then any budget ends first
	forRivals = spareFaults*eachFault + spareWaits*eachWait
	if spareFaults > 2 { // hardly any bug needs so many, and the way with fewer may be rare
		forRivals *= 4
	}
	if s.unlimited() {
		return forRivals * onRequest, spareWaits * eachWait * onRequest
	}
	return forRivals, spareWaits * spareWaits * spareWaits * eachWait
}

// unlimited says that the user has given a time instead of a budget, and so has asked for more.
func (s *shrinker) unlimited() bool { return s.task.Budget == Budget{} }

func (s *shrinker) spent() bool {
	return !s.budget.Affords(*s.used, s.best.Steps) || s.ctx.Err() != nil
}

// attempt reports whether a plan fails, and keeps its run if that is the simplest yet. It returns the run
// unless it has been tried before.
func (s *shrinker) attempt(p Plan) (f *Failure, fails bool) {
	key := s.hash(p)
	if fails, known := s.tried[key]; known || s.spent() {
		return nil, fails
	}
	f, steps := s.start.Try(p)
	s.used.Add(steps)
	s.tried[key] = f != nil
	if f == nil {
		return nil, false
	}
	order := compare(&f.Record, &s.best.Record)
	if order < 0 {
		s.best = f
	}
	if order < 0 || order == 0 && p.size() <= s.plan.size() {
		s.plan = p
	}
	return f, true
}

func (s *shrinker) fails(p Plan) bool {
	_, fails := s.attempt(p)
	return fails
}

func (s *shrinker) hash(p Plan) uint64 {
	var h maphash.Hash
	h.SetSeed(s.hashing)
	for _, wait := range p.Waits {
		maphash.WriteComparable(&h, wait)
	}
	for _, choice := range p.Choices {
		maphash.WriteComparable(&h, choice)
	}
	return h.Sum64()
}

func (p Plan) size() int { return len(p.Waits) + len(p.Choices) }

// Simpler reports whether the first run is easier to follow than the second.
func Simpler(a, b *model.Record) bool { return compare(a, b) < 0 }

// compare puts needing no stall first, since that decides whether an assertion is only a warning.
func compare(a, b *model.Record) int {
	return cmp.Or(
		cmp.Compare(slowness(a), slowness(b)), cmp.Compare(faults(a), faults(b)), cmp.Compare(a.Preemptions, b.Preemptions),
		cmp.Compare(a.Stalls, b.Stalls), cmp.Compare(len(a.Departures), len(b.Departures)), cmp.Compare(stallScale(a), stallScale(b)),
		cmp.Compare(faultLengths(a), faultLengths(b)),
	)
}

// stallScale tells only stalls apart that differ by a factor, so that a microsecond less is no gain.
func stallScale(r *model.Record) int { return bits.Len64(uint64(r.Stalled)) }

func slowness(r *model.Record) int {
	if r.Slow {
		return 1
	}
	return 0
}

func faults(r *model.Record) int { return model.CountFaults(r.Departures) }

// filter returns a new list of the items that are wanted.
func filter[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}
