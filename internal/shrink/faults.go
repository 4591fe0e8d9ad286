package shrink

// Doing with fewer faults, where none can simply be taken away.
//
// A place names a start of its host, and counts visits from there. So the power cut after the first write
// of db#4 needs three earlier deaths just to come about. Without them, the same write may be the third of
// db#1. Each attempt here keeps a few of the faults, moves them to the earliest starts, and guesses at the visits.

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/hosts"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// closeGaps takes away one fault at a time, and shifts the later ones together. A fault that brings a retry
// adds a visit or two to the lines after it, and one that gives up saves some. So without the failed write
// at the 2nd visit, the three at the 52nd to 54th are at the 51st to 53rd.
func (s *shrinker) closeGaps() {
	end := s.used.Attempts + s.effort
	for i := 0; i < faults(&s.best.Record)-1 && !s.spent(); {
		if s.used.Attempts >= end {
			s.starved = true
			return
		}
		before, from := s.best, Plan{s.plan.Waits, s.best.Record.Choices()}
		gone := filter(from.Choices, func(d model.Departure) bool { return d.IsFault() })[i]
		for _, shift := range []int{-1, -2, 1} {
			if s.best == before {
				s.attempt(Plan{from.Waits, shiftedWithout(from.Choices, gone, shift)})
			}
		}
		if s.best == before {
			i++
		}
	}
}

// shiftedWithout returns choices that lack a fault, and have its goroutine's later ones at other visits.
func shiftedWithout(choices []model.Departure, gone model.Departure, shift int) []model.Departure {
	at := slices.Index(choices, gone)
	rest := slices.Clone(choices[:at])
	for _, d := range choices[at+1:] {
		if d.IsOutcomeOf(gone.Place) {
			continue
		}
		if isInjected(d) && d.Goroutine == gone.Goroutine {
			d.Nth = max(d.Nth+shift, 1)
		}
		rest = append(rest, d)
	}
	return rest
}

// moveFaults makes attempts until one is the best yet. Those that it has made before cost nothing.
func (s *shrinker) moveFaults() {
	const drawsForEach = 120
	before, from := s.best, Plan{s.plan.Waits, s.best.Record.Choices()}
	dice := rand.New(rand.NewPCG(1, 1))
	spare, end := faults(&before.Record)-1, s.used.Attempts+s.effort
	for draw := 0; draw < drawsForEach*min(spare, 5) && s.best == before && !s.spent(); draw++ {
		if s.used.Attempts == end {
			s.starved = true
			return
		}
		m := mover{dice: dice, reach: (draw + 1) / 2, lives: map[life]int{}}
		if draw%2 == 0 {
			s.attempt(m.move(from))
		} else {
			s.attempt(m.hasten(from))
		}
	}
}

// mover makes one plan with fewer faults.
type mover struct {
	dice *rand.Rand
	// reach is how far it may stray from the plan. With 0, it keeps the last fault and changes only the start.
	reach int
	// lives gives the new number of each start in which it keeps a fault.
	lives map[life]int
}

type life struct {
	host   string
	number int
}

func (m *mover) strays(oneIn int) bool { return m.reach > 0 && m.dice.IntN(oneIn) == 0 }

func (m *mover) move(from Plan) (p Plan) {
	all := filter(from.Choices, func(d model.Departure) bool { return d.IsFault() })
	kept, leftOut := m.fewOf(len(all)), 0
	for i, fault := range all {
		if !kept[i] {
			leftOut += fault.Nth
			continue
		}
		outcomes := filter(from.Choices, func(d model.Departure) bool { return d.IsOutcomeOf(fault.Place) })
		m.assignLife(fault.Goroutine)
		fault.Goroutine, _ = m.renamed(fault.Goroutine)
		fault.Nth, leftOut = m.visit(fault.Nth, leftOut), 0
		if len(outcomes) > 0 && m.strays(4) {
			outcomes = m.otherOutcomes(fault.Place)
		}
		p.Choices = append(p.Choices, fault)
		for _, outcome := range outcomes {
			outcome.Goroutine, outcome.Nth = fault.Goroutine, fault.Nth
			p.Choices = append(p.Choices, outcome)
		}
	}
	if m.strays(2) {
		return p
	}
	var stays bool
	for _, wait := range from.Waits {
		if wait.After.Goroutine, stays = m.renamed(wait.After.Goroutine); stays {
			p.Waits = append(p.Waits, wait)
		}
	}
	for _, choice := range from.Choices {
		if choice.Goroutine, stays = m.renamed(choice.Goroutine); stays && !isInjected(choice) {
			p.Choices = append(p.Choices, choice)
		}
	}
	return p
}

