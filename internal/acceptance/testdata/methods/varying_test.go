package methods

// Types whose results vary even one call at a time.

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched/prop"
)

// sample holds two keys, and evicts whichever a walk of its map meets first.
type sample struct {
	mu     sync.Mutex
	seen   map[int]time.Time
	letsGo bool // the bug: Add lets go of the lock between looking and adding
}

func (s *sample) Add(key int) (added bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, had := s.seen[key]
	if s.letsGo {
		s.mu.Unlock()
		s.mu.Lock()
	}
	for other := range s.seen {
		if !had && len(s.seen) == 2 {
			delete(s.seen, other)
		}
	}
	s.seen[key] = time.Now()
	return !had
}

func (s *sample) Seen(key int) (time.Time, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, ok := s.seen[key]
	return at, ok
}

func (s *sample) Keys() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Keys(s.seen))
}

func (s *sample) String() string { return fmt.Sprint(s.Keys()) }

func TestSoundSample(t *testing.T) {
	prop.Linearizable(t, func() *sample { return &sample{seen: map[int]time.Time{}} })
}

func TestBuggySample(t *testing.T) {
	prop.Linearizable(t, func() *sample { return &sample{seen: map[int]time.Time{}, letsGo: true} })
}

// expiring has a goroutine of its own, which only Close ends.
type expiring struct {
	mu    sync.Mutex
	until map[string]time.Time
	done  chan struct{}
	once  sync.Once
}

func newExpiring() *expiring {
	e := &expiring{until: map[string]time.Time{}, done: make(chan struct{})}
	go func() {
		for {
			select {
			case <-e.done:
				return
			case now := <-time.After(5 * time.Millisecond):
				e.mu.Lock()
				maps.DeleteFunc(e.until, func(_ string, until time.Time) bool { return until.Before(now) })
				e.mu.Unlock()
			}
		}
	}()
	return e
}

func (e *expiring) Set(key string, life time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.until[key] = time.Now().Add(life)
}

func (e *expiring) Has(key string) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Now().Before(e.until[key])
}

func (e *expiring) Len() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.until)
}

func (e *expiring) Close() { e.once.Do(func() { close(e.done) }) }

func TestSoundExpiring(t *testing.T) { prop.Linearizable(t, newExpiring) }

var lastTicket atomic.Int64

// tickets depends on a package-level variable, on chance and on the clock.
type tickets struct{ made time.Time }

func (tickets) Next() int64          { return lastTicket.Add(1) }
func (tickets) Lucky() bool          { return rand.N(20) == 0 }
func (t tickets) Age() time.Duration { return time.Since(t.made).Truncate(time.Millisecond) }
func (tickets) Second() int64        { return time.Now().Unix() }

func TestSoundTickets(t *testing.T) {
	prop.Linearizable(t, func() tickets { return tickets{time.Now()} })
}

// window allows one call in each 10 ms.
type window struct {
	mu   sync.Mutex
	next time.Time
}

func (w *window) Allow() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	if now.Before(w.next) {
		return false
	}
	w.next = now.Add(10 * time.Millisecond)
	return true
}

func TestSoundWindow(t *testing.T) { prop.Linearizable(t, func() *window { return new(window) }) }

// hastyWindow lets two calls through at the same moment.
type hastyWindow struct{ next atomic.Int64 }

func (w *hastyWindow) Allow() bool {
	now := time.Now()
	if now.UnixNano() < w.next.Load() {
		return false
	}
	w.next.Store(now.Add(10 * time.Millisecond).UnixNano())
	return true
}

func TestBuggyWindow(t *testing.T) {
	prop.Linearizable(t, func() *hastyWindow { return new(hastyWindow) })
}

// doorman admits whoever is in time. A slow machine may use that time up before the call is even made.
type doorman struct{ admitted atomic.Int64 }

func newDoorman() *doorman {
	d := new(doorman)
	d.admitted.Store(0) // a step at which the run can stall
	return d
}

func (d *doorman) Admit(ctx context.Context) error {
	if ctx.Err() == nil {
		d.admitted.Add(1)
		return nil
	}
	return ctx.Err()
}

func TestSoundDoorman(t *testing.T) { prop.Linearizable(t, newDoorman) }

// turnstile's Enter takes a context, and never waits. It can give two callers one number.
type turnstile struct{ entered atomic.Int64 }

func (g *turnstile) Enter(context.Context) (number int64, at time.Time) {
	number = g.entered.Load() + 1
	g.entered.Store(number)
	return number, time.Now()
}

func TestBuggyTurnstile(t *testing.T) {
	prop.Linearizable(t, func() *turnstile { return new(turnstile) })
}
