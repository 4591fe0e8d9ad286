// Bugs that only a search which learns from its runs is likely to reach.
package learning

import (
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched"
)

// Chance alone opens the lock once in 100,000 runs.
func TestCombination(t *testing.T) {
	for i, digit := range []int{7, 3, 8, 4, 9} {
		right := sched.Choose(10) == digit
		sched.Sometimes("digit "+strconv.Itoa(i), right)
		if !right {
			return
		}
	}
	t.Error("opened")
}

// The locks are taken both ways round, after other work.
func TestInversion(t *testing.T) {
	var a, b sync.Mutex
	var work atomic.Int64
	nest := func(outer, inner *sync.Mutex) {
		for range 40 {
			work.Add(1)
		}
		outer.Lock()
		inner.Lock()
		inner.Unlock()
		outer.Unlock()
	}
	var wg sync.WaitGroup
	wg.Go(func() { nest(&a, &b) })
	wg.Go(func() { nest(&b, &a) })
	wg.Wait()
}

// The locks are taken both ways round, but never at once.
func TestInversionInTurn(t *testing.T) {
	var a, b sync.Mutex
	done := make(chan bool)
	go func() {
		a.Lock()
		b.Lock()
		b.Unlock()
		a.Unlock()
		done <- true
	}()
	<-done
	b.Lock()
	a.Lock()
	a.Unlock()
	b.Unlock()
}

type counter struct {
	atomic.Int32
	_ [1 << 18]byte // so that it lives on the heap, and makes the collector run
}

var (
	global atomic.Int32
	table  sync.Once
)

// The store comes before or after the load. Nothing else is shared: not the counters, though a collection may
// free one and give its address to another, and not what the first run of a process does under the Once.
func TestTwoOrders(t *testing.T) {
	private := func() {
		for range 4 {
			new(counter).Add(1)
		}
		table.Do(func() { global.Add(1) })
	}
	go func() {
		private()
		global.Store(1)
	}()
	go func() {
		private()
		global.Load()
	}()
	time.Sleep(time.Second)
}

// The store falls in the middle of the loop in every run, long after that has come to count as busy.
func TestOrdersWithABusyLoop(t *testing.T) {
	var n atomic.Int32
	go func() {
		time.Sleep(time.Second)
		n.Store(1)
	}()
	for i := range 2000 {
		if i == 1000 {
			time.Sleep(time.Hour)
		}
		n.Load()
	}
}

// Each channel is its maker's own, and soon garbage.
func TestPrivateChannels(*testing.T) {
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for range 1000 {
				close(make(chan int, 100))
			}
		})
	}
	wg.Wait()
}