// hasten keeps the first few faults, and has the last of those do the harm: at that visit or an earlier one,
// with other losses, and perhaps on other hosts. In a large program, the place of a later fault may never come
// without the earlier ones. This one is sure to, since the run is the same up to there.
func (m *mover) hasten(from Plan) Plan {
	all := filter(from.Choices, func(d model.Departure) bool { return d.IsFault() })
	n := m.dice.IntN(1 + m.dice.IntN(len(all)-1)) // the fewer, the likelier
	fault, like := all[n], all[n+m.dice.IntN(len(all)-n)]
	p := Plan{from.Waits, slices.Clone(from.Choices[:slices.Index(from.Choices, fault)])}
	_, isOutage := fault.FollowedStep()
	if _, isToo := like.FollowedStep(); isOutage && isToo {
		fault.Pick = like.Pick
	}
	if m.strays(2) {
		fault.Nth = 1 + m.dice.IntN(fault.Nth)
	}
	p.Choices = append(append(p.Choices, fault), m.otherOutcomes(fault.Place)...)
	return p
}

// fewOf leaves out at least one of n, and favours the last, since a failure tends to show soon after its cause.
func (m *mover) fewOf(n int) (kept map[int]bool) {
	wanted := 1
	if m.strays(2) {
		wanted += m.dice.IntN(n - 1)
	}
	kept = map[int]bool{}
	for i := n - 1; len(kept) < wanted; i = (i + n - 1) % n {
		if !m.strays(3) {
			kept[i] = true
		}
	}
	return kept
}

// assignLife gives a goroutine's start the number after its host's last. Sometimes it skips a few, which the
// test's own restarts or a fault in another host's goroutine may bring about.
func (m *mover) assignLife(goroutine string) {
	host, number, _ := model.CutLife(goroutine)
	if number == 0 || m.lives[life{host, number}] != 0 {
		return
	}
	next := 1
	for old, assigned := range m.lives {
		if old.host == host {
			next = max(next, assigned+1)
		}
	}
	for next < number && m.strays(6) {
		next++
	}
	m.lives[life{host, number}] = next
}

// renamed reports false for a goroutine of a start that is left out.
func (m *mover) renamed(goroutine string) (_ string, stays bool) {
	host, number, rest := model.CutLife(goroutine)
	if number == 0 {
		return goroutine, true
	}
	assigned := m.lives[life{host, number}]
	return model.LifePath(host, assigned) + rest, assigned != 0
}

// visit guesses at a fault's new Nth, given the sum of those of the faults just before it that are left out. It is
// mostly later, since a start that is not cut short has the work of those after it.
func (m *mover) visit(nth, leftOut int) int {
	if m.reach == 0 || m.strays(4) || leftOut == 0 && !m.strays(4) {
		return nth
	}
	if m.strays(3) {
		return nth + leftOut
	}
	spread := (nth + 1) << m.dice.IntN(min(1+m.reach/4, 4))
	if m.strays(4) {
		return 1 + m.dice.IntN(spread)
	}
	return nth + 1 + m.dice.IntN(spread)
}

// otherOutcomes is for a fault that meets other unsynced changes at its new place. Too high a pick stands for the worst.
func (m *mover) otherOutcomes(fault model.Place) (outcomes []model.Departure) {
	const most = 16
	for n := 1; n <= most; n++ {
		if pick := [...]int{0, 0, 1, 2, math.MaxInt32}[m.dice.IntN(5)]; pick > 0 {
			outcomes = append(outcomes, model.Departure{Place: model.OutcomeOf(fault, n), Pick: pick})
		}
	}
	return outcomes
}

// lengthOf returns the index in hosts.Lengths of an outage or a delay, and 0 for anything else. The pick grows with it, one for one.
func lengthOf(d model.Departure) int {
	if outage, isOutage := hosts.OutageOf(d.Pick); isOutage && d.IsFault() {
		return outage.Length
	}
	if d.What == model.FaultWhat(hosts.Delay) {
		return d.Pick - 1
	}
	return 0
}

func faultLengths(r *model.Record) (sum int) {
	for _, d := range r.Departures {
		sum += lengthOf(d)
	}
	return sum
}

// shortenFaults makes each outage or delay of the best plan last no longer than it must.
func (s *shrinker) shortenFaults() {
	for i := 0; i < len(s.plan.Choices) && !s.spent(); i++ {
		p := s.plan
		pick := p.Choices[i].Pick
		lowest(pick-lengthOf(p.Choices[i]), pick, func(shorter int) bool {
			choices := slices.Clone(p.Choices)
			choices[i].Pick = shorter
			return s.fails(Plan{p.Waits, choices})
		})
	}
}
