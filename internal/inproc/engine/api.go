package engine

import (
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// API is what packages sched and checkers do inside a run.
var API = abi.API{
	InRun: InRun,
	Yield: func() { rt.Point(abi.OpYield, 0) },
	Touch: func(object unsafe.Pointer) { rt.Point(abi.OpCheck, uintptr(object)) },
	Name:  func(name string) { within(func(g *goroutine) { g.rename(name) }) },
	Observe: func(value string) {
		within(func(*goroutine) {
			call, isCall := wire.SometimesOf(value)
			if isCall {
				r.sometimes(call.Name, call.Happened)
			} else if r.wanted(model.Hash(value)) {
				r.outcome.Observed = append(r.outcome.Observed, value)
			}
		})
	},
	Choose: func(n int) (pick int) {
		g := rt.Current()
		rt.Capture()
		rt.Hide()
		pick = choose(g, abi.ChooseValue, n)
		rt.Show()
		return pick
	},
	Invariant: func(name string, check func() error) {
		within(func(*goroutine) {
			r.invariants.list = append(r.invariants.list, invariant{name: name, check: check, declared: ownStack()})
			r.observer.invariantDeclared()
		})
	},
	Unobserved: func(f func()) {
		if enter() != nil {
			defer rt.Show()
		}
		f()
	},
	Self: func() (name string) {
		within(func(g *goroutine) { name = g.label() })
		return name
	},
	Step: func() (step int) {
		within(func(*goroutine) { step = r.steps })
		return step
	},
}

// InRun reports whether the caller belongs to a run.
func InRun() bool { return rt.Current != nil && rt.Current() != nil && !booting() }

// Nested ends a run that has reached a call of package sched, which needs a search of its own.
func Nested() {
	g := enter()
	r.outcome.Nested = true
	r.stop(g)
	rt.Show()
	rt.Suspend()
}

func within(f func(g *goroutine)) {
	if g := enter(); g != nil {
		f(g)
		rt.Show()
	}
}

func (g *goroutine) rename(name string) {
	g.name = name
	if g != &driver {
		r.observer.renamed(g)
	}
}

// label names g in a checker's message.
func (g *goroutine) label() string {
	switch {
	case g.name != "":
		return g.name
	case g == r.root:
		return rootLineage.path
	}
	return model.Label(g.ID)
}
