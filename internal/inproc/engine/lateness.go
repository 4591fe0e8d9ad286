package engine

// Two ways in which a real machine is late, apart from a stall up to the next timer.
//
//   - A goroutine is held up just before it reads the clock or sets a timer. So a lease of 1ms can
//     expire between two lines, with no timer anywhere.
//   - A timer that is due lags, while goroutines run on. Package clock keeps it meanwhile.

import (
	"slices"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
)

// delayShares are the parts of the remaining budget that a delay may take, in thousandths. The largest
// leaves room for the microseconds that steps take, so that a test whose bound is just -stall passes.
var delayShares = [...]int64{0, 970, 500, 100, 10}

// delay may hold up a step that has just begun.
func delay(at *abi.G) {
	g := of(at)
	unnoticed := shared.ClockReads == 0 // there is no earlier reading to compare with
	if g.Op == abi.OpSetTimer {
		unnoticed = r.clock.Len() == 0 && r.transients == 1
	}
	if unnoticed || g.site.Quiet || r.clock.StallLeft() == 0 {
		return
	}
	if r.listing {
		if g.Op == abi.OpClock {
			r.unlist("how much time passes between two readings of the clock", g.site)
		}
		return
	}
	pick := r.choose(g, g.site, abi.ChooseDelay, len(delayShares))
	if pick != 0 {
		d := r.clock.StallLeft() / 1000 * delayShares[pick]
		r.clock.Delay(&shared.Now, d)
		r.observer.delayed(d)
	}
}

// checkOvertaking tells an exhaustive search if a delay in setting t would have let another timer go
// first. Such a search makes no delays, and its stalls reach only timers that are near.
func (r *run) checkOvertaking(t *timer) {
	set := t.When - t.Length()
	overtakes := func(other *timer) bool {
		return other.When-t.When <= r.stallBudget && other.When-set > r.stallBudget && wakes(other)
	}
	if r.clock.Earliest(overtakes) != nil {
		r.unlist("how late a timer is set that another follows within -stall", t.Event.site)
	}
}

// lags lets the strategy hold back due[0], if a goroutine could make use of that. If othersRun is false,
// only those that the batch wakes could.
func (r *run) lags(due, batch []*timer, othersRun bool) bool {
	t := due[0]
	if !revised() || booting() || t.Lagged() || t.Event.handle == nil || !othersRun && r.readyCount == 0 && len(due) == 1 {
		return false
	}
	// Go makes a channel's timer fire when the channel is looked at, so it can lag only behind a select.
	waiter := waiterOf(t)
	channel, _ := rt.TimerChannel(t.Event.handle)
	if channel != 0 && (waiter == nil || waiter.Op != abi.OpSelect) {
		return false
	}
	choose := r.choose
	if !othersRun && !clock.Tied(batch) {
		choose = r.chooseIfSlow
	}
	if choose(r.last, t.Event.site, abi.ChooseLag, 2) == 0 {
		return false
	}
	r.clock.Lag(t, shared.Now)
	if channel != 0 {
		r.lagging = append(r.lagging, t)
		r.alert = true
	}
	return true
}

// catchUp fires the timers that lag behind a select which has ended.
func (r *run) catchUp() {
	for _, t := range r.lagging {
		if t.Lags() && waiterOf(t) == nil {
			r.clock.CatchUp(t, r.fireAll)
		}
	}
	r.lagging = slices.DeleteFunc(r.lagging, func(t *timer) bool { return !t.Lags() })
	r.alert = len(r.lagging) > 0
}
