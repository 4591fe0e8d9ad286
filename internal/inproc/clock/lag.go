package clock

// Timers that are due, and have not fired yet.
//
// Go fires a timer when some thread gets round to it. Until then goroutines run on, and one of them may
// stop it, or wake the select that waits for it. A timer that lags fires at any later step, at no cost
// to the stall budget, and at the latest when time next passes.
//
// So in `time.AfterFunc(0, f).Stop()`, the Stop may come first.

// mostLag is about the time that it takes to wake an idle thread.
const mostLag = 50_000

// Lag holds back a timer that has just been handed out to be fired.
func (c *Clock[E]) Lag(t *Timer[E], now int64) {
	t.lags, t.wasDue = true, t.When
	t.When = Later(now, mostLag)
	c.push(t)
}

// Lagged reports whether t has been held back since it was last set.
func (t *Timer[E]) Lagged() bool { return t.lags }

// Lags reports whether t is being held back.
func (t *Timer[E]) Lags() bool { return t.lags && t.pending }

// CatchUp fires a timer that lags.
func (c *Clock[E]) CatchUp(t *Timer[E], fire func(due []*Timer[E])) {
	c.batch = c.batch[:0]
	c.take(t)
	fire(c.batch)
}

// Tied reports whether timers that are due together may fire in any order, with no stall. That holds if
// several goroutines set them at once, for one length. One goroutine's fire in order. Others meet only
// because virtual time is so punctual, and on a real machine would be further apart.
func Tied[E any](due []*Timer[E]) bool {
	several := false
	for _, t := range due {
		if max(t.length-due[0].length, due[0].length-t.length) > slack {
			return false
		}
		several = several || t.Owner != due[0].Owner
	}
	return several
}
