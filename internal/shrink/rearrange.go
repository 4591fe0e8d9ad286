package shrink

// Doing without a preemption where its wait cannot simply go. These edits start from the best run as it
// really went, which has the waits that its plan only implied.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// joins are the two ways to make one stretch of what a goroutine does before and after a wait.
var joins = []func(turns []model.Turn, gone []bool) []model.Wait{joinLate, joinEarly}

// rearrange tries each kind of edit, until one gains.
func (s *shrinker) rearrange() {
	before := s.best
	turns, choices := before.Record.Turns, before.Record.Choices()
	var preempted []int
	for i := range turns {
		if turns[i].Preempted {
			preempted = append(preempted, i)
		}
	}
	for _, join := range joins {
		reduce(s, preempted, func(kept []int) Plan {
			gone := make([]bool, len(turns))
			for _, i := range preempted {
				_, stays := slices.BinarySearch(kept, i)
				gone[i] = !stays
			}
			return Plan{join(turns, gone), choices}
		})
		if s.best != before {
			return
		}
	}
	stalling := filter(preempted, func(i int) bool { return turns[i].Stalls > 0 })
	for _, i := range stalling[:min(len(stalling), s.effort)] {
		s.moveStalls(turns, i, choices)
	}
}

// joinEarly returns the waits without those that are gone, so that what followed each comes early.
func joinEarly(turns []model.Turn, gone []bool) (waits []model.Wait) {
	for i := range turns {
		if !gone[i] {
			waits = append(waits, turns[i].Wait)
		}
	}
	return waits
}

// joinLate makes each wait that is gone begin where its goroutine last waited anyway, or else at its
// start. So what came before the preemption comes late.
func joinLate(turns []model.Turn, gone []bool) []model.Wait {
	waits, replaced := waitsOf(turns), make([]bool, len(turns))
	latest := map[string]int{}
	for i := range waits {
		wait, g := &waits[i], waits[i].After.Goroutine
		previous, waited := latest[g]
		latest[g] = i
		switch {
		case gone[i] && waited:
			replaced[previous] = true
			wait.After = waits[previous].After
			wait.Stalls += waits[previous].Stalls
			wait.Patience += waits[previous].Patience
		case gone[i]:
			wait.After = model.Position{Place: model.Place{Goroutine: g}}
		}
	}
	var kept []model.Wait
	for i := range waits {
		if !replaced[i] {
			kept = append(kept, waits[i])
		}
	}
	return kept
}

// moveStalls tries to let time pass without the preemption at the turn with index i: on the spot, or while
// one of the next few goroutines waits.
func (s *shrinker) moveStalls(turns []model.Turn, i int, choices []model.Departure) {
	const reach = 3
	stalls := turns[i].Stalls
	waits := waitsOf(turns)
	waits[i].Patience = 0
	s.attempt(Plan{waits, choices})
	for j := i + 1; j <= min(i+reach, len(turns)-1); j++ {
		waits := waitsOf(turns)
		waits[j].Stalls += stalls
		s.attempt(Plan{slices.Delete(waits, i, i+1), choices})
	}
	// The waits that did not preempt may have been only for the sake of this one.
	var forced []model.Wait
	for j, turn := range turns {
		if j == i {
			turn.Patience = 0
		}
		if turn.Preempted {
			forced = append(forced, turn.Wait)
		}
	}
	s.attempt(Plan{forced, choices})
}
