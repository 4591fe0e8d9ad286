package sched_test

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/racerepro/racerepro/sched"
)

func ExampleExplore() {
	runTest(func(t *testing.T) {
		sched.Explore(t, func(t *testing.T) {
			var once sync.Once
			var created atomic.Int32
			var wg sync.WaitGroup
			for range 2 {
				wg.Go(func() { once.Do(func() { created.Add(1) }) })
			}
			wg.Wait()
			if created.Load() != 1 {
				t.Error("created twice")
			}
		})
		fmt.Println("failed:", t.Failed())
	})
	// Output: failed: false
}

func ExampleFind() {
	runTest(func(t *testing.T) {
		result := sched.Find(t, func(*testing.T) {
			var a, b sync.Mutex
			nest := func(outer, inner *sync.Mutex) {
				outer.Lock()
				defer outer.Unlock()
				inner.Lock()
				defer inner.Unlock()
			}
			var wg sync.WaitGroup
			wg.Go(func() { nest(&a, &b) })
			wg.Go(func() { nest(&b, &a) })
			wg.Wait()
		})
		fmt.Println(result.Findings[0].Kind)
	})
	// Output: deadlock
}

func ExampleObserve() {
	runTest(func(t *testing.T) {
		result := sched.Find(t, func(*testing.T) {
			var n atomic.Int32
			var wg sync.WaitGroup
			for range 2 {
				wg.Go(func() { n.Store(n.Load() + 1) })
			}
			wg.Wait()
			sched.Observe(fmt.Sprint(n.Load()))
		}, sched.Exhaustive())
		fmt.Println(result.Observed, result.Exhaustive)
	})
	// Output: [1 2] true
}

func ExampleChoose() {
	runTest(func(t *testing.T) {
		result := sched.Find(t, func(*testing.T) {
			var mu sync.Mutex
			write := func() error {
				mu.Lock()
				if sched.Choose(2) == 1 {
					return errors.New("disk full") // with the lock still held
				}
				mu.Unlock()
				return nil
			}
			if write() != nil {
				_ = write()
			}
		})
		fmt.Println(result.Findings[0].Kind)
	})
	// Output: deadlock
}

func ExampleInvariant() {
	runTest(func(t *testing.T) {
		result := sched.Find(t, func(*testing.T) {
			var inside atomic.Int32
			sched.Invariant("one at a time", func() error {
				if n := inside.Load(); n > 1 {
					return fmt.Errorf("%d are inside", n)
				}
				return nil
			})
			var wg sync.WaitGroup
			for range 2 {
				wg.Go(func() {
					if inside.Load() == 0 {
						inside.Add(1)
						inside.Add(-1)
					}
				})
			}
			wg.Wait()
		})
		fmt.Println(result.Findings[0].Message)
	})
	// Output: invariant "one at a time" does not hold: 2 are inside
}
