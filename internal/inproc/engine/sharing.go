package engine

// Locks that hosts share, although real processes would each have their own.
//
// Package log holds a lock while it writes. A host that died there would take logging from all others,
// and from its own next life. So a host runs on while one of its goroutines is inside a lock that is known
// to be shared: a package-level variable, or one that the test, another host or an earlier life has used.
//
// Any other lock is taken for the host's own. It may die holding that, and the lock is then reset. Either
// guess can prove wrong: someone takes a lock that was reset, and finds what it guards half changed, or
// waits for one that a dead or paused host still holds. A failure after that is inconclusive.

import (
	"slices"
	"unsafe"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// sharing is what the lock table knows of a lock's users, in a run with hosts.
type sharing struct {
	// user is the life that took it last, or nil for the test. usedAt is the number of that acquisition, from 1.
	user   *abi.Life
	usedAt int
	shared bool
	// orphanOf names the host that died holding it.
	orphanOf string
}

// remembered is for how many acquisitions a lock's last user counts. The table may drop the lock after
// that, so when it happens to do so makes no difference.
const remembered = 1 << 15

func (t *lockTable) remembers(l *lock) bool {
	return l.usedAt > 0 && (l.shared || l.orphanOf != "" || t.acquisitions-l.usedAt < remembered)
}

// noteUser is told that g has acquired l.
func (t *lockTable) noteUser(l *lock, g *goroutine) {
	l.shared = l.shared || l.user != g.Life && t.remembers(l)
	t.acquisitions++
	l.user, l.usedAt = g.Life, t.acquisitions
	if l.orphanOf != "" {
		t.listener.tookOrphan(g, l.orphanOf)
		l.orphanOf = ""
	}
}

// tookOrphan implements lockListener.
func (r *run) tookOrphan(g *goroutine, host string) {
	r.cluster.castDoubt("host "+host+" died inside a lock that outlives it, and what that guards may be half changed", g.site)
}

func (c *cluster) castDoubt(why string, at *site) {
	if c.doubt.Text == "" {
		c.doubt = remarkAt(why, at)
	}
}

// locksOf returns those that g holds, or is part of the way into.
func locksOf(g *goroutine) []hold {
	if g.acquiring == nil {
		return g.holds
	}
	return append(slices.Clip(g.holds), hold{lock: g.acquiring, site: g.site})
}

func (r *run) isShared(l *lock, h *host) bool {
	if l.shared || l.user != h.life && r.locks.remembers(l) {
		return true
	}
	_, size, _ := rt.Object(uintptr(l.object))
	return size == 0 || slices.ContainsFunc(r.all, func(g *goroutine) bool {
		return g.host != h && g.status != ended && (g.acquiring == l || g.Gate != nil && unsafe.Pointer(g.Gate) == l.object)
	})
}

// isInsideShared reports whether it would harm others to stop h now.
func (r *run) isInsideShared(h *host) bool {
	if h.paused { // it cannot get out
		return false
	}
	return slices.ContainsFunc(r.all, func(g *goroutine) bool {
		if g.host != h || g.status == ended {
			return false
		}
		// One that sleeps off the time of a system call still has its file's own lock.
		return g.paysForCall || slices.ContainsFunc(locksOf(g), func(held hold) bool { return r.isShared(held.lock, h) })
	})
}

// disownLocks resets the locks that are a dying host's own. The shared ones stay held.
func (r *run) disownLocks(h *host, doomed goroutines) {
	for _, g := range doomed {
		held := locksOf(g)
		g.holds, g.acquiring = nil, nil
		for _, each := range held {
			l := each.lock
			if !r.isShared(l, h) {
				if slices.Contains(l.holders, g) {
					r.observer.released(&each)
				}
				l.holders = slices.DeleteFunc(l.holders, func(holder *goroutine) bool { return holder == g })
				l.reset(each.site.Op)
				l.orphanOf = h.Name
				continue
			}
			r.spoiled = true // the next run would find it locked
			if !slices.Contains(l.holders, g) {
				each.span = none
				l.holders = append(l.holders, g)
			}
			g.holds = append(g.holds, each)
		}
	}
}

// reset puts the program's lock back in its zero state. op is an operation on it, which tells its type.
func (l *lock) reset(op abi.Op) {
	switch op {
	case abi.OpLock, abi.OpTryLock, abi.OpOnce:
		*(*abi.Mutex)(l.object) = abi.Mutex{}
	default:
		*(*abi.RWMutex)(l.object) = abi.RWMutex{}
	}
}

// lookForBlockedByHost casts doubt if a goroutine waits for a lock that a dead or paused one of another life holds.
func (r *run) lookForBlockedByHost() {
	for _, g := range r.all {
		l := r.locks.wantedBy(g)
		if l == nil {
			continue
		}
		for _, holder := range l.holders {
			h := holder.host
			switch {
			case h == nil || holder.Life == g.Life:
			case holder.killed:
				r.cluster.castDoubt("it waits for a lock that host "+h.Name+" held when it died", g.site)
			case h.paused:
				r.cluster.castDoubt("it waits for a lock that host "+h.Name+" holds while it is paused", g.site)
			}
		}
	}
}

// doubtsFailure reports whether a failure now could be the simulation's doing. If so it ends the run, and tells the search why.
func (r *run) doubtsFailure(message string) bool {
	if r.cluster == nil {
		return false
	}
	r.lookForBlockedByHost()
	doubt := r.cluster.doubt
	if doubt.Text == "" {
		return false
	}
	if !r.judge.doubted {
		r.judge.doubted = true
		headline := finding.Headline(message)
		why := "a run failed, but perhaps only because hosts share the process's variables: " + doubt.String() + ". The failure: " + headline
		r.outcome.Observed = append(r.outcome.Observed, wire.UndecidedPrefix+why)
	}
	r.over, r.alert, r.spoiled = true, true, true
	return true
}
