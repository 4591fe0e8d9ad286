// Tests that measure memory. Under plain go test, only the first always passes.
package memory

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

const many = 5000

func liveObjects() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapObjects)
}

func requireNoGrowth(t *testing.T, each func()) {
	before := liveObjects()
	for range many {
		each()
	}
	if grown := liveObjects() - before; grown >= many/2 {
		t.Errorf("%d objects are left", grown)
	}
}

func TestTimersAreCollected(t *testing.T) { requireNoGrowth(t, func() { time.NewTimer(time.Hour) }) }

var kept []*[64]byte

func TestMemoryIsKept(t *testing.T) {
	requireNoGrowth(t, func() { kept = append(kept, new([64]byte)) })
}

func TestAnotherGoroutineRaces(t *testing.T) {
	t.Log(liveObjects())
	var ready atomic.Bool
	done := make(chan bool)
	go func() {
		defer close(done)
		if !ready.Load() {
			t.Error("too early")
		}
	}()
	ready.Store(true)
	<-done
}

func TestAllocates(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { kept = make([]*[64]byte, 1) }); n > 0 {
		t.Error(n)
	}
}
