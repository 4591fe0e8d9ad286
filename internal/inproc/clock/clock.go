// Package clock keeps the timers of the virtual clock, and the rules by which time passes.
//
// The present time belongs to the hooks, which add a little at each reading. So it is an argument
// here, and a pointer where it moves. It never goes back, and it moves in three ways:
//
//   - A jump goes to a timer while every goroutine waits. It is free.
//   - A stall goes on although a goroutine could run, as on an overloaded machine: to the next timer,
//     or by some amount before the clock is read. It is paid for from the run's budget.
//   - Drift goes on under goroutines that never wait, and stops at the next timer.
//
// With a budget of 100ms and timers at 60ms and 120ms, a run may stall to the first. The second is
// then 60ms off with 40ms left, and fires only once the goroutines wait.
package clock

import (
	"math"
	"time"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// Lengths of time. All times are in nanoseconds.
const (
	Millisecond = int64(time.Millisecond)
	Second      = int64(time.Second)
	// Never is further away than any test waits. Programs set such timers to mean "not at all".
	Never = 100 * 365 * 24 * 3600 * Second
)

const (
	// slack is how close two timers must be to fire together. Reading the clock moves it, so timers
	// that a program sets for the same moment are never exactly equal.
	slack = 50_000
	// lateness passes after timers have fired. Real ones are always a little late, and tests rely on that.
	lateness = 20_000
	// tieReach bounds the cost of looking for rivals among a great many timers that are due together.
	tieReach = 64
)

// Clock holds the timers that are still to fire. Begin must come first.
type Clock[E any] struct {
	heap []*Timer[E]
	// next is when the first of them is due, and nextLags whether that is being held back.
	next     int64
	nextLags bool
	added    uint64
	// batch holds the timers that are being fired.
	batch []*Timer[E]

	rules abi.Rules
	start int64
	// stallLeft is how much time may still pass while a goroutine could run.
	stallLeft int64
	stalled   bool
	jumps     int
}

// Later adds a duration to a time without overflow.
func Later(when, d int64) int64 { return when + min(d, math.MaxInt64-when) }

// Begin starts a run, which may stall for up to stallBudget in all.
func (c *Clock[E]) Begin(now, stallBudget int64, rules abi.Rules) {
	c.rules = rules
	c.start = now
	c.stallLeft = stallBudget
	c.stalled = false
	c.jumps = 0
	c.updateNext()
}

// End stops the timers that are not to outlive the run.
func (c *Clock[E]) End(outlives func(*Timer[E]) bool) {
	c.batch = append(c.batch[:0], c.heap...)
	for _, t := range c.batch {
		if !outlives(t) {
			c.Remove(t)
		}
	}
	c.ForgetFired()
}

// ForgetFired lets the collector have the timers that are no longer pending.
func (c *Clock[E]) ForgetFired() { clear(c.batch[:cap(c.batch)]) }

// Start is when the run began.
func (c *Clock[E]) Start() int64 { return c.start }

// Next is when the first timer is due, or the end of time if there is none.
func (c *Clock[E]) Next() int64 { return c.next }

// Due reports whether a timer is waiting to be fired.
func (c *Clock[E]) Due(now int64) bool { return c.next <= now }

// Jumps counts the times that a jump or drift has reached a timer.
func (c *Clock[E]) Jumps() int { return c.jumps }

// Stalled reports whether the run has done what only a slow machine would.
func (c *Clock[E]) Stalled() bool { return c.stalled }

// CanStall reports whether the budget reaches to the next timer, or that only lags.
func (c *Clock[E]) CanStall(now int64) bool {
	return c.stallLeft > 0 && c.next-now <= c.stallLeft || c.nextLags
}

// StallLeft is how much time may still pass while a goroutine could run.
func (c *Clock[E]) StallLeft() int64 { return max(c.stallLeft, 0) }

// Delay is a stall of d, which fires no timer. The budget must allow it. A stall that is too short
// to measure has a d of 0.
func (c *Clock[E]) Delay(now *int64, d int64) {
	c.stallLeft -= d
	c.stalled = true
	*now += d
}

// ForbidStalls gives up the rest of the budget.
func (c *Clock[E]) ForbidStalls() { c.stallLeft = 0 }

// Earliest returns the first timer that match accepts, or nil. Those set for Never do not count.
func (c *Clock[E]) Earliest(match func(*Timer[E]) bool) *Timer[E] {
	var first *Timer[E]
	for i, t := range c.heap {
		if first != nil && !t.before(first) || t.When-c.start > Never || !match(t) {
			continue
		}
		if i == 0 {
			return t
		}
		first = t
	}
	return first
}

// Stall moves on to the next timer and fires it. CanStall must be true.
func (c *Clock[E]) Stall(now *int64, fire func(due []*Timer[E])) {
	if c.nextLags {
		c.CatchUp(c.heap[0], fire)
		return
	}
	before, left := *now, c.stallLeft
	c.stallLeft -= max(c.next-*now, 1) // no stall is free, or there would be no last one
	c.stalled = true
	c.advance(now, c.next, fire)
	if c.rules >= abi.Rules2 { // lateness counts too, or a fast ticker would stretch the budget many times over
		c.stallLeft = left - (*now - before)
	}
}

// Jump moves on to a timer, and fires it with all before it.
func (c *Clock[E]) Jump(now *int64, to *Timer[E], fire func(due []*Timer[E])) {
	c.jumps++
	c.advance(now, to.When, fire)
}

// Drift lets up to d pass, and reports whether a timer is then due. Under the first rules, that counts
// as a stall if the goroutines were working, and not waiting for it.
func (c *Clock[E]) Drift(now *int64, d int64, working bool) (due bool) {
	*now += min(d, max(c.next-*now, 0))
	if !c.Due(*now) {
		return false
	}
	c.jumps++
	c.stalled = c.stalled || working && c.rules == abi.Rules1
	return true
}

// FireDue hands the timers that are due to fire, earliest first. They are no longer pending by then.
func (c *Clock[E]) FireDue(now *int64, fire func(due []*Timer[E])) { c.fireUntil(now, *now, fire) }

func (c *Clock[E]) advance(now *int64, when int64, fire func(due []*Timer[E])) {
	*now = max(*now, when)
	c.fireUntil(now, Later(*now, slack), fire)
	*now = Later(*now, lateness)
}

func (c *Clock[E]) fireUntil(now *int64, limit int64, fire func(due []*Timer[E])) {
	c.batch = c.batch[:0]
	for len(c.heap) > 0 && c.next <= limit {
		*now = max(*now, c.next)
		c.take(c.heap[0])
	}
	fire(c.batch)
}

// take moves t from the heap to the batch.
func (c *Clock[E]) take(t *Timer[E]) {
	c.Remove(t)
	if t.lags {
		t.When = t.wasDue
	}
	c.batch = append(c.batch, t)
}

// Repeat sets a periodic timer that has just fired for its next tick. Ticks that it has missed are dropped.
func (c *Clock[E]) Repeat(t *Timer[E], now int64) {
	late := now - t.When
	t.When = Later(now, t.Period-late%t.Period)
	c.Add(t, now)
}

// BreakTie lets choose decide which goes first, of due[0] and its rivals, and swaps that to the front.
func (c *Clock[E]) BreakTie(due []*Timer[E], isRival func(*Timer[E]) bool, choose func(n int) int) {
	rivals := []int{0}
	for i := 1; i < min(len(due), tieReach); i++ {
		if isRival(due[i]) && (c.stallLeft > 0 || c.rules == abi.Rules1 || !c.inOrder(due[0], due[i])) {
			rivals = append(rivals, i)
		}
	}
	if len(rivals) == 1 {
		return
	}
	first := rivals[choose(len(rivals))]
	c.stalled = c.stalled || c.inOrder(due[0], due[first])
	due[0], due[first] = due[first], due[0]
}

// inOrder reports whether only a stall could make Go fire the second before the first. Timers that
// two goroutines set at about the same time might have been set in either order.
func (c *Clock[E]) inOrder(first, second *Timer[E]) bool {
	return first.When != second.When && (first.Owner == second.Owner || c.rules == abi.Rules1)
}
