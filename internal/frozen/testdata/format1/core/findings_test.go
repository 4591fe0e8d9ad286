package core

// One test for each kind of finding that needs no special build.

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/format1/witness"
)

func TestAssertion(t *testing.T) {
	witness.Pair(t, func() string { return "nothing" })
}

// twice calls f in two goroutines, and waits for both.
func twice(f func(worker int)) {
	var wg sync.WaitGroup
	for worker := range 2 {
		wg.Go(func() { f(worker) })
	}
	wg.Wait()
}

// collide calls then if two goroutines both find that they are the first.
func collide(then func()) {
	var taken atomic.Bool
	var firsts atomic.Int32
	twice(func(int) {
		if !taken.Load() {
			taken.Store(true)
			if firsts.Add(1) == 2 {
				then()
			}
		}
	})
}

func TestPanic(t *testing.T) {
	done := make(chan struct{})
	close(done)
	collide(func() { close(done) })
}

func TestMisuseOfSync(t *testing.T) {
	var mu sync.Mutex
	collide(func() { mu.Unlock() })
}

func TestDeadlockOfLocks(t *testing.T) {
	var locks [2]sync.Mutex
	twice(func(worker int) {
		locks[worker].Lock()
		defer locks[worker].Unlock()
		locks[1-worker].Lock()
		defer locks[1-worker].Unlock()
	})
}

func TestDeadlockOfReaders(t *testing.T) {
	var mu sync.RWMutex
	twice(func(worker int) {
		if worker == 0 {
			mu.Lock()
			defer mu.Unlock()
			return
		}
		mu.RLock()
		defer mu.RUnlock()
		mu.RLock()
		defer mu.RUnlock()
	})
}

func TestDeadlockOfLostSignal(t *testing.T) {
	cond := sync.NewCond(new(sync.Mutex))
	go cond.Signal()
	cond.L.Lock()
	defer cond.L.Unlock()
	cond.Wait()
}

func TestLivelock(t *testing.T) {
	var never atomic.Bool
	collide(func() {
		for !never.Load() {
			runtime.Gosched()
		}
	})
}

func TestLeak(t *testing.T) {
	result, cancel := make(chan int), make(chan struct{})
	go func() { result <- 1 }()
	go close(cancel)
	select {
	case <-result:
	case <-cancel:
	}
}

func TestLeakOfJanitor(t *testing.T) {
	go func() {
		for range time.Tick(time.Minute) {
		}
	}()
}

func TestLockOrder(t *testing.T) {
	var locks [2]sync.Mutex
	for first := range locks {
		var wg sync.WaitGroup
		wg.Go(func() {
			locks[first].Lock()
			defer locks[first].Unlock()
			locks[1-first].Lock()
			defer locks[1-first].Unlock()
		})
		wg.Wait()
	}
}

func TestExit(t *testing.T) {
	collide(func() { os.Exit(7) })
}

// The process dies unannounced, and reports no steps. Only the same order dies again.
func TestDeath(t *testing.T) {
	var order witness.Order
	twice(func(worker int) {
		for range 8 {
			order.Mark(worker)
		}
	})
	if order.Unlucky(64) {
		syscall.Exit(9)
	}
}
