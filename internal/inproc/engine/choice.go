package engine

// Choices in the middle of a step: a select's case, a map's order, the first of tied timers, sched.Choose.
//
// The strategy's pick counts from the usual alternative, so a pick of 0 needs no recording.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
)

// choice is one that has been made, among n alternatives.
type choice struct {
	kind                 abi.Choice
	n, pick, alternative int
}

// choiceOps, added to a kind of choice, keeps its sites apart from those of operations.
const choiceOps = abi.OpCount

var choiceNames = [...]string{
	abi.ChooseSelect: "select case", abi.ChooseMapOrder: "map order", abi.ChooseMapSample: "map shuffle",
	abi.ChooseTimer: "timer order", abi.ChooseValue: "Choose",
}

// choose makes a choice in the middle of g's step.
func choose(at *abi.G, kind abi.Choice, n int) int {
	g := of(at)
	if g.Checking || g == &driver || n < 2 {
		return 0
	}
	s := siteOf(g, choiceOps+abi.Op(kind))
	if s.Quiet && kind != abi.ChooseValue {
		return 0
	}
	return r.choose(g, s, kind, n)
}

func (r *run) choose(g *goroutine, s *site, kind abi.Choice, n int) int {
	if kind == abi.ChooseMapSample {
		r.outcome.Unlisted = "the order of a map with more than 8 entries"
		if r.listing {
			return 0
		}
	}
	r.observer.choosing(g, s, kind)
	pick := r.strategy.Choose(r.choicePlace, n)
	alternative := (g.usualChoice(kind, n) + pick) % n
	if pick != 0 {
		r.print = strategy.Mix(r.print + uint64(pick))
		r.observer.departed(choice{kind: kind, n: n, pick: pick, alternative: alternative})
	}
	return alternative
}

// plainChoices is how many of a goroutine's choices go to the first alternative by default.
const plainChoices = 32

// usualChoice is the alternative that a pick of 0 stands for. In the long run it is as even as Go's
// own, since correct programs rely on that.
func (g *goroutine) usualChoice(kind abi.Choice, n int) int {
	if kind == abi.ChooseValue {
		return 0
	}
	g.choices++
	if g.choices <= plainChoices && !g.crowded {
		return 0
	}
	return int(strategy.Mix(g.hash+uint64(g.choices)) % uint64(n))
}
