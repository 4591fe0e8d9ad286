package methods

// Types whose methods may wait.

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched/prop"
)

// permits has two to give out.
type permits struct {
	mu    sync.Mutex
	freed sync.Cond
	taken int
	lazy  bool // the bug: Release signals only when all were taken
}

func newPermits(lazy bool) *permits {
	p := &permits{lazy: lazy}
	p.freed.L = &p.mu
	return p
}

func (p *permits) Acquire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.taken == 2 {
		p.freed.Wait()
	}
	p.taken++
}

func (p *permits) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken == 2 || !p.lazy {
		p.freed.Signal()
	}
	p.taken = max(p.taken-1, 0)
}

func TestBuggyPermits(t *testing.T) {
	prop.Linearizable(t, func() *permits { return newPermits(true) })
}
func TestSoundPermits(t *testing.T) {
	prop.Linearizable(t, func() *permits { return newPermits(false) })
}

type pipe chan int

func (p pipe) Send(ctx context.Context, n int) error {
	select {
	case p <- n:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p pipe) Receive(limit time.Duration) (int, error) {
	select {
	case n := <-p:
		return n, nil
	case <-time.After(limit):
		return 0, errors.New("timed out")
	}
}

func (p pipe) Len() int { return len(p) }

func TestSoundRendezvous(t *testing.T) { prop.Linearizable(t, func() pipe { return make(pipe) }) }
func TestSoundBuffer(t *testing.T)     { prop.Linearizable(t, func() pipe { return make(pipe, 1) }) }

// actor keeps its sum in a goroutine of its own.
type actor struct {
	requests chan chan int
	stopped  chan struct{}
	once     sync.Once
}

func newActor() *actor {
	a := &actor{requests: make(chan chan int), stopped: make(chan struct{})}
	go func() {
		for n := 1; ; n++ {
			select {
			case reply := <-a.requests:
				reply <- n
			case <-a.stopped:
				return
			}
		}
	}()
	return a
}

func (a *actor) Next() int {
	reply := make(chan int)
	a.requests <- reply
	return <-reply
}

func (a *actor) Stop() { a.once.Do(func() { close(a.stopped) }) }

func TestSoundActor(t *testing.T) {
	prop.Linearizable(t, func() interface{ Next() int } { return newActor() })
}

// gauge takes its read lock twice, so a writer that comes between stops both.
type gauge struct {
	mu sync.RWMutex
	n  int
}

func (g *gauge) Set(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.n = n
}

func (g *gauge) Get() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.n
}

func (g *gauge) Double() int {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return 2 * g.Get()
}

func TestBuggyGauge(t *testing.T) { prop.Safe(t, func() *gauge { return new(gauge) }) }

type accounts struct{ locks [2]sync.Mutex }

func (a *accounts) Move(fromFirst bool) {
	from, to := &a.locks[0], &a.locks[1]
	if !fromFirst {
		from, to = to, from
	}
	from.Lock()
	defer from.Unlock()
	to.Lock()
	defer to.Unlock()
}

func TestBuggyAccounts(t *testing.T) { prop.Linearizable(t, func() *accounts { return new(accounts) }) }

type latch struct {
	open   atomic.Bool
	opened chan struct{}
}

func (l *latch) Wait() { <-l.opened }

func (l *latch) Open() {
	if !l.open.Load() {
		l.open.Store(true)
		close(l.opened)
	}
}

func TestBuggyLatch(t *testing.T) {
	prop.Safe(t, func() *latch { return &latch{opened: make(chan struct{})} })
}

// strictLatch panics at a second Open, with or without concurrency.
type strictLatch chan struct{}

func (l strictLatch) Wait() { <-l }
func (l strictLatch) Open() { close(l) }

func TestSoundStrictLatch(t *testing.T) {
	prop.Safe(t, func() strictLatch { return make(strictLatch) })
}

// slot waits by spinning.
type slot struct{ value atomic.Int64 }

func (s *slot) Put(n int64) {
	for !s.value.CompareAndSwap(0, n) {
		runtime.Gosched()
	}
}

func (s *slot) Take() int64 {
	for {
		if n := s.value.Load(); n != 0 && s.value.CompareAndSwap(n, 0) {
			return n
		}
		runtime.Gosched()
	}
}

func TestSoundSlot(t *testing.T) { prop.Linearizable(t, func() *slot { return new(slot) }) }

// leakySlot can give one value to two calls of Take, of which one ought to wait.
type leakySlot struct {
	value  atomic.Int64
	filled chan struct{}
}

func (s *leakySlot) Take() int64 {
	n := s.value.Load()
	if n == 0 {
		<-s.filled
	}
	s.value.Store(0)
	return n
}

func TestBuggySlot(t *testing.T) {
	prop.Linearizable(t, func() *leakySlot {
		s := &leakySlot{filled: make(chan struct{})}
		s.value.Store(1)
		return s
	})
}

// baton's Pass yields until the baton is free, and can leave it taken for ever. A ticker keeps the clock going.
type baton struct {
	holders atomic.Int32
	ticker  *time.Ticker
}

func newBaton() *baton {
	b := &baton{ticker: time.NewTicker(time.Second)}
	go func() {
		for range b.ticker.C {
		}
	}()
	return b
}

func (b *baton) Pass() {
	b.holders.Add(1)
	for b.holders.Load() > 1 {
		runtime.Gosched()
	}
	b.holders.Add(-1)
}

func (b *baton) Stop() { b.ticker.Stop() }

func TestEndlessBaton(t *testing.T) {
	type methods interface{ Pass() }
	prop.Safe(t, func() methods { return newBaton() })
}
