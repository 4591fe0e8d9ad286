package pools

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Workiva/go-datastructures/queue"

	"released/stock"
)

func TestStockRingOffer(t *testing.T) {
	stock.Collide(t, func() stock.Scene {
		ring := queue.NewRingBuffer(8)
		var a, b bool
		return stock.Scene{
			A:     func() { a, _ = ring.Offer(1) },
			B:     func() { b, _ = ring.Offer(2) },
			Wrong: func() bool { return !a || !b },
		}
	})
}

func TestStockAntsTune(t *testing.T) {
	stock.Until(t, func() bool {
		b := newBusy()
		defer b.Close()
		_ = b.Submit()
		var ready atomic.Bool
		submitted := make(chan error, 1)
		go func() {
			ready.Store(true)
			submitted <- b.Submit()
		}()
		for spins := 0; spins < 50_000 && !ready.Load(); spins++ {
		}
		for range rand.N(200) {
			ready.Load()
		}
		b.Tune(2)
		select {
		case <-submitted:
			return false
		case <-time.After(10 * time.Second):
			return b.pool.Waiting() == 1 && b.pool.Free() == 1
		}
	})
}

func TestStockRingLen(t *testing.T) {
	r := ring{queue.NewRingBuffer(8)}
	go func() {
		for t.Context().Err() == nil {
			r.Pass()
		}
	}()
	stock.Until(t, r.LenExceedsCap)
}

func TestStockAntsReboot(t *testing.T) {
	stock.Until(t, func() bool {
		pool := newReleased()
		defer pool.Release()
		var ready atomic.Int32
		rebooted := make(chan struct{}, 2)
		for range 2 {
			go func() {
				ready.Add(1)
				for spins := 0; spins < 50_000 && ready.Load() < 2; spins++ {
				}
				pool.Reboot()
				rebooted <- struct{}{}
			}()
		}
		<-rebooted
		select {
		case <-rebooted:
			return false
		case <-time.After(10 * time.Second):
			return true
		}
	})
}
