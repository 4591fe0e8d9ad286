// Correct tests that wait, spin, or take a long time.
package timing

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestSleepsForYears(t *testing.T) {
	began := time.Now()
	var wg sync.WaitGroup
	wg.Go(func() { time.Sleep(365 * 24 * time.Hour) })
	if wg.Wait(); time.Since(began) < 365*24*time.Hour {
		t.Error("it woke early")
	}
}

func TestTimerThatNeverFires(t *testing.T) {
	timer := time.NewTimer(math.MaxInt64)
	go timer.Reset(time.Millisecond)
	<-timer.C
}

func TestWorksUntilStopped(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	var mu sync.Mutex
	var wg sync.WaitGroup
	seen := map[int]int{}
	for i := range 2 {
		wg.Go(func() {
			for ctx.Err() == nil {
				mu.Lock()
				seen[i]++
				mu.Unlock()
			}
		})
	}
	if wg.Wait(); !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		t.Error(ctx.Err())
	}
}

func TestSpinLock(t *testing.T) {
	var held atomic.Bool
	var wg sync.WaitGroup
	n := 0
	for range 3 {
		wg.Go(func() {
			for !held.CompareAndSwap(false, true) {
			}
			n++
			held.Store(false)
		})
	}
	if wg.Wait(); n != 3 {
		t.Errorf("n = %d", n)
	}
}

func TestBacksOffFromASecondLock(t *testing.T) {
	var a, b sync.Mutex
	var wg sync.WaitGroup
	for _, pair := range [][2]*sync.Mutex{{&a, &b}, {&b, &a}} {
		wg.Go(func() {
			for pair[0].Lock(); !pair[1].TryLock(); pair[0].Lock() {
				pair[0].Unlock()
				runtime.Gosched()
			}
			pair[1].Unlock()
			pair[0].Unlock()
		})
	}
	wg.Wait()
}

func TestOuterLockMakesBothOrdersSafe(t *testing.T) {
	var outer, a, b sync.Mutex
	var wg sync.WaitGroup
	for _, pair := range [][2]*sync.Mutex{{&a, &b}, {&b, &a}} {
		wg.Go(func() {
			for _, mu := range []*sync.Mutex{&outer, pair[0], pair[1]} {
				mu.Lock()
				defer mu.Unlock()
			}
		})
	}
	wg.Wait()
}

func TestSelectIsFair(t *testing.T) {
	a, b := make(chan int), make(chan int)
	close(a)
	close(b)
	first := 0
	for range 10_000 {
		select {
		case <-a:
			first++
		case <-b:
		}
	}
	if first < 4000 || first > 6000 {
		t.Errorf("the first case was taken %d times", first)
	}
}

func TestMapOrderVaries(t *testing.T) {
	firsts := map[int]bool{}
	for range 500 {
		for k := range map[int]bool{1: true, 2: true, 3: true} {
			firsts[k] = true
			break
		}
	}
	if len(firsts) < 2 {
		t.Error("the order never changed")
	}
}

func TestWaitsForGoroutinesToEnd(t *testing.T) {
	before := runtime.NumGoroutine()
	for range 3 {
		go time.Sleep(time.Millisecond)
	}
	for runtime.NumGoroutine() > before {
		runtime.Gosched()
	}
}

func TestCountsTicks(t *testing.T) {
	began, ticker := time.Now(), time.NewTicker(time.Minute)
	defer ticker.Stop()
	for range 5000 {
		<-ticker.C
	}
	if elapsed := time.Since(began); elapsed < 5000*time.Minute {
		t.Error(elapsed)
	}
}

func TestReadsWhileWritersRun(t *testing.T) {
	var mu sync.RWMutex
	var stop atomic.Bool
	var wg sync.WaitGroup
	n := 0
	for range 2 {
		wg.Go(func() {
			for !stop.Load() {
				mu.RLock()
				_ = n
				mu.RUnlock()
			}
		})
	}
	for range 20 {
		mu.Lock()
		n++
		mu.Unlock()
	}
	stop.Store(true)
	wg.Wait()
}

func TestEntryExpiresDuringASleepOfItsLifetime(t *testing.T) {
	const lifetime = time.Second
	var stored atomic.Int64
	go func() { stored.Store(time.Now().UnixNano()) }()
	if time.Sleep(lifetime); time.Now().UnixNano()-stored.Load() <= int64(lifetime) {
		t.Error("it has not expired")
	}
}

// The last tick and the timeout are due together, but the timeout was set first.
func TestTimeoutBeatsTheLastTick(t *testing.T) {
	timeout, tick := time.After(time.Second), time.Tick(time.Second)
	select {
	case <-timeout:
	case <-tick:
		t.Error("the tick came first")
	}
}
