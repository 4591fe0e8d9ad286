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

// choiceKinds describes each kind. Recordings hold the names, so those never change.
var choiceKinds = [abi.ChoiceCount]struct {
	name string
	// note is what a report says of a departure, where that does not depend on the pick.
	note string
	// rare says that nearly all real runs take the first alternative.
	rare bool
}{
	abi.ChooseSelect:    {name: "select case"},
	abi.ChooseMapOrder:  {name: "map order", note: "a map is walked in another order"},
	abi.ChooseMapSample: {name: "map shuffle", note: "a map is walked in another order"},
	abi.ChooseTimer:     {name: "timer order"},
	abi.ChooseValue:     {name: "Choose"},
	abi.ChooseNewKey:    {name: "new key", note: "a key that is added during a walk may or may not be visited"},
	abi.ChoosePooled:    {name: "pooled item", note: "Pool.Get passes over an item", rare: true},
	abi.ChooseOwnItem:   {name: "own pooled item", note: "on another thread, Pool.Get passes over an item", rare: true},
	abi.ChooseDelay:     {name: "delay", rare: true},
	abi.ChooseListing:   {name: "listing", note: "a folder is listed in another order"},
	abi.ChooseLag:       {name: "timer lag", note: "a timer is due, and has not fired yet", rare: true},

	abi.ChooseCollection: {name: "collection", note: "a garbage collection follows", rare: true},
	abi.ChooseLateSignal: {name: "late signal", note: "the signal is slow to arrive", rare: true},
	abi.ChooseFault:      {name: "fault", rare: true},
	abi.ChooseCut:        {name: "split", note: "a read returns only part of what was written", rare: true},
}

// choose makes a choice in the middle of g's step.
func choose(at *abi.G, kind abi.Choice, n int) int {
	g := of(at)
	if g.Checking || g == &driver || n < 2 {
		return 0
	}
	switch kind {
	case abi.ChooseTimer, abi.ChoosePooled, abi.ChooseCut: // these belong to g's latest operation
		return r.choose(g, g.site, kind, n)
	case abi.ChooseOwnItem:
		return r.chooseIfSlow(g, g.site, kind, n)
	}
	s := capturedSite(choiceOps + abi.Op(kind))
	if s.Quiet && kind != abi.ChooseValue {
		r.observer.passed(g, s)
		return 0
	}
	return r.choose(g, s, kind, n)
}

func (r *run) choose(g *goroutine, s *site, kind abi.Choice, n int) int {
	if kind == abi.ChooseMapSample {
		r.unlist("the order of a map with more than 8 entries", s)
		if r.listing {
			return 0
		}
	}
	r.observer.choosing(g, s, kind)
	question := strategy.Question{At: r.choicePlace, N: n, Rare: choiceKinds[kind].rare}
	if kind == abi.ChooseCollection {
		question.Odds = collectionOdds(r.seed, r.contested)
	}
	pick := r.strategy.Choose(question)
	alternative := (g.usualChoice(kind, n) + pick) % n
	if pick != 0 {
		r.print = strategy.Mix(r.print + uint64(pick))
		r.observer.departed(choice{kind: kind, n: n, pick: pick, alternative: alternative})
	}
	return alternative
}

// chooseIfSlow makes a choice whose other alternatives need a stall, however short.
func (r *run) chooseIfSlow(g *goroutine, s *site, kind abi.Choice, n int) int {
	if r.clock.StallLeft() == 0 {
		return 0
	}
	alternative := r.choose(g, s, kind, n)
	if alternative != 0 {
		r.clock.Delay(&shared.Now, 0)
	}
	return alternative
}

// plainChoices is how many of a goroutine's choices go to the first alternative by default.
const plainChoices = 32

// usualChoice is the alternative that a pick of 0 stands for. In the long run it is as even as Go's
// own, since correct programs rely on that.
func (g *goroutine) usualChoice(kind abi.Choice, n int) int {
	if kind == abi.ChooseValue || choiceKinds[kind].rare {
		return 0
	}
	g.choices++
	if g.choices <= plainChoices && !g.crowded {
		return 0
	}
	return int(strategy.Mix(g.hash+uint64(g.choices)) % uint64(n))
}
