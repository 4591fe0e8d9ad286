package checkers

import (
	"reflect"

	"github.com/anishathalye/porcupine"
)

// linearizable asks porcupine, whose goroutines are no part of the run. They hand each call of the
// model back to this goroutine, where the race detector does not see it read the values of others,
// and where a panic fails the test instead of ending the process.
func (m Model[S, I, O]) linearizable(operations []operation[I, O]) bool {
	history := make([]porcupine.Operation, len(operations))
	for i, op := range operations {
		history[i] = porcupine.Operation{Input: &operations[i], Call: op.began, Return: op.ended}
	}

	calls, returned, verdict := make(chan func()), make(chan struct{}), make(chan bool)
	handBack := func(call func()) {
		calls <- call
		<-returned
	}
	go func() {
		verdict <- porcupine.CheckOperations(porcupine.Model{
			Init: func() any { return &m.Init },
			Step: func(state, op, _ any) (legal bool, next any) {
				handBack(func() { legal, next = m.allows(*state.(*S), op.(*operation[I, O])) })
				return legal, next
			},
			Equal: func(a, b any) (equal bool) {
				handBack(func() { equal = m.equal(*a.(*S), *b.(*S)) })
				return equal
			},
		}, history)
	}()
	for {
		select {
		case call := <-calls:
			call()
			returned <- struct{}{}
		case ok := <-verdict:
			return ok
		}
	}
}

func (m Model[S, I, O]) allows(state S, op *operation[I, O]) (bool, *S) {
	next, output := m.Step(state, op.input)
	return op.pending() || output == op.output, &next
}

// equal may miss equal states, which only costs time.
func (m Model[S, I, O]) equal(a, b S) bool {
	if m.Equal != nil {
		return m.Equal(a, b)
	}
	return reflect.ValueOf(&a).Elem().Comparable() && any(a) == any(b)
}
