package checkers

// Orders that need not be tried.
//
// If any order explains a history, then so does one in which
//
//   - no pending operation takes effect in vain: it changes the state, and the operation after it
//     would not have done the same without it;
//   - of two operations with the same input and output, the one that began first goes first, unless
//     it ended last.
//
// For one can drop the operations that break the first rule, and swap those that break the second.
// So of 20 pending writes, only one at a time is tried before a read: 20 cases, not a million subsets.

import (
	"math/big"
	"reflect"
)

// precedence says of two operations that overlap whether a comes first in every
// order that explains the history. It is for a model that knows more than its Step tells.
type precedence[I any, O comparable] func(a, b *operation[I, O]) bool

// move is an operation, and its place among the others. One without op marks the end.
type move[I any, O comparable] struct {
	op    *operation[I, O]
	index int
	// after has a bit for each move that must come earlier, and awaited says that some move has this one's.
	after   big.Int
	awaited bool
}

// plan takes operations in the order in which they began.
func plan[I any, O comparable](operations []operation[I, O], forced precedence[I, O]) []move[I, O] {
	moves := make([]move[I, O], len(operations))
	order := func(first, second int) {
		moves[first].awaited = true
		moves[second].after.SetBit(&moves[second].after, first, 1)
	}
	for i := range operations {
		a := &operations[i]
		moves[i].op = a
		moves[i].index = i
		mayBeAlike := canCompare(a.input) && canCompare(a.output)
		for j := i + 1; j < len(operations) && operations[j].began < a.ended; j++ {
			b := &operations[j]
			if mayBeAlike && a.ended <= b.ended && alike(a, b) || forced != nil && forced(a, b) {
				order(i, j)
			}
			if forced != nil && forced(b, a) {
				order(j, i)
			}
		}
	}
	return moves
}

func alike[I any, O comparable](a, b *operation[I, O]) bool {
	return a.pending() == b.pending() && (a.pending() || a.output == b.output) && any(a.input) == any(b.input)
}

func (mv *move[I, O]) inTurn(taken []big.Word) bool {
	for i, needed := range mv.after.Bits() {
		if needed != 0 && (i >= len(taken) || needed&^taken[i] != 0) {
			return false
		}
	}
	return true
}

// position is where an order has got to.
type position[S any] struct {
	state *S
	// without is the state before the last operation, if that was a pending one.
	without *S
	// taken has a bit for each awaited move so far.
	taken []big.Word
	// over says that every completed operation has its place.
	over bool
}

// advance returns the position after mv, if the model allows it and it is worth trying.
func (m Model[S, I, O]) advance(at *position[S], mv *move[I, O]) (next *position[S], ok bool) {
	state, ok := m.allows(*at.state, mv.op)
	if !ok || mv.op.pending() && m.equal(state, *at.state) {
		return nil, false
	}
	if at.without != nil {
		if anyway, ok := m.allows(*at.without, mv.op); ok && m.equal(state, anyway) {
			return nil, false
		}
	}
	next = &position[S]{state: &state, taken: at.taken}
	if mv.op.pending() {
		next.without = at.state
	}
	if mv.awaited {
		next.taken = new(big.Int).SetBit(new(big.Int).SetBits(at.taken), mv.index, 1).Bits()
	}
	return next, true
}

func (m Model[S, I, O]) allows(state S, op *operation[I, O]) (next S, ok bool) {
	next, output := m.Step(state, op.input)
	return next, op.pending() || output == op.output
}

// samePosition is asked only about positions with the same operations behind them.
func (m Model[S, I, O]) samePosition(a, b *position[S]) bool {
	same := func(a, b *S) bool { return a == b || a != nil && b != nil && m.equal(*a, *b) }
	return same(a.state, b.state) && same(a.without, b.without)
}

// equal may miss equal states, which only costs time.
func (m Model[S, I, O]) equal(a, b S) bool {
	if m.Equal != nil {
		return m.Equal(a, b)
	}
	return canCompare(a) && any(a) == any(b)
}

// canCompare reports whether == on value cannot panic.
func canCompare[T any](value T) bool { return reflect.ValueOf(&value).Elem().Comparable() }
