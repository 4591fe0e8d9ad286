package engine

// What Go's mutex and scheduler promise a goroutine that waits. Strategies may be as unfair as they like
// while no time passes. These two rules keep them from starving a goroutine into a timeout.
//
//   - A mutex goes straight to a goroutine that has waited for over 1ms and then lost it once more. So in
//     `for { mu.Lock(); time.Sleep(time.Millisecond); mu.Unlock() }`, a waiter gets it within three turns.
//   - Time drifts on under busy goroutines only while each that could run does. Otherwise it would be a
//     stall that no budget pays for.

import (
	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
)

// starvingAfter is the wait after which sync.Mutex stops letting newcomers in first.
const starvingAfter = clock.Millisecond

type fairness struct {
	// heir takes the next step, which is to lock the mutex that has just been released.
	heir *goroutine
	// drifted is the step at which time last drifted.
	drifted int
	// worked is the time that system calls have taken since a goroutine last had nobody to hold up.
	worked int64
}

// affords reports whether a goroutine's work may take so much time with no turn for the others.
func (f *fairness) affords(took int64, alone bool) bool {
	// Enough to write, sync and rename a few files between two steps of another goroutine.
	const share = 5 * clock.Millisecond
	f.worked += took
	if alone || f.worked > share {
		f.worked = 0
		return alone
	}
	return true
}

// heldLong implements lockListener.
func (r *run) heldLong(l *lock, since int64) {
	if !revised() || r.readyCount+len(l.queue) < 2 {
		return
	}
	heir := r.awake.among(r.all).starvedOf(l, since)
	if heir != nil {
		r.locks.letThrough(l, heir)
		r.fairness.heir = heir
		r.alert = true
	}
}

// starvedOf returns the goroutine that has waited longest for l, if it was starving when l was taken.
func (all goroutines) starvedOf(l *lock, taken int64) *goroutine {
	var first *goroutine
	for _, g := range all {
		waits := (g.status == ready || g.status == queued) && g.Op == abi.OpLock && g.Sync == l.object
		if waits && taken-g.lastActive > starvingAfter && (first == nil || g.lastActive < first.lastActive) {
			first = g
		}
	}
	return first
}

// allowsDrift reports whether every goroutine that could run has had a step since the last drift, and
// if so notes that there is another.
func (f *fairness) allowsDrift(all goroutines, step int) bool {
	for _, g := range all {
		couldRun := (g.status == ready || g.status == queued) && g.CanRun()
		if couldRun && g.readyAt <= f.drifted && g.lastStep <= f.drifted {
			return false
		}
	}
	f.drifted = step
	return true
}
