package engine

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// A nesting is one lock being asked for while another is held.
type nesting struct {
	outer, inner hold
	// all is everything that the goroutine held. A lock common to two nestings keeps them apart.
	all   []hold
	party finding.Party
}

// These bound the cost of a program that nests a great many locks.
const mostNestings, mostPerLock, longestCycle, mostHeld = 1 << 14, 64, 6, 16

func (r *run) noteNesting(g *goroutine) {
	if booting() || len(g.holds) > mostHeld || r.locks.nestings >= mostNestings {
		return
	}
	inner := hold{lock: g.acquiring, site: g.site, shared: g.Op == abi.OpReadLock}
	for _, outer := range g.holds {
		if outer.lock == inner.lock || len(outer.lock.after) >= mostPerLock || outer.site.op == abi.OpOnce ||
			slices.ContainsFunc(outer.lock.after, func(n *nesting) bool { return n.covers(outer, inner, g.holds) }) {
			continue
		}
		n := r.locks.newNesting()
		n.outer, n.inner, n.all = outer, inner, append(n.all[:0], g.holds...)
		n.party = finding.Party{Role: finding.Nests, ID: g.ID, Name: g.name, Op: g.Op, Stack: g.site.stack, Spawn: g.spawn.stack}
		outer.lock.after, outer.lock.nested, inner.lock.nested = append(outer.lock.after, n), true, true
		if len(inner.lock.after) > 0 {
			budget := 1000
			r.closeCycle([]*nesting{n}, &budget)
		}
	}
}

func (t *lockTable) newNesting() *nesting {
	if t.nestings == len(t.nestingPool) {
		t.nestingPool = append(t.nestingPool, new(nesting))
	}
	t.nestings++
	return t.nestingPool[t.nestings-1]
}

// covers reports whether n already makes every cycle that the given nesting could.
func (n *nesting) covers(outer, inner hold, all []hold) bool {
	if n.inner.lock != inner.lock || n.inner.shared != inner.shared || n.outer.shared != outer.shared {
		return false
	}
	return !slices.ContainsFunc(n.all, func(h hold) bool {
		return !slices.ContainsFunc(all, func(other hold) bool { return other.lock == h.lock && other.shared == h.shared })
	})
}

func excludes(a, b hold) bool { return a.lock == b.lock && (!a.shared || !b.shared) }

// together reports whether two goroutines could be at these nestings at once.
func together(a, b *nesting) bool {
	return !slices.ContainsFunc(a.all, func(h hold) bool {
		return slices.ContainsFunc(b.all, func(other hold) bool { return excludes(h, other) })
	})
}

// closeCycle extends a chain of nestings until the last wants what the first holds.
func (r *run) closeCycle(chain []*nesting, budget *int) bool {
	last := chain[len(chain)-1]
	if len(chain) > 1 && excludes(last.inner, chain[0].outer) {
		r.reportCycle(chain)
		return true
	}
	for _, next := range last.inner.lock.after {
		if *budget--; *budget < 0 || len(chain) == longestCycle {
			return false
		}
		if excludes(last.inner, next.outer) && !slices.ContainsFunc(chain, func(n *nesting) bool { return n == next || !together(n, next) }) &&
			r.closeCycle(append(chain, next), budget) {
			return true
		}
	}
	return false
}

func (r *run) reportCycle(cycle []*nesting) {
	identity, foreign := hashString(string(finding.LockOrder)), true
	for _, n := range cycle {
		identity += n.inner.site.key
		foreign = foreign && n.inner.site.innermost <= model.Standard
	}
	// A cycle wholly inside the standard library is nothing that a user can mend.
	if foreign || slices.Contains(r.ending.cycles, identity) || !r.wanted(identity) {
		return
	}
	r.ending.cycles = append(r.ending.cycles, identity)
	f := finding.Finding{Kind: finding.LockOrder, Message: "locks are taken in an order that can deadlock", Step: r.steps}
	for i, n := range cycle {
		party := n.party
		party.Lock = (i+1)%len(cycle) + 1
		party.Holds = []finding.Held{{Lock: i + 1, Shared: n.outer.shared, Stack: n.outer.site.stack}}
		f.Parties = append(f.Parties, party)
		f.Blame(n.inner.site.near)
	}
	r.addFinding(f)
}
