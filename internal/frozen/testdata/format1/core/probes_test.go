package core

// Each probe uses one part of Go, and returns what it saw there. A new scheduling point in that
// part, a new choice or a new charge of time changes the fingerprint of a run that has the probe.

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"iter"
	"math/rand"
	randv2 "math/rand/v2"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// timed adds the virtual time that a probe took, and the next random number, to what it saw.
func timed(probe func() string) func() string {
	return func() string {
		began := time.Now()
		seen := probe()
		return fmt.Sprint(seen, " ", time.Since(began), " ", randv2.IntN(1000))
	}
}

func probePool(pool *sync.Pool) string {
	first := pool.Get()
	pool.Put(1)
	pool.Put(2)
	pool.Put(3)
	return fmt.Sprint(first, pool.Get(), pool.Get())
}

func probeEnvironment() string {
	const name = "FORMAT1_PROBE"
	before := os.Getenv(name)
	set := os.Setenv(name, "set")
	during, found := os.LookupEnv(name)
	return fmt.Sprint(before, set, during, found, len(os.Environ()) > 0, os.Unsetenv(name))
}

// The cost of a reading changes after a few, and many of them yield.
func probeClock() string {
	first := time.Now()
	second := time.Now()
	for range 300 {
		time.Now()
	}
	return fmt.Sprint(first.UnixMilli(), second.Sub(first), time.Until(first))
}

func probeTesting(t *testing.T) string {
	var cleaned atomic.Bool
	t.Helper()
	t.Log("a line")
	t.Logf("line %d", 2)
	t.Cleanup(func() { cleaned.Store(true) })
	return fmt.Sprint(t.Failed(), t.Skipped(), t.Context().Err())
}

func probeRuntime() string {
	before := runtime.NumGoroutine()
	release := make(chan struct{})
	go func() { <-release }()
	during := runtime.NumGoroutine()
	release <- struct{}{}
	runtime.Gosched()
	return fmt.Sprint(before, during, runtime.NumGoroutine(), runtime.NumCPU(), runtime.GOMAXPROCS(0))
}

func probeCollection() string {
	runtime.SetFinalizer(new([64]byte), func(*[64]byte) {})
	runtime.GC()
	return "collected"
}

func probeZeroTimers() string {
	stopped := time.NewTimer(0).Stop()
	ran := make(chan struct{})
	prevented := time.AfterFunc(0, func() { close(ran) }).Stop()
	if !prevented {
		<-ran
	}
	fired := false
	select {
	case <-time.After(0):
		fired = true
	default:
	}
	time.Sleep(0)
	return fmt.Sprint(stopped, prevented, fired)
}

func changeDuringWalk(size int) (walked []int) {
	m := map[int]bool{}
	for key := range size {
		m[key] = true
	}
	for key := range m {
		if walked = append(walked, key); key < size {
			m[key+100] = true
			delete(m, key+1)
		}
	}
	return walked
}

// The order of a large map follows Go's hash function, so this probe stays out of the medley.
func probeChangeDuringLargeWalk() string { return fmt.Sprint(changeDuringWalk(10)) }

func probeChangeDuringWalk() string {
	walked := changeDuringWalk(3)
	var shared sync.Map
	shared.Store(0, true)
	shared.Store(1, true)
	shared.Range(func(key, _ any) bool {
		walked = append(walked, key.(int))
		shared.Store(key.(int)%2+100, true)
		return true
	})
	return fmt.Sprint(walked)
}

// Waiters wait for longer than the millisecond after which Go's mutex hands itself over.
func probeContendedMutex() string {
	var (
		mu     sync.Mutex
		wg     sync.WaitGroup
		owners []int
	)
	for worker := range 3 {
		wg.Go(func() {
			for range 3 {
				mu.Lock()
				owners = append(owners, worker)
				time.Sleep(2 * time.Millisecond)
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	return fmt.Sprint(owners)
}

func probeBubble(t *testing.T) (seen string) {
	synctest.Test(t, func(*testing.T) {
		began := time.Now()
		woken := make(chan int, 3)
		for sleeper := range 2 {
			go func() {
				time.Sleep(time.Second)
				woken <- sleeper
			}()
		}
		time.AfterFunc(time.Second, func() { woken <- 2 })
		synctest.Wait()
		first := "a"
		select {
		case <-time.After(time.Second):
		case <-time.After(time.Second):
			first = "b"
		}
		seen = fmt.Sprint(first, <-woken, <-woken, <-woken, time.Since(began))
	})
	return seen
}

func probeRandom() string {
	var secret [4]byte
	_, err := cryptorand.Read(secret[:])
	return fmt.Sprint(rand.Intn(1000), randv2.Perm(4), secret, err)
}

func probeContext() string {
	parent, cancel := context.WithCancel(context.Background())
	defer cancel()
	ctx, stop := context.WithTimeout(parent, 5*time.Millisecond)
	defer stop()
	after := make(chan struct{})
	context.AfterFunc(parent, func() { close(after) })
	<-ctx.Done()
	cancel()
	<-after
	return fmt.Sprint(ctx.Err(), parent.Err())
}

func probeLocks() string {
	var mu sync.Mutex
	var rw sync.RWMutex
	tried := fmt.Sprint(mu.TryLock(), mu.TryLock(), rw.TryRLock(), rw.TryLock())
	rw.RUnlock()
	rw.Lock()
	rw.Unlock()
	cond, ready := sync.NewCond(&mu), false
	go func() {
		mu.Lock()
		defer mu.Unlock()
		ready = true
		cond.Broadcast()
	}()
	for !ready {
		cond.Wait()
	}
	mu.Unlock()
	once := sync.OnceValue(func() string { return tried })
	return once() + once()
}

func probeAtomics() string {
	var (
		number  atomic.Uint32
		value   atomic.Value
		pointer atomic.Pointer[int]
		m       sync.Map
	)
	value.Store(1)
	pointer.Store(new(int))
	_, loaded := m.LoadOrStore(1, 1)
	_, found := m.Load(1)
	swapped := m.CompareAndSwap(1, 1, 2)
	m.Delete(1)
	m.Clear()
	return fmt.Sprint(number.Swap(1), number.CompareAndSwap(1, 2), number.Or(4), number.And(4),
		value.Swap(2), value.Load(), *pointer.Load(), loaded, found, swapped)
}

func probeChannels() string {
	queue := make(chan int, 2)
	go func() {
		defer close(queue)
		for i := range 3 {
			queue <- i
		}
	}()
	next, stop := iter.Pull(func(yield func(int) bool) {
		for i := range queue {
			if !yield(i + 10*len(queue)) {
				return
			}
		}
	})
	defer stop()
	var got []int
	for i, ok := next(); ok; i, ok = next() {
		got = append(got, i)
	}
	return fmt.Sprint(got)
}
