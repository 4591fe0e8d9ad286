package engine

// A run that has long changed nothing may only be caught in step by its strategy, which a real machine
// would soon break. So before it can count as a livelock, the engine picks goroutines itself, at
// random. It does the same in a replay, so those picks need no recording.

import "github.com/racerepro/racerepro/internal/inproc/strategy"

// shuffle returns nil if no goroutine can run.
func (r *run) shuffle() *goroutine {
	dice := strategy.Dice(r.steps)
	if t := r.moment.Current; t != nil && t.CanRun() && !dice.OneIn(4) {
		return ofTask(t)
	}
	first := dice.Below(len(r.all))
	for i := range r.all {
		if g := r.all[(first+i)%len(r.all)]; g.runnable() {
			return g
		}
	}
	return nil
}
