package livelock

import "github.com/racerepro/racerepro/internal/inproc/abi"

// How often a goroutine comes back to one operation before it is taken to spin. A wrong guess costs
// only a switch, but the default policy depends on these, and so does every recording.
const (
	// yieldRepeats is low, since a goroutine that yields says itself that it is waiting.
	yieldRepeats = 2
	// plainRepeats lets a short loop that only reads finish in one turn.
	plainRepeats = 20
	// lockedRepeats is high, since a loop that locks may well be changing the plain memory that the lock guards.
	lockedRepeats = 1000
)

// Spin notices a goroutine that keeps coming back to one operation on one object, so that strategies
// can let another go.
//
// It finds a loop of any length in constant memory, as Brent's algorithm does: it keeps one operation
// as its landmark, and takes a new one at steps 1, 2, 4, 8 and so on. In a loop of three loads, the
// landmark of step 4 comes back only once before it is given up. That of step 64 is the first to last
// for 20 repeats, so the loop is found spinning at step 124.
type Spin struct {
	// site and object are the landmark.
	site   uint64
	object uintptr
	// repeats counts the returns to it, and steps all operations.
	repeats, steps int
	// locks says that one of them took a lock.
	locks bool
}

// Reset is told that the goroutine has changed something.
func (s *Spin) Reset() { *s = Spin{} }

// Observe is told of the goroutine's next operation and the hash of its site, and reports whether it is spinning.
func (s *Spin) Observe(site uint64, op abi.Op, object uintptr, holdsLock bool) bool {
	s.steps++
	if op == abi.OpLock || op == abi.OpOnce || op == abi.OpWriteLock {
		s.locks = true
	}
	if s.site != site || s.object != object {
		if s.steps&(s.steps-1) == 0 { // a power of two
			s.site = site
			s.object = object
			s.repeats = 0
		}
		return false
	}
	s.repeats++
	limit := plainRepeats
	switch {
	case op == abi.OpYield:
		limit = yieldRepeats
	case s.locks:
		limit = lockedRepeats
	}
	if holdsLock { // the others may need that lock, so a switch now helps them less
		limit *= 2
	}
	if s.repeats < limit {
		return false
	}
	s.repeats = 0
	return true
}
