// A flag that nobody sets, while a ticker and a sleeper keep the run alive.
package spinbesideticker

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func heartbeats() {
	go func() {
		for range time.Tick(time.Second) {
		}
	}()
	go func() {
		for {
			time.Sleep(700 * time.Millisecond)
		}
	}()
}

func spin() {
	var set atomic.Bool
	for !set.Load() {
		runtime.Gosched()
	}
}

func TestWaitsForASpinner(t *testing.T) {
	heartbeats()
	done := make(chan struct{})
	go func() {
		spin()
		close(done)
	}()
	<-done
}

func TestSpinsItself(t *testing.T) {
	heartbeats()
	spin()
}
