package checkers

// Deciding whether a history is linearizable, within a budget.
//
// Porcupine tries the orders of the operations, which may take longer than anyone can wait. Its own
// timeout would make the answer depend on the machine, so the search counts its work instead. Once the
// budget is spent every step is refused, porcupine backs out, and its "no" is read as unknown.

import (
	"math"
	"slices"

	"github.com/anishathalye/porcupine"
)

// verdict is the answer for one history.
type verdict uint8

const (
	unknown verdict = iota
	linearizable
	notLinearizable
)

// work is measured in steps of porcupine that need no call of the model.
type work int

const (
	modelCall work = 32
	// perOperation is enough for a long history that needs few second thoughts.
	perOperation = 50 * modelCall
	// reserve is for the hard cases. All the keys of a map share it.
	reserve = 150_000 * modelCall
)

// decide draws on spare for what the history's own length does not pay for.
func (m Model[S, I, O]) decide(operations []operation[I, O], forced precedence[I, O], spare *work) verdict {
	own := perOperation * work(len(operations))
	if slices.ContainsFunc(operations, operation[I, O].pending) {
		// Often none of them had an effect that shows, and that is quick to see.
		completed := slices.DeleteFunc(slices.Clone(operations), operation[I, O].pending)
		if v, _ := m.search(completed, nil, own); v == linearizable {
			return v
		}
	}
	v, left := m.search(operations, forced, own+*spare)
	*spare = min(*spare, left)
	return v
}

// search asks porcupine, whose goroutines are no part of the run. They hand each call of the
// model back to this goroutine, where the race detector does not see it read the values of others,
// and where a panic fails the test instead of ending the process.
func (m Model[S, I, O]) search(operations []operation[I, O], forced precedence[I, O], budget work) (v verdict, left work) {
	moves := plan(operations, forced)
	history := make([]porcupine.Operation, len(moves), len(moves)+1)
	for i, op := range operations {
		history[i] = porcupine.Operation{Input: &moves[i], Call: op.began, Return: op.ended}
	}
	history = append(history, porcupine.Operation{Input: &move[I, O]{}, Call: theEnd, Return: theEnd})

	calls, returned, found := make(chan func()), make(chan struct{}), make(chan bool)
	handBack := func(call func()) {
		budget -= modelCall
		calls <- call
		<-returned
	}
	go func() {
		found <- porcupine.CheckOperations(porcupine.Model{
			Init: func() any { return &position[S]{state: &m.Init} },
			Step: func(state, input, _ any) (legal bool, next any) {
				at, mv := state.(*position[S]), input.(*move[I, O])
				if at.over || mv.op == nil {
					return true, &position[S]{over: true}
				}
				budget--
				if budget > 0 && mv.inTurn(at.taken) {
					handBack(func() { next, legal = m.advance(at, mv) })
				}
				return legal, next
			},
			Equal: func(a, b any) (equal bool) {
				handBack(func() { equal = m.samePosition(a.(*position[S]), b.(*position[S])) })
				return equal
			},
		}, history)
	}()
	for {
		select {
		case call := <-calls:
			call()
			returned <- struct{}{}
		case ok := <-found:
			switch {
			case ok:
				return linearizable, max(budget, 0)
			case budget > 0:
				return notLinearizable, budget
			}
			return unknown, 0
		}
	}
}

// theEnd is after every completed operation. Those still pending then had no effect.
const theEnd = math.MaxInt64 - 1
