package methods

// Types that go wrong with no concurrency.

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/racerepro/racerepro/sched/prop"
)

// forgetful keeps its lock when there is nothing to take.
type forgetful struct {
	mu sync.Mutex
	n  int
}

func (f *forgetful) Give() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.n++
}

func (f *forgetful) Take() bool {
	f.mu.Lock()
	if f.n == 0 {
		return false
	}
	f.n--
	f.mu.Unlock()
	return true
}

func TestBuggyAloneHangs(t *testing.T) {
	prop.Linearizable(t, func() *forgetful { return new(forgetful) })
}

func TestBuggyAlonePanics(t *testing.T) {
	prop.Linearizable(t, func() strictLatch { return make(strictLatch) })
}

// halver never gets from an odd number to zero.
type halver struct{ n atomic.Int64 }

func (h *halver) Fill() { h.n.Store(3) }

func (h *halver) Drain() {
	for h.n.Load() != 0 {
		h.n.Add(-2)
	}
}

func TestBuggyAloneLoops(t *testing.T) { prop.Linearizable(t, func() *halver { return new(halver) }) }

// ring's Last walks for ever once the list has been closed, with no scheduling point on the way.
type ring struct {
	mu   sync.Mutex
	next *ring
}

func (r *ring) Join() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.next = r
}

func (r *ring) Last() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for at := r; at != nil; {
		at = at.next
	}
}

func TestEndlessRing(t *testing.T) { prop.Linearizable(t, func() *ring { return new(ring) }) }
