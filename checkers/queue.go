package checkers

import (
	"slices"
	"testing"
)

// Queue is a [History] of a first-in, first-out queue. Each method is like [History.Begin].
type Queue[V comparable] struct {
	history *History[queueInput[V], answer[V]]
}

type queueInput[V comparable] struct {
	verb  verb
	value V
}

// NewQueue returns the history of an empty queue. It is checked when the test ends.
func NewQueue[V comparable](t testing.TB) *Queue[V] {
	t.Helper()
	h := NewHistory(t, Model[[]V, queueInput[V], answer[V]]{Step: stepQueue[V], Equal: slices.Equal[[]V]})
	h.describe = describeQueue[V]
	return &Queue[V]{h}
}

// Enqueue begins adding value at the back.
func (q *Queue[V]) Enqueue(value V) (end func()) {
	done := q.history.begin(queueInput[V]{store, value}, caller())
	return func() { done(answer[V]{}) }
}

// Dequeue begins taking the value at the front. If the queue was empty, ok is false and value is ignored.
func (q *Queue[V]) Dequeue() (end func(value V, ok bool)) {
	done := q.history.begin(queueInput[V]{verb: remove}, caller())
	return func(value V, ok bool) { done(answerOf(value, ok)) }
}

func stepQueue[V comparable](queue []V, in queueInput[V]) ([]V, answer[V]) {
	switch {
	case in.verb == store:
		return append(slices.Clip(queue), in.value), answer[V]{}
	case len(queue) == 0:
		return queue, answer[V]{}
	}
	return queue[1:], answer[V]{queue[0], true}
}

func describeQueue[V comparable](values *valuePrinter, op operation[queueInput[V], answer[V]]) (call, output string) {
	if op.input.verb == store {
		return "Enqueue(" + values.print(op.input.value) + ")", ""
	}
	return "Dequeue()", op.output.describe(values)
}
