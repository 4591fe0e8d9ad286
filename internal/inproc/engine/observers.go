package engine

// The two observers that only pass events on: to several others, or to none.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// unconcerned ignores every event. An observer embeds it, and declares only the events that it wants.
type unconcerned struct{}

func (unconcerned) born(*goroutine)                        {}
func (unconcerned) renamed(*goroutine)                     {}
func (unconcerned) moving(*goroutine, status)              {}
func (unconcerned) enabled(*goroutine)                     {}
func (unconcerned) picking()                               {}
func (unconcerned) stepping(*goroutine)                    {}
func (unconcerned) left(*goroutine)                        {}
func (unconcerned) stepped(*goroutine)                     {}
func (unconcerned) passed(*goroutine, *site)               {}
func (unconcerned) delayed(int64)                          {}
func (unconcerned) choosing(*goroutine, *site, abi.Choice) {}
func (unconcerned) departed(choice)                        {}
func (unconcerned) stalled(int64)                          {}
func (unconcerned) jumping()                               {}
func (unconcerned) acquired(*goroutine, *hold)             {}
func (unconcerned) released(*hold)                         {}
func (unconcerned) logged(string)                          {}
func (unconcerned) invariantDeclared()                     {}
func (unconcerned) conclude(*wire.Outcome)                 {}

// observers tells each of its members, in order.
type observers []observer

func (list observers) born(g *goroutine) {
	for _, each := range list {
		each.born(g)
	}
}

func (list observers) renamed(g *goroutine) {
	for _, each := range list {
		each.renamed(g)
	}
}

func (list observers) moving(g *goroutine, to status) {
	for _, each := range list {
		each.moving(g, to)
	}
}

func (list observers) enabled(g *goroutine) {
	for _, each := range list {
		each.enabled(g)
	}
}

func (list observers) picking() {
	for _, each := range list {
		each.picking()
	}
}

func (list observers) stepping(g *goroutine) {
	for _, each := range list {
		each.stepping(g)
	}
}

func (list observers) left(g *goroutine) {
	for _, each := range list {
		each.left(g)
	}
}

func (list observers) stepped(g *goroutine) {
	for _, each := range list {
		each.stepped(g)
	}
}

func (list observers) passed(g *goroutine, at *site) {
	for _, each := range list {
		each.passed(g, at)
	}
}

func (list observers) delayed(d int64) {
	for _, each := range list {
		each.delayed(d)
	}
}

func (list observers) choosing(g *goroutine, at *site, kind abi.Choice) {
	for _, each := range list {
		each.choosing(g, at, kind)
	}
}

func (list observers) departed(c choice) {
	for _, each := range list {
		each.departed(c)
	}
}

func (list observers) stalled(d int64) {
	for _, each := range list {
		each.stalled(d)
	}
}

func (list observers) jumping() {
	for _, each := range list {
		each.jumping()
	}
}

func (list observers) acquired(g *goroutine, h *hold) {
	for _, each := range list {
		each.acquired(g, h)
	}
}

func (list observers) released(h *hold) {
	for _, each := range list {
		each.released(h)
	}
}

func (list observers) logged(text string) {
	for _, each := range list {
		each.logged(text)
	}
}

func (list observers) invariantDeclared() {
	for _, each := range list {
		each.invariantDeclared()
	}
}

func (list observers) conclude(o *wire.Outcome) {
	for _, each := range list {
		each.conclude(o)
	}
}
