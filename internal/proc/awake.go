package proc

// Limits that do not count the time for which this process is stopped.
//
// Ctrl-Z stops racerepro, but not its workers, which have process groups of their own. After fg, a plain
// timer would be long overdue, and would call a worker hung whose answer has been waiting in the pipe.
// So a limit is counted off in slices, and a slice counts the same however late it ends.

import (
	"context"
	"sync"
	"time"
)

// slice is the most that one stop can take off a limit.
const slice = 100 * time.Millisecond

// afterAwake is time.AfterFunc for such a limit. Its result reports whether it has kept f from being called.
func afterAwake(limit time.Duration, f func()) (stop func() bool) {
	var (
		mu    sync.Mutex
		timer *time.Timer
		over  bool
	)
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(min(limit, slice), func() {
		mu.Lock()
		defer mu.Unlock()
		limit -= slice
		switch {
		case over:
		case limit > 0:
			timer.Reset(min(limit, slice))
		default:
			over = true
			go f()
		}
	})
	return func() bool {
		mu.Lock()
		defer mu.Unlock()
		inTime := !over
		over = true
		timer.Stop()
		return inTime
	}
}

// WithLimit is context.WithTimeout for such a limit.
func WithLimit(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	stop := afterAwake(limit, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
