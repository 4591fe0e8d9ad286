package shrink

// Making a plan that fails smaller.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// narrow makes the first, large cuts in the run that it starts from. It reports whether any part of that fails at all.
func (s *shrinker) narrow(suspects []suspect) (_ Plan, faithful bool) {
	record := &s.start.Record
	whole := PlanOf(record)
	injected := filter(whole.Choices, isInjected)
	for _, choices := range [][]model.Departure{nil, injected, whole.Choices} {
		if p := (Plan{Choices: choices}); s.fails(p) {
			return p, true
		}
	}
	// The default policy runs for as long as it can: only the last few waits before the failure are kept.
	// Or the first few are, since a timeout may show a failure long after its cause.
	before := waitsOf(filter(record.Turns, func(t model.Turn) bool { return s.start.Step == 0 || t.Last <= s.start.Step }))
	for kept := 4; kept < len(before); kept *= 4 {
		for _, waits := range [][]model.Wait{before[len(before)-kept:], before[:kept]} {
			if p := (Plan{waits, whole.Choices}); s.fails(p) {
				return p, true
			}
		}
	}
	var inPast []model.Wait
	for _, suspect := range suspects {
		inPast = append(inPast, suspect.Wait)
	}
	for _, waits := range [][]model.Wait{inPast, before} {
		if p := (Plan{waits, whole.Choices}); len(waits) < len(whole.Waits) && s.fails(p) {
			return p, true
		}
	}
	return whole, s.fails(whole)
}

func isInjected(d model.Departure) bool { return d.IsFault() || d.IsOutcome() }

// simplify takes what it can from a plan that fails: first its stalls, then faults, waits and other choices.
func (s *shrinker) simplify(p Plan) {
	if calm := (Plan{withoutStalls(p.Waits), p.Choices}); !slices.Equal(calm.Waits, p.Waits) && s.fails(calm) {
		p = calm
	}
	waits := p.Waits
	injected := filter(p.Choices, func(d model.Departure) bool { return d.IsFault() })
	others := filter(p.Choices, func(d model.Departure) bool { return !d.IsFault() })
	injected = reduce(s, injected, func(part []model.Departure) Plan { return Plan{waits, slices.Concat(part, others)} })
	if len(others) > 0 && s.fails(Plan{waits, injected}) { // which spares every later attempt their noise
		others = nil
	}
	waits = reduce(s, waits, func(part []model.Wait) Plan { return Plan{part, slices.Concat(injected, others)} })
	reduce(s, others, func(part []model.Departure) Plan { return Plan{waits, slices.Concat(injected, part)} })
}

// withoutStalls returns a copy of the waits in which none lets time pass.
func withoutStalls(waits []model.Wait) []model.Wait {
	calm := slices.Clone(waits)
	for i := range calm {
		calm[i].Stalls = 0
	}
	return calm
}

// fewDepartures keeps a recording within about 20 KB.
const fewDepartures = 64

// shortenWaits makes the best plan's waits let no more timers fire than they must. If the recording would be
// large, it also ends them early: a held goroutine costs a departure each time that its turn comes round.
func (s *shrinker) shortenWaits() {
	if p := s.plan; len(s.best.Record.Departures) > fewDepartures {
		longest := 0
		for _, wait := range p.Waits {
			longest = max(longest, wait.Patience)
		}
		lowest(0, longest, func(patience int) bool {
			waits := slices.Clone(p.Waits)
			for i := range waits {
				waits[i].Patience = min(waits[i].Patience, patience)
			}
			return s.fails(Plan{waits, p.Choices})
		})
	}
	for i := 0; i < len(s.plan.Waits) && !s.spent(); i++ {
		p := s.plan
		lowest(0, p.Waits[i].Stalls, func(stalls int) bool {
			waits := slices.Clone(p.Waits)
			waits[i].Stalls = stalls
			return s.fails(Plan{waits, p.Choices})
		})
	}
}
