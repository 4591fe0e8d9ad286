package checkers

// Values that no operation ever shows.
//
// The ready models only move values about and compare them. So it makes no difference which of the
// unseen values a write has, and all can be given the same. Store(1) to Store(20), with one Load
// that returns 7, become Store(7) and 19 times Store(1), whose orders are mostly not worth trying.

import "slices"

// seen is a set of values. One that == cannot compare counts as a member.
type seen[V comparable] map[V]bool

func (s seen[V]) add(value V) {
	if canCompare(value) {
		s[value] = true
	}
}

func (s seen[V]) has(value V) bool { return !canCompare(value) || s[value] }

// outputsOf returns the values that completed operations have returned.
func outputsOf[I any, V comparable](operations []operation[I, answer[V]]) seen[V] {
	s := seen[V]{}
	for _, op := range operations {
		if !op.pending() {
			s.add(op.output.value)
		}
	}
	return s
}

// mergeUnseen returns a copy of operations in which the unseen values are all one. Written finds an input's value.
func mergeUnseen[I any, V comparable](operations []operation[I, answer[V]], s seen[V], written func(*I) *V) []operation[I, answer[V]] {
	operations = slices.Clone(operations)
	var first *V
	for i := range operations {
		switch value := written(&operations[i].input); {
		case s.has(*value):
		case first == nil:
			first = value
		default:
			*value = *first
		}
	}
	return operations
}
