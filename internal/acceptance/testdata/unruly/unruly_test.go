// Tests that take their process with them, or never let go of it.
package unruly

import (
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestLoops(t *testing.T) {
	for n := 0; ; n++ {
	}
}

func TestExits(t *testing.T)        { os.Exit(3) }
func TestExitsCleanly(t *testing.T) { os.Exit(0) }
func TestLogsFatally(t *testing.T)  { log.Fatal("no configuration") }

func TestIsKilled(t *testing.T) {
	syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}

func recurse(n int) int { return recurse(n+1) + 1 }

func TestOverflowsItsStack(t *testing.T) {
	debug.SetMaxStack(1 << 20)
	recurse(0)
}

func TestUnlocksTwice(t *testing.T) {
	var mu sync.Mutex
	mu.Unlock()
}

func TestGoexits(t *testing.T) { runtime.Goexit() }

func TestPanicsInBackground(t *testing.T) {
	go func() {
		var m map[string]int
		m["key"] = 1
	}()
	time.Sleep(time.Second)
}

func TestExitsSometimes(t *testing.T) {
	var ready atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() { ready.Store(true) })
	wg.Go(func() {
		if !ready.Load() {
			syscall.Exit(7)
		}
	})
	wg.Wait()
}

func TestDeadlocksBesideATicker(t *testing.T) {
	var a, b sync.Mutex
	var wg sync.WaitGroup
	for _, pair := range [][2]*sync.Mutex{{&a, &b}, {&b, &a}} {
		wg.Go(func() {
			pair[0].Lock()
			defer pair[0].Unlock()
			pair[1].Lock()
			defer pair[1].Unlock()
		})
	}
	done := make(chan struct{})
	go func() { wg.Wait(); close(done) }()
	for tick := time.Tick(time.Millisecond); ; {
		select {
		case <-tick:
		case <-done:
			return
		}
	}
}

func TestPasses(t *testing.T) {}
