// What the second revision of the rules adds inside the process.
package rules

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/format2/witness"
)

func TestPool(t *testing.T) {
	var pool sync.Pool
	var made atomic.Int32
	witness.Pair(t, func() string {
		pool.Put(made.Add(1))
		pool.Put(made.Add(1))
		return fmt.Sprint(pool.Get(), pool.Get())
	})
}

func TestEnvironmentAndZone(t *testing.T) {
	defer os.Unsetenv("FROZEN_SET")
	witness.Pair(t, func() string {
		os.Setenv("FROZEN_SET", os.Getenv("FROZEN_SET")+"x")
		return os.Getenv("FROZEN_SET") + os.Getenv("FROZEN_UNSET") + time.Now().Format("-0700")
	})
}

func TestLogAndCleanup(t *testing.T) {
	witness.Pair(t, func() string {
		t.Cleanup(func() { t.Log("cleaned") })
		t.Log("working")
		return ""
	})
}

func TestDelay(t *testing.T) {
	start := time.Now()
	took := time.Since(start)
	witness.Spell(took.String())
	if took > time.Millisecond {
		t.Error("the lease has expired")
	}
}

func TestLag(t *testing.T) {
	if time.AfterFunc(0, func() {}).Stop() {
		t.Error("it was stopped")
	}
}

func TestTieInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := time.After(time.Second), time.After(time.Second)
		select {
		case <-a:
		case <-b:
			t.Error("the second came first")
		}
	})
}

func TestNewKeys(t *testing.T) {
	small, visits := map[int]bool{0: true, 1: true}, 0
	for range small {
		small[2] = true
		visits++
	}
	var table sync.Map
	table.Store(0, 0)
	for range table.Range {
		table.Store(1, 1)
		visits += 10
	}
	if visits == 22 {
		t.Error("one new key was missed, and the other visited")
	}
}

func TestLargeMap(t *testing.T) {
	witness.Pair(t, func() (order string) {
		large := map[string]bool{}
		for i := range 20 {
			large[strconv.Itoa(i)] = true
		}
		for key := range large {
			order += key
		}
		return order
	})
}

func TestStarvingWaiter(t *testing.T) {
	var mu sync.Mutex
	start := time.Now()
	witness.Pair(t, func() string {
		for range 5 {
			mu.Lock()
			time.Sleep(time.Millisecond)
			mu.Unlock()
		}
		time.Sleep(time.Until(start.Add(time.Second)))
		return time.Since(start).String()
	})
}

func TestTwinLeaks(t *testing.T) {
	c := make(chan int)
	go func() {
		for range time.Tick(time.Minute) {
		}
	}()
	go func() {
		c <- 1
	}()
	select {
	case <-c:
	default:
	}
}

func TestLoop(t *testing.T) {
	var won atomic.Bool
	go won.Store(true)
	for lost := won.Load(); lost; {
	}
}

func TestCollection(t *testing.T) {
	var freed atomic.Bool
	runtime.AddCleanup(new([64]byte), func(*atomic.Bool) { freed.Store(true) }, &freed)
	witness.Spell("some work")
	if freed.Load() {
		t.Error("it was freed")
	}
}
