package engine

// A run that has long changed nothing may only be caught in step by its strategy, which a real machine
// would soon break. So before it can count as a livelock, the engine picks goroutines itself, at
// random. It does the same in the second half of a run that has a cutoff.

import "github.com/racerepro/racerepro/internal/inproc/strategy"

// shuffle picks who takes the step after the given one. It returns nil if no goroutine can run.
func (all goroutines) shuffle(current *strategy.Task, step int) *goroutine {
	const meanTurn = 4 // so that a goroutine often gets through a few operations in a row
	dice := strategy.Dice(step)
	if current != nil && current.CanRun() && !dice.OneIn(meanTurn) {
		return ofTask(current)
	}
	first := dice.Below(len(all))
	for i := range all {
		g := all[(first+i)%len(all)]
		if g.runnable() {
			return g
		}
	}
	return nil
}
