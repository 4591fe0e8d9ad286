package checkers

// Values that are written only once.
//
// The write of such a value and its reads stand together in any order, so only two times matter: the
// first at which one of them ended, and the last at which one began. If the beginning comes first,
// all can happen at one instant between the two, and the reads can go. Otherwise the value must last
// from the one time to the other, which a write and one read at those very instants say as well.
//
// Store(1) at 1-9, with loads of 1 at 2-4, 3-8 and 6-7, becomes Store(1) at 4 and a load at 6.
// Little overlap is then left to try. (Gibbons and Korach, 1997, call these spans zones.)

import (
	"cmp"
	"slices"
)

// access is what an operation has to do with a value.
type access uint8

const (
	untouched access = iota
	reads
	writes
	mayWrite
)

// lifetime holds the indexes of the operations on one value.
type lifetime struct{ writers, readers []int }

// pinLifetimes needs every completed operation to be a write, or a read of a known value. Accessed
// must not count the reads of the initial value.
func pinLifetimes[I any, V comparable](all []operation[I, answer[V]], accessed func(operation[I, answer[V]]) (V, access)) []operation[I, answer[V]] {
	lifetimes := map[V]lifetime{}
	for i, op := range all {
		value, how := accessed(op)
		if how == untouched || !canCompare(value) {
			continue
		}
		l := lifetimes[value]
		if how == reads {
			l.readers = append(l.readers, i)
		} else {
			l.writers = append(l.writers, i)
		}
		lifetimes[value] = l
	}
	all = slices.Clone(all)
	for _, l := range lifetimes { // they share no operation, so their order does not matter
		if len(l.writers) != 1 || len(l.readers) == 0 {
			continue
		}
		if _, how := accessed(all[l.writers[0]]); how == writes {
			pin(all, l.writers[0], l.readers)
		}
	}
	all = slices.DeleteFunc(all, func(op operation[I, answer[V]]) bool { return op.began == dropped })
	slices.SortStableFunc(all, func(a, b operation[I, answer[V]]) int { return cmp.Compare(a.began, b.began) })
	return all
}

// dropped is the beginning of a read that says nothing new.
const dropped = -1

func pin[I any, V comparable](all []operation[I, answer[V]], writer int, readers []int) {
	write := &all[writer]
	firstEnd, lastBeginning := write.ended, write.began
	for _, i := range readers {
		firstEnd = min(firstEnd, all[i].ended)
		lastBeginning = max(lastBeginning, all[i].began)
	}
	if firstEnd < write.began {
		return // it was read before it was written, as the search will find
	}
	for _, i := range readers {
		all[i].began = dropped
	}
	write.began = min(lastBeginning, firstEnd)
	write.ended = firstEnd
	if firstEnd < lastBeginning {
		read := &all[readers[0]]
		read.began = lastBeginning
		read.ended = lastBeginning
	}
}
