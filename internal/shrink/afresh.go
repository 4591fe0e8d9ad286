package shrink

// Searching at random, where no single edit helps.
//
// Some attempts start from the default policy, with a few waits that are drawn from the suspects. The others
// vary a plan that fails, and go on from any variant that fails too and is not much worse. That walk leaves
// a run in which every preemption is needed for another, in which some are not.

import (
	"math/rand/v2"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

const (
	// editable is the most items that a list may have for a blind edit to stand a chance.
	editable = 24
	// leeway is how many more preemptions than the best run's the walk may take on.
	leeway = 1
)

// searchAfresh makes up to so many attempts, until one is the best yet.
func (s *shrinker) searchAfresh(d *drawer, attempts int) {
	if len(d.suspects) == 0 {
		return
	}
	before, end := s.best, s.used.Attempts+attempts
	if d.from != s.best {
		d.from, d.base, d.turns = s.best, s.plan, s.best.Record.Turns
	}
	// Plans repeat where there are few, and those cost no attempt.
	for draws := 8 * attempts; draws > 0 && s.used.Attempts < end && !s.spent() && s.best == before; draws-- {
		p := d.draw()
		f, _ := s.attempt(p)
		switch {
		case f == nil || f == s.best:
		case f.Record.Preemptions <= s.best.Record.Preemptions+leeway:
			d.base, d.turns = Plan{effective(p.Waits, &f.Record), f.Record.Choices()}, f.Record.Turns
		case f.Record.Preemptions > len(p.Waits) && d.dice.IntN(4) == 0:
			s.simplify(PlanOf(&f.Record)) // a wait for everyone preempts many, of which few may be needed
		}
	}
}

// effective leaves out the waits at places where nobody in the run has waited.
func effective(waits []model.Wait, r *model.Record) []model.Wait {
	waited := map[model.Place]bool{}
	for i := range r.Turns {
		waited[r.Turns[i].After.Place] = true
	}
	return filter(waits, func(w model.Wait) bool {
		general := w.After.Goroutine == "" || w.After.Nth == 0
		return general || waited[w.After.Place]
	})
}

// drawer makes up small plans.
type drawer struct {
	suspects []suspect
	// sums holds the total weight up to and including each suspect.
	sums []float64
	// stalls is how many the original run had, and choices are those that it made, faults aside.
	stalls  int
	choices []model.Departure
	dice    *rand.Rand
	// The walk began at the run from. It has come to the plan base, whose run had turns.
	from  *Failure
	base  Plan
	turns []model.Turn
}

func newDrawer(suspects []suspect, original *model.Record) *drawer {
	d := &drawer{suspects: suspects, stalls: original.Stalls, dice: rand.New(rand.NewPCG(1, 1))}
	d.choices = filter(original.Choices(), func(c model.Departure) bool { return !isInjected(c) })
	total := 0.0
	for _, suspect := range suspects {
		total += suspect.weight
		d.sums = append(d.sums, total)
	}
	return d
}

func (d *drawer) draw() Plan {
	p := d.drawWaits()
	if len(d.choices) > 0 && d.dice.IntN(2) == 0 {
		p.Choices = varyChoices(d.dice, p.Choices, d.choices)
	}
	return p
}

func (d *drawer) drawWaits() Plan {
	p := Plan{Choices: d.base.Choices}
	if n := len(d.base.Waits); 2 < n && n <= editable && d.dice.IntN(6) > 0 {
		p.Waits = d.neighbour()
		return p
	}
	for range [...]int{1, 1, 1, 2, 2, 3}[d.dice.IntN(6)] {
		p.Waits = d.insert(p.Waits, d.wait())
	}
	if len(p.Choices) > editable && d.dice.IntN(2) == 0 {
		p.Choices = filter(p.Choices, isInjected)
	}
	return p
}

// neighbour varies the base, or does without one or two of the waits that its run really had.
func (d *drawer) neighbour() []model.Wait {
	if len(d.turns) == 0 || d.dice.IntN(2) == 0 {
		return d.vary(slices.Clone(d.base.Waits))
	}
	gone := make([]bool, len(d.turns))
	for range 1 + d.dice.IntN(2) {
		gone[d.dice.IntN(len(gone))] = true
	}
	waits := joins[d.dice.IntN(len(joins))](d.turns, gone)
	if len(waits) == 0 || d.dice.IntN(2) == 0 {
		return waits
	}
	return d.vary(waits)
}

// vary makes one small change to some waits.
func (d *drawer) vary(waits []model.Wait) []model.Wait {
	i := d.dice.IntN(len(waits))
	old := &waits[i]
	switch d.dice.IntN(8) {
	case 0:
		return slices.Delete(waits, i, i+1)
	case 1: // it ends sooner or later
		moved := *old
		return d.insert(slices.Delete(waits, i, i+1), moved)
	case 2:
		return d.insert(slices.Delete(waits, i, i+1), d.wait())
	case 3:
		return d.insert(waits, d.wait())
	case 4, 5: // a visit earlier or later
		old.After.Nth = max(old.After.Nth+2*d.dice.IntN(2)-1, min(old.After.Nth, 1))
	default: // the same visit to another site, which in a loop is near
		other := d.suspect().After
		other.Goroutine = old.After.Goroutine
		if other.What != "" {
			other.Nth = max(old.After.Nth, 1)
		}
		old.After = other
	}
	return waits
}

func (d *drawer) insert(waits []model.Wait, w model.Wait) []model.Wait {
	return slices.Insert(waits, d.dice.IntN(len(waits)+1), w)
}

func (d *drawer) suspect() model.Wait {
	i, _ := slices.BinarySearch(d.sums, d.dice.Float64()*d.sums[len(d.sums)-1])
	return d.suspects[i].Wait
}

// wait draws a suspect. Under the default policy its part may fall to another goroutine or another visit.
func (d *drawer) wait() model.Wait {
	w := d.suspect()
	if w.Stalls > 0 && d.dice.IntN(2) == 0 {
		w.Stalls = d.stalls
	}
	if w.After.What == "" {
		return w
	}
	switch d.dice.IntN(8) {
	case 0:
		w.After.Goroutine = ""
	case 1:
		w.After.Nth = 0
	case 2:
		w.After.Goroutine, w.After.Nth = "", 0
	case 3:
		w.After.Nth = 1 + d.dice.IntN(w.After.Nth+1)
	}
	return w
}
