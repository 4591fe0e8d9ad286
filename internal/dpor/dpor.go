// Package dpor lists the schedules of a test, one for each way in which its conflicting steps can be
// ordered. It is source-set DPOR with sleep sets (Abdulla, Aronis, Jonsson and Sagonas, 2014).
//
// The worker makes each run and keeps its sleep set. This package keeps the tree of decisions.
package dpor

import (
	"errors"
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// node is a decision on the current path.
type node struct {
	model.Decision
	// todo holds the picks still to try, and done those tried or being tried.
	todo, done []int
}

func (n *node) covers(pick int) bool {
	return slices.Contains(n.todo, pick) || slices.Contains(n.done, pick) || slices.Contains(n.Asleep, pick)
}

func (n *node) try(picks ...int) {
	for _, pick := range picks {
		if !n.covers(pick) {
			n.todo = append(n.todo, pick)
		}
	}
}

// Explorer is the state of a search. The zero value starts one.
type Explorer struct {
	// Unreduced tries every goroutine at every step, with no sleep sets. It is the reference for tests.
	Unreduced bool
	path      []*node
	started   bool
}

// Errors after which the search can go on, but no longer covers every schedule.
var (
	ErrLost = errors.New("a run did not repeat the steps of an earlier one")
	ErrCut  = errors.New("a run had too many steps")
)

// Next returns the next schedule to run, or false when there is none left.
func (e *Explorer) Next() (model.Schedule, bool) {
	s := model.Schedule{Strategy: model.Guide, AsleepAt: -1}
	if !e.started {
		e.started = true
		return s, true
	}
	for len(e.path) > 0 && len(e.path[len(e.path)-1].todo) == 0 {
		e.path = e.path[:len(e.path)-1]
	}
	if len(e.path) == 0 {
		return s, false
	}
	last := e.path[len(e.path)-1]
	for i, n := range e.path {
		if n.Alternatives == 0 && !e.Unreduced {
			s.AsleepAt = i
		}
	}
	last.Pick, last.todo = last.todo[0], last.todo[1:]
	last.done = append(last.done, last.Pick)
	for _, n := range e.path {
		s.Prefix = append(s.Prefix, n.Pick)
	}
	if s.AsleepAt >= 0 {
		step := e.path[s.AsleepAt]
		s.Asleep = slices.DeleteFunc(slices.Concat(step.Asleep, step.done), func(pick int) bool { return pick == step.Pick })
	}
	return s, true
}

// ErrStopped says that the analysis of a run was given up, after which the search cannot go on.
var ErrStopped = errors.New("the analysis was stopped")

// Learn takes in the log of the run that Next last returned. It keeps asking goOn, since it may take long.
func (e *Explorer) Learn(log *model.GuideLog, goOn func() bool) error {
	known := len(e.path)
	if log.Lost || len(log.Decisions) < known {
		return ErrLost
	}
	fresh := 0
	for i, d := range log.Decisions {
		if i < known {
			n := e.path[i]
			if d.Alternatives != n.Alternatives || d.CanStall != n.CanStall || !slices.Equal(d.Enabled, n.Enabled) {
				return ErrLost
			}
			if d.Alternatives == 0 {
				fresh = i
			}
			continue
		}
		if i%askEvery == askEvery-1 && !goOn() {
			return ErrStopped
		}
		e.path = append(e.path, e.newNode(d))
	}
	if !e.Unreduced && !reverseRaces(e.path, log, fresh, goOn) {
		return ErrStopped
	}
	if log.Cut {
		return ErrCut
	}
	return nil
}

func (e *Explorer) newNode(d model.Decision) *node {
	d.Accesses, d.Enables = nil, nil // they belong to one run
	n := &node{Decision: d, done: []int{d.Pick}}
	for pick := range d.Alternatives {
		n.try(pick)
	}
	// A stall conflicts with every step, so any of them may come first.
	if d.CanStall || e.Unreduced {
		n.try(d.Enabled...)
	}
	if d.CanStall {
		n.try(model.StallPick)
	}
	return n
}
