package runtime

// The timers of a testing/synctest bubble that are due together.
//
// Go fires them in random order, all before any goroutine runs. So the order matters only to a select
// that waits for several of them, and the engine chooses which of those goes first. The others fire in
// the order in which they were set.

import rrabi "internal/racerepro/abi"

// rrTimersSet numbers the settings of bubbles' timers, from 1.
var rrTimersSet uint32

func rrNumberTimer(t *timer) {
	rrTimersSet++
	t.rrNumber = rrTimersSet
}

// rrTieBreak returns the rank of t among the timers of its moment.
func rrTieBreak(t *timer) uint32 {
	if rrabi.Shared.Rules >= rrabi.Rules2 {
		return t.rrNumber
	}
	gp := getg().m.curg
	if gp == nil || gp.rr == nil {
		return 0
	}
	gp.rr.Random++
	return uint32(rrMix(gp.rr.Random))
}

// rrOrderBubbleTimers ranks the timers that are due at now. The caller holds bubble.mu.
func rrOrderBubbleTimers(bubble *synctestBubble, now int64) {
	unlock(&bubble.mu) // all of its other goroutines wait
	if rrRevised() != nil {
		rrHide()
		due := rrDueInBubble(&bubble.timers, now)
		unsettled := len(due) > 1 && rrChooseAmongRivals(due)
		bubble.timers.lock()
		bubble.timers.initHeap()
		bubble.timers.unlock()
		rrShow()
		if unsettled {
			rrMeets(rrabi.TiesInBubble)
		}
	}
	lock(&bubble.mu)
}

func rrDueInBubble(ts *timers, now int64) (due []*timer) {
	for _, entry := range ts.heap {
		t := entry.timer
		if t.when != now || t.state&timerZombie != 0 {
			continue
		}
		t.rand = t.rrNumber
		due = append(due, t)
	}
	return due
}

// rrChooseAmongRivals puts one timer of each select first. It reports whether another of the timers
// wakes a goroutine that might, on a slow machine, have got in before that.
func rrChooseAmongRivals(due []*timer) (unsettled bool) {
	var selecting []*timer // in the order in which they were set
	for _, t := range due {
		if waiter := rrTimerWaiter(t); waiter == nil || waiter.Op != rrabi.OpSelect {
			continue
		}
		selecting = append(selecting, t)
		for i := len(selecting) - 1; i > 0 && selecting[i-1].rrNumber > t.rrNumber; i-- {
			selecting[i-1], selecting[i] = t, selecting[i-1]
		}
	}
	for len(selecting) > 0 {
		waiter := rrTimerWaiter(selecting[0])
		var rivals, others []*timer
		for _, t := range selecting {
			if rrTimerWaiter(t) == waiter {
				rivals = append(rivals, t)
			} else {
				others = append(others, t)
			}
		}
		rivals[rrabi.Engine.Choose(waiter, rrabi.ChooseTimer, len(rivals))].rand = 0
		unsettled = unsettled || len(rivals) < len(due)
		selecting = others
	}
	return unsettled
}

func rrTimerWaiter(t *timer) *rrabi.G {
	if !t.isChan {
		return nil
	}
	if gp := rrWaiter(&t.hchan().recvq); gp != nil {
		return gp.rr
	}
	return nil
}
