package engine

// Lock-order cycles: deadlocks that another schedule could have.
//
// Each time that a goroutine asks for a lock while it holds another, that is a nesting. A cycle is a
// chain of nestings in which each wants what the next one holds, and all of which could be reached
// at once. "Lock a, then b" and "lock b, then a" make one. They make none if both only read, or if
// both hold a third lock meanwhile, which keeps them apart.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
)

// A nesting is one lock being asked for while another is held.
type nesting struct {
	outer, inner hold
	// all is everything that the goroutine held.
	all   []hold
	party finding.Party
}

// An edge repeats a nesting's inner lock, so that a look along a list of them stays in the list.
type edge struct {
	to *lock
	*nesting
}

// These bound the cost of a program that nests a great many locks. Beyond them a cycle can be
// missed, but none is made up.
const (
	mostNestings = 1 << 14
	mostPerLock  = 64
	mostHeld     = 16
	longestCycle = 6
	// mostTries is how many nestings the search from one new nesting looks at.
	mostTries = 1000
)

// lockOrder holds the nestings of a run.
type lockOrder struct {
	// The first count of pool are in use.
	pool  []*nesting
	count int
	// chain and triesLeft belong to the search in progress.
	chain     []*nesting
	triesLeft int
}

func (o *lockOrder) reset() { o.count = 0 }

// noteNestings is told that g asks for g.acquiring while it holds other locks.
func (o *lockOrder) noteNestings(g *goroutine, listener lockListener) {
	if len(g.holds) > mostHeld || o.count >= mostNestings {
		return
	}
	inner := hold{lock: g.acquiring, site: g.site, shared: g.acquiringShared}
	for _, outer := range g.holds {
		if !isNews(outer, inner, g.holds) {
			continue
		}
		n := o.add(g, outer, inner)
		o.chain = append(o.chain[:0], n)
		o.triesLeft = mostTries
		closed := o.closeChain()
		if closed {
			listener.lockOrderCycle(o.chain)
		}
	}
}

// isNews reports whether a nesting is worth keeping. One inside a Once is not, since that runs only once.
func isNews(outer, inner hold, all []hold) bool {
	known := outer.lock.after
	if outer.lock == inner.lock || outer.site.Op == abi.OpOnce || len(known) >= mostPerLock {
		return false
	}
	return !slices.ContainsFunc(known, func(e edge) bool { return e.to == inner.lock && e.covers(outer, inner, all) })
}

func (o *lockOrder) add(g *goroutine, outer, inner hold) *nesting {
	if o.count == len(o.pool) {
		o.pool = append(o.pool, new(nesting))
	}
	n := o.pool[o.count]
	o.count++
	n.outer, n.inner = outer, inner
	n.all = append(n.all[:0], g.holds...)
	n.party = finding.Party{Role: finding.Nests, ID: g.ID, Name: g.name, Op: g.Op, Stack: g.site.Stack, Spawn: g.spawn.Stack}
	outer.lock.after = append(outer.lock.after, edge{inner.lock, n})
	outer.lock.nested = true
	inner.lock.nested = true
	return n
}

// covers reports whether n already makes every cycle that the given nesting could: it takes the
// same locks in the same way, and holds nothing more.
func (n *nesting) covers(outer, inner hold, all []hold) bool {
	if n.inner.lock != inner.lock || n.inner.shared != inner.shared || n.outer.shared != outer.shared {
		return false
	}
	for _, h := range n.all {
		if !slices.ContainsFunc(all, func(other hold) bool { return other.lock == h.lock && other.shared == h.shared }) {
			return false
		}
	}
	return true
}

func excludes(a, b hold) bool { return a.lock == b.lock && (!a.shared || !b.shared) }

// together reports whether two goroutines could be at these nestings at once.
func together(a, b *nesting) bool {
	for _, h := range a.all {
		if slices.ContainsFunc(b.all, func(other hold) bool { return excludes(h, other) }) {
			return false
		}
	}
	return true
}

// closeChain extends the chain until its last nesting wants what the first holds. If it cannot, it
// leaves the chain as it was.
func (o *lockOrder) closeChain() (closed bool) {
	length := len(o.chain)
	last := o.chain[length-1]
	if length > 1 && excludes(last.inner, o.chain[0].outer) {
		return true
	}
	for _, e := range last.inner.lock.after {
		next := e.nesting
		o.triesLeft--
		if o.triesLeft < 0 || length == longestCycle {
			return false
		}
		if !excludes(last.inner, next.outer) || !o.fitsChain(next) {
			continue
		}
		o.chain = append(o.chain, next)
		closed = o.closeChain()
		if closed {
			return true
		}
		o.chain = o.chain[:length]
	}
	return false
}

func (o *lockOrder) fitsChain(next *nesting) bool {
	return !slices.ContainsFunc(o.chain, func(n *nesting) bool { return n == next || !together(n, next) })
}
