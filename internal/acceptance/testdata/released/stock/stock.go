// Package stock shows bugs on the stock runtime, with no part of racerepro.
package stock

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const limit = 3 * time.Minute

// Until passes once an attempt shows the bug.
func Until(t *testing.T, shows func() bool) {
	t.Helper()
	for n, ends := 1, time.Now().Add(limit); time.Now().Before(ends); n++ {
		if shows() {
			t.Logf("shown by attempt %d", n)
			return
		}
	}
	t.Fatalf("not shown in %v", limit)
}

// Scene is two calls to make at the same time, and whether they then have gone wrong.
type Scene struct {
	A, B  func()
	Wrong func() bool
}

// Collide passes once a scene goes wrong. To start a goroutine takes longer than most calls do, so two
// goroutines go through a batch of scenes in step.
func Collide(t *testing.T, create func() Scene) {
	t.Helper()
	const batch = 100
	for made, ends := 0, time.Now().Add(limit); time.Now().Before(ends); made += batch {
		scenes := make([]Scene, batch)
		for i := range scenes {
			scenes[i] = create()
		}
		play(scenes)
		for i, s := range scenes {
			if s.Wrong() {
				t.Logf("shown by attempt %d", made+i+1)
				return
			}
		}
	}
	t.Fatalf("not shown in %v", limit)
}

func play(scenes []Scene) {
	const mostSpins = 2000 // the other goroutine may have no processor
	var reached [2]atomic.Int64
	var wg sync.WaitGroup
	for side := range reached {
		wg.Go(func() {
			for i, s := range scenes {
				reached[side].Add(1)
				for spins := 0; spins < mostSpins && reached[1-side].Load() <= int64(i); spins++ {
				}
				[]func(){s.A, s.B}[side]()
			}
		})
	}
	wg.Wait()
}

// Stalls keeps calling each function on a goroutine of its own. It passes once none returns any more.
func Stalls(t *testing.T, calls ...func()) {
	t.Helper()
	var returned atomic.Int64
	for _, call := range calls {
		go func() {
			for t.Context().Err() == nil {
				call()
				returned.Add(1)
			}
		}()
	}
	Until(t, func() bool {
		earlier := returned.Load()
		time.Sleep(5 * time.Second)
		return returned.Load() == earlier
	})
	t.Logf("after %d calls", returned.Load())
}

// Panics calls f, and returns the text of its panic.
func Panics(f func()) (text string) {
	defer func() {
		if value := recover(); value != nil {
			text = fmt.Sprint(value)
		}
	}()
	f()
	return ""
}
