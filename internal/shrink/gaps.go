package shrink

import (
	"cmp"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// holdAtGaps guesses that one or two of a busy run's preemptions are all that matters, and tries
// each alone. Editing segments gets there slowly, since any edit shifts the steps that follow.
func (s *shrinker) holdAtGaps(gaps []model.Gap, choices []model.Departure) {
	const fewEnough, mostSingles, mostPaired = 3, 24, 6
	gaps = slices.Clone(gaps)
	slices.SortStableFunc(gaps, func(a, b model.Gap) int {
		return cmp.Or(cmp.Compare(b.Origin, a.Origin), cmp.Compare(b.Length, a.Length))
	})
	hold := func(gaps ...model.Gap) {
		if s.best.Preemptions <= fewEnough || s.late() {
			return
		}
		var holds []model.Departure
		for _, gap := range gaps {
			holds = append(holds, model.Departure{Place: gap.Place})
		}
		if !s.accept(s.try(model.Delay, nil, holds)) && len(choices) > 0 {
			s.accept(s.try(model.Delay, nil, append(holds, choices...)))
		}
	}
	for _, gap := range gaps[:min(len(gaps), mostSingles)] {
		hold(gap)
		gap.Goroutine = "" // under the default policy, another may play its part
		hold(gap)
	}
	for i, gap := range gaps[:min(len(gaps), mostPaired)] {
		for _, other := range gaps[:i] {
			hold(gap, other)
		}
	}
}
