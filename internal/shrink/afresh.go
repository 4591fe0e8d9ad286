package shrink

// Searching afresh, from the default policy, with a few waits that are drawn from the suspects.

import (
	"math/rand/v2"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// searchAfresh makes up to so many attempts with small plans, until one is the best yet.
func (s *shrinker) searchAfresh(d *drawer, attempts int) {
	if len(d.suspects) == 0 {
		return
	}
	before, end := s.best, s.attempts+attempts
	if d.of != s.best {
		d.of, d.base = s.best, s.plan
	}
	// Plans repeat where there are few, and those cost no attempt.
	for draws := 8 * attempts; draws > 0 && s.attempts < end && !s.spent() && s.best == before; draws-- {
		p := d.draw()
		f, _ := s.attempt(p)
		switch {
		case f == nil || f == s.best:
		case f.Record.Preemptions <= s.best.Record.Preemptions:
			d.base = p // as good a place to go on from, and a new one
		case f.Record.Preemptions > len(p.Waits) && d.dice.IntN(4) == 0:
			s.simplify(PlanOf(&f.Record)) // a wait for everyone preempts many, of which few may be needed
		}
	}
}

// drawer makes up small plans.
type drawer struct {
	suspects []suspect
	// sums holds the total weight up to and including each suspect.
	sums []float64
	// stalls is how many the original run had.
	stalls int
	dice   *rand.Rand
	// base is a plan to vary. It fails with no more preemptions than the run that it is of.
	base Plan
	of   *Failure
}

func newDrawer(suspects []suspect, original *model.Record) *drawer {
	d := &drawer{suspects: suspects, stalls: original.Stalls, dice: rand.New(rand.NewPCG(1, 1))}
	total := 0.0
	for _, suspect := range suspects {
		total += suspect.weight
		d.sums = append(d.sums, total)
	}
	return d
}

// draw returns one to three suspects, or else the base with one or two waits fewer, and perhaps a suspect more.
func (d *drawer) draw() Plan {
	const editable = 24
	p := Plan{Choices: d.base.Choices}
	count := [...]int{1, 1, 1, 2, 2, 3}[d.dice.IntN(6)]
	if n := len(d.base.Waits); 2 < n && n <= editable && d.dice.IntN(3) > 0 {
		p.Waits, count = slices.Clone(d.base.Waits), min(d.dice.IntN(4), 1)
		for range 1 + d.dice.IntN(2) {
			i := d.dice.IntN(len(p.Waits))
			p.Waits = slices.Delete(p.Waits, i, i+1)
		}
	}
	for range count {
		p.Waits = slices.Insert(p.Waits, d.dice.IntN(len(p.Waits)+1), d.wait())
	}
	if len(p.Choices) > editable && d.dice.IntN(2) == 0 {
		p.Choices = filter(p.Choices, isInjected)
	}
	return p
}

// wait draws a suspect. Under the default policy its part may fall to another goroutine or another visit.
func (d *drawer) wait() model.Wait {
	i, _ := slices.BinarySearch(d.sums, d.dice.Float64()*d.sums[len(d.sums)-1])
	w := d.suspects[i].Wait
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
