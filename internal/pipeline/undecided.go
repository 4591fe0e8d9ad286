package pipeline

// Runs that a checker could not judge. The search goes on past them, since another run may fail. If
// none does, the test is inconclusive.

import (
	"cmp"
	"strings"

	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Observe takes in the values that runs have observed, and the word of checkers that comes with them.
func (o *Outcome) Observe(values []string) {
	for _, value := range values {
		why, undecided := strings.CutPrefix(value, wire.UndecidedPrefix)
		if undecided {
			o.Undecided = cmp.Or(o.Undecided, why)
			o.Exhaustive = false
		} else if _, isCall := wire.SometimesOf(value); !isCall {
			o.Observed = append(o.Observed, value)
		}
	}
}
