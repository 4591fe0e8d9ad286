package livelock

// Deadlocks that other activity hides.
//
// A plain deadlock shows when nothing can run and no timer is left. One ticker prevents that for
// ever, and its ticks even count as progress. So two more signs are looked for now and then: a cycle
// of locks that stands still, and a test that has lasted longer than go test would let it.
//
// Virtual time is free, so a test may well wait for half an hour of simulation. Only effort tells that
// from a wait for a reply that never comes, beside a heartbeat. Either is a deadlock once the test's own
// goroutine has not moved for ten virtual minutes, and for far more steps than a run that ended took. But if
// a goroutine has been spinning all that time, it is a livelock, as it would be without the ticker.

import "github.com/racerepro/racerepro/internal/inproc/clock"

// Verdict is what a run that does not end turns out to be.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota
	Deadlock
	Livelock
)

const (
	// fewestJumps lets a test sleep for hours in a few long waits: only many wake-ups suggest a ticker.
	fewestJumps = 1000
	// mostJumps is where a test that keeps waking up itself is taken to poll for ever. A healthy
	// simulation of two days in steps of a second stays below it.
	mostJumps = 200_000
	// selfWait is how long a goroutine may wait for a lock that it holds itself. Programs do that on
	// purpose, and have another goroutine or a timer unlock it.
	selfWait = 10 * clock.Second
)

// Age says how long a run has lasted, in virtual time and in jumps of the clock.
type Age struct {
	Elapsed int64
	// TestIdle is the time since the test's own goroutine last took a step.
	TestIdle int64
	Jumps    int
	// Patient says that the test's wait has not yet taken too many steps.
	Patient bool
	// Spinning says that some goroutine Spins. If the test's own does, TestSpun says for how long it has.
	Spinning bool
	TestSpun int64
}

// Spins reports whether a goroutine has spent most of an overdue run polling, and has not stopped. It is given
// the time that has drifted by while that could run, and the time since its last step.
func Spins(spun, idle int64) bool { return spun >= Overdue/2 && idle <= 2*mostDrift }

// Waits notes that the test's own goroutine has stood still for so many steps and for longer than Overdue.
// It reports whether a healthy run might.
func (w *Watch) Waits(steps int) (healthy bool) {
	// Steps that wait for timers cost several times as much real time as those of a spin.
	const cost = 3
	w.longestIdle = max(w.longestIdle, steps)
	return cost*steps < w.patience
}

// Judge decides about a run that timers keep alive. A test may mean to wait for hours, since virtual
// ones are free. So if it matters, Judge asks whether a goroutine waits for one timer that long.
func (a Age) Judge(waitsLongOnPurpose func() bool) Verdict {
	switch {
	case a.Elapsed < Overdue, a.Jumps < fewestJumps, waitsLongOnPurpose():
		return Undecided
	case a.TestSpun >= Overdue:
		return Livelock
	case a.TestIdle >= Overdue && a.Patient:
		return Undecided
	case a.TestIdle >= Overdue && a.Spinning:
		return Livelock
	case a.TestIdle >= Overdue:
		return Deadlock
	case a.Jumps >= mostJumps:
		return Livelock
	}
	return Undecided
}

// Sighting remembers a goroutine's last appearance in a cycle of locks.
type Sighting struct {
	seen bool
	// steps is how many it had taken, and since when it was first seen with that many.
	steps int
	since int64
}

// Member is a goroutine in a cycle of locks.
type Member struct {
	Steps int
	Last  *Sighting
}

// SightCycle notes a cycle of locks, and reports whether it has stood still for long enough to be a
// deadlock. It is none at first sight: in Go, any goroutine may unlock a mutex.
func SightCycle(cycle []Member, now int64) (persists bool) {
	moved := false
	for _, m := range cycle {
		if !m.Last.seen || m.Last.steps != m.Steps {
			*m.Last = Sighting{seen: true, steps: m.Steps, since: now}
			moved = true
		}
	}
	return !moved && (len(cycle) > 1 || now-cycle[0].Last.since > selfWait)
}
