package core

// Failures that need time to pass, or timers to fire in some order.

import (
	"sync/atomic"
	"testing"
	"time"

	"example.com/format1/witness"
)

func sleepToSynchronise(t *testing.T, d time.Duration) {
	var done atomic.Bool
	finished := make(chan struct{})
	began := time.Now()
	go func() {
		defer close(finished)
		done.Store(true)
	}()
	time.Sleep(d)
	if !done.Load() {
		t.Errorf("not done after %v", d)
	}
	<-finished
	witness.Spell(time.Since(began).String())
}

func TestStall(t *testing.T) { sleepToSynchronise(t, 10*time.Millisecond) }

func TestLongStall(t *testing.T) { sleepToSynchronise(t, time.Second) }

func TestAfterFunc(t *testing.T) {
	done := make(chan struct{})
	timer := time.AfterFunc(time.Hour, func() { close(done) })
	timer.Reset(5 * time.Millisecond)
	witness.Spell("armed")
	select {
	case <-done:
		timer.Reset(time.Millisecond) // to close it again
		time.Sleep(time.Second)
	default:
		timer.Stop()
	}
}

func TestTicker(t *testing.T) {
	ticker := time.NewTicker(3 * time.Millisecond)
	defer ticker.Stop()
	began := time.Now()
	var last time.Duration
	for tick := range 4 {
		if tick == 2 {
			ticker.Reset(4 * time.Millisecond)
		}
		<-ticker.C
		last = time.Since(began)
		witness.Spell(last.String())
	}
	if last > 20*time.Millisecond {
		t.Errorf("ticks were dropped: the last was seen after %v", last)
	}
}

func TestTiedTimers(t *testing.T) {
	select {
	case <-time.After(time.Second):
	case <-time.After(time.Second):
	case <-time.After(time.Second):
		t.Error("the third timer fired first")
	}
}
