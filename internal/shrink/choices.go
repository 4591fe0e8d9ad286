package shrink

// Varying the choices that are not about who runs: select cases, map orders and the like.
//
// Taking choices away leaves those that the run needs with all its preemptions. One with fewer preemptions
// may need others. For example, a cache evicts in map order, and a bug needs a key to stay in it. Under one
// order that takes a preemption before the eviction. Under another, a different key goes.

import (
	"math/rand/v2"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// varyChoices returns a plan's choices with a few answered anew. Those are drawn from the ones that some run
// has made, since only there is it known that there are alternatives, and about how many.
func varyChoices(dice *rand.Rand, choices, made []model.Departure) []model.Departure {
	const mostChanges = 4
	for range 1 + dice.IntN(mostChanges) {
		changed := made[dice.IntN(len(made))]
		if dice.IntN(2) == 0 { // any choice has low picks, and a pick that it lacks counts as 0
			changed.Pick = min(changed.Pick, 1)
		}
		changed.Pick = dice.IntN(changed.Pick + 2)
		choices = slices.DeleteFunc(slices.Clone(choices), func(d model.Departure) bool { return d.Place == changed.Place })
		if changed.Pick > 0 {
			choices = append(choices, changed)
		}
	}
	return choices
}
