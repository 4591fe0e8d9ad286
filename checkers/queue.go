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
	h.simplify = simplifyQueue[V]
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

type queueOperation[V comparable] = operation[queueInput[V], answer[V]]

// simplifyQueue drops each pending Enqueue whose value never came out: it could only be in the way.
func simplifyQueue[V comparable](all []queueOperation[V]) ([]queueOperation[V], precedence[queueInput[V], answer[V]]) {
	seen := outputsOf(all)
	all = mergeUnseen(all, seen, func(in *queueInput[V]) *V { return &in.value })
	all = slices.DeleteFunc(all, func(op operation[queueInput[V], answer[V]]) bool {
		return op.pending() && op.input.verb == store && !seen.has(op.input.value)
	})
	return all, firstOutFirstIn(all)
}

// firstOutFirstIn puts Enqueue(a) before Enqueue(b) if the only a came out before any b could have.
// Without it, a wrong order of the two shows only at those Dequeues, after all that lies between.
func firstOutFirstIn[V comparable](all []queueOperation[V]) precedence[queueInput[V], answer[V]] {
	enqueues := map[V]int{}
	firstOut := map[V]queueOperation[V]{}
	firstPending := int64(never) // a pending Dequeue may have taken any value
	for _, op := range slices.Backward(all) {
		switch {
		case !canCompare(op.input.value) || !canCompare(op.output.value):
			return nil
		case op.input.verb == store:
			enqueues[op.input.value]++
		case op.pending():
			firstPending = op.began
		case op.output.ok:
			firstOut[op.output.value] = op
		}
	}
	return func(a, b *queueOperation[V]) bool {
		outA, cameOut := firstOut[a.input.value]
		if a.input.verb != store || b.input.verb != store || !cameOut || enqueues[a.input.value] > 1 {
			return false
		}
		outB, cameOut := firstOut[b.input.value]
		return outA.ended < firstPending && (!cameOut || outA.ended < outB.began)
	}
}

func describeQueue[V comparable](values *valuePrinter, op operation[queueInput[V], answer[V]]) (call, output string) {
	if op.input.verb == store {
		return "Enqueue(" + values.print(op.input.value) + ")", ""
	}
	return "Dequeue()", op.output.describe(values)
}
