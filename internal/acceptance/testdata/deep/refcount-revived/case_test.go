// After a long warm-up among pollers, a handle is revived from a count of zero while its last user is closing it.
package refcountrevived

import (
	"sync"
	"sync/atomic"
	"testing"
)

type handle struct {
	refs   atomic.Int32
	closed atomic.Bool
}

func (h *handle) release() {
	if h.refs.Add(-1) == 0 {
		h.closed.Store(true)
	}
}

func (h *handle) acquireBlindly() bool {
	if h.closed.Load() {
		return false
	}
	h.refs.Add(1)
	return !h.closed.Load()
}

func (h *handle) acquireIfAlive() bool {
	for n := h.refs.Load(); n > 0; n = h.refs.Load() {
		if h.refs.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func run(t *testing.T, acquire func(*handle) bool) {
	h := &handle{}
	h.refs.Store(1)
	var polls atomic.Int64
	var wg sync.WaitGroup
	for range 12 {
		wg.Go(func() {
			for range 20 {
				polls.Add(1)
			}
		})
	}
	wg.Go(func() {
		for range 150 {
			if acquire(h) {
				h.release()
			}
		}
		h.release()
	})
	wg.Go(func() {
		if acquire(h) {
			defer h.release()
			if h.closed.Load() {
				t.Error("acquired a closed handle")
			}
		}
	})
	wg.Wait()
}

func TestBuggy(t *testing.T) { run(t, (*handle).acquireBlindly) }
func TestFixed(t *testing.T) { run(t, (*handle).acquireIfAlive) }
