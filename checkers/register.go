package checkers

import (
	"slices"
	"testing"
)

// Register is a [History] of one variable. Each method is like [History.Begin].
type Register[V comparable] struct {
	history *History[registerInput[V], answer[V]]
}

type registerInput[V comparable] struct {
	verb       verb
	old, value V
}

// NewRegister returns the history of a variable that holds initial. It is checked when the test ends.
func NewRegister[V comparable](t testing.TB, initial V) *Register[V] {
	t.Helper()
	h := NewHistory(t, Model[V, registerInput[V], answer[V]]{Init: initial, Step: stepRegister[V]})
	h.describe = describeRegister[V]
	h.simplify = func(all []registerOperation[V]) ([]registerOperation[V], precedence[registerInput[V], answer[V]]) {
		return simplifyRegister(all, initial), nil
	}
	return &Register[V]{h}
}

// Load begins a read.
func (r *Register[V]) Load() (end func(value V)) {
	done := r.history.begin(registerInput[V]{verb: load}, caller())
	return func(value V) { done(answer[V]{value: value}) }
}

// Store begins a write.
func (r *Register[V]) Store(value V) (end func()) {
	done := r.history.begin(registerInput[V]{verb: store, value: value}, caller())
	return func() { done(answer[V]{}) }
}

// CompareAndSwap begins a write that takes place only if the variable holds old.
func (r *Register[V]) CompareAndSwap(old, value V) (end func(swapped bool)) {
	done := r.history.begin(registerInput[V]{verb: compareAndSwap, old: old, value: value}, caller())
	return func(swapped bool) { done(answer[V]{ok: swapped}) }
}

func stepRegister[V comparable](held V, in registerInput[V]) (V, answer[V]) {
	switch {
	case in.verb == load:
		return held, answer[V]{value: held}
	case in.verb == store:
		return in.value, answer[V]{}
	case held == in.old:
		return in.value, answer[V]{ok: true}
	}
	return held, answer[V]{}
}

type registerOperation[V comparable] = operation[registerInput[V], answer[V]]

func simplifyRegister[V comparable](all []registerOperation[V], initial V) []registerOperation[V] {
	// A swap that failed has read a value, and does not say which.
	failedSwap := func(op operation[registerInput[V], answer[V]]) bool {
		return op.input.verb == compareAndSwap && !op.pending() && !op.output.ok
	}
	if !slices.ContainsFunc(all, failedSwap) {
		all = pinLifetimes(all, func(op operation[registerInput[V], answer[V]]) (V, access) { return accessRegister(op, initial) })
	}
	seen := outputsOf(all)
	for _, op := range all {
		seen.add(op.input.old)
	}
	return mergeUnseen(all, seen, func(in *registerInput[V]) *V { return &in.value })
}

func accessRegister[V comparable](op operation[registerInput[V], answer[V]], initial V) (V, access) {
	switch {
	case op.input.verb == store:
		return op.input.value, writes
	case op.input.verb == compareAndSwap:
		return op.input.value, mayWrite
	case op.pending() || !canCompare(initial) || op.output.value == initial:
		return initial, untouched
	}
	return op.output.value, reads
}

func describeRegister[V comparable](values *valuePrinter, op operation[registerInput[V], answer[V]]) (call, output string) {
	switch in := op.input; in.verb {
	case load:
		return "Load()", values.print(op.output.value)
	case store:
		return "Store(" + values.print(in.value) + ")", ""
	default:
		return "CompareAndSwap(" + values.print(in.old) + ", " + values.print(in.value) + ")", values.print(op.output.ok)
	}
}
