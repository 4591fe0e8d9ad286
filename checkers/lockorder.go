package checkers

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
)

// LockOrder checks that each goroutine takes locks in a declared order. One wrong step fails the
// test, whether or not anything takes the same locks the other way round.
//
// What one goroutine holds does not depend on the others, so it adds no scheduling points.
type LockOrder[L comparable] struct {
	books books
	ranks map[L]int
	held  []*hold[L]
}

type hold[L comparable] struct {
	witness
	lock L
	// holder is the goroutine's number, and through the wrapper that it used, if any.
	holder  string
	through *orderedLocker[L]
}

// NewLockOrder declares the locks. A goroutine may take one only if it ranks higher than all the
// others that it holds, so locks of equal rank are never held together. To take a lock again is no
// matter of order: it is re-entrant, or the run deadlocks.
func NewLockOrder[L comparable](t testing.TB, ranks map[L]int) *LockOrder[L] {
	return &LockOrder[L]{books: books{t: t}, ranks: maps.Clone(ranks)}
}

// Acquire notes that the calling goroutine is about to take lock, and fails the test if that is out
// of order or lock was not declared. Any goroutine may call release.
func (o *LockOrder[L]) Acquire(lock L) (release func()) {
	h := &hold[L]{witness: caller(), lock: lock}
	if problem := o.acquire(h); problem != "" {
		o.books.t.Helper()
		o.books.t.Error(problem)
	}
	return func() { o.books.quietly(func() { o.forget(h) }) }
}

// Wrap returns locker with [LockOrder.Acquire] and its release built in. For a [sync.RWMutex], wrap
// the mutex and its RLocker under the same name.
func (o *LockOrder[L]) Wrap(lock L, locker sync.Locker) sync.Locker {
	return &orderedLocker[L]{order: o, lock: lock, locker: locker}
}

func (o *LockOrder[L]) acquire(h *hold[L]) (problem string) {
	o.books.quietly(func() {
		h.holder = goroutineNumber()
		problem = o.judge(h)
		o.held = append(o.held, h)
	})
	return problem
}

func (o *LockOrder[L]) judge(h *hold[L]) (problem string) {
	rank, declared := o.ranks[h.lock]
	if !declared {
		return fmt.Sprintf("lock order: %s takes %s at %s, which has no rank", h.goroutine, show(h.lock), h.line())
	}
	var obstacle *hold[L]
	for _, other := range o.held {
		switch {
		case other.holder != h.holder:
		case other.lock == h.lock:
			return ""
		case o.ranks[other.lock] >= rank:
			obstacle = other
		}
	}
	if obstacle == nil {
		return ""
	}
	var values valuePrinter
	return fmt.Sprintf("lock order: %s takes %s (rank %d) at %s while it holds %s (rank %d) since %s", h.goroutine,
		values.print(h.lock), rank, h.line(), values.print(obstacle.lock), o.ranks[obstacle.lock], obstacle.line())
}

func (o *LockOrder[L]) forget(h *hold[L]) {
	o.held = slices.DeleteFunc(o.held, func(other *hold[L]) bool { return other == h })
}

type orderedLocker[L comparable] struct {
	order  *LockOrder[L]
	lock   L
	locker sync.Locker
}

func (l *orderedLocker[L]) Lock() {
	h := &hold[L]{witness: caller(), lock: l.lock}
	if problem := l.order.acquire(h); problem != "" {
		l.order.books.t.Helper()
		l.order.books.t.Error(problem)
	}
	l.locker.Lock()
	l.order.books.quietly(func() { h.through = l }) // not before: Unlock must not end the hold of one who waits
}

func (l *orderedLocker[L]) Unlock() {
	l.order.books.quietly(func() { l.order.forget(l.holdToEnd()) })
	l.locker.Unlock()
}

// holdToEnd returns the caller's latest hold, or else the oldest: Go lets any goroutine unlock.
func (l *orderedLocker[L]) holdToEnd() *hold[L] {
	var found *hold[L]
	self := goroutineNumber()
	for _, h := range l.order.held {
		if h.through == l && (found == nil || h.holder == self) {
			found = h
		}
	}
	return found
}
