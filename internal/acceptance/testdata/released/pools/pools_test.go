// Package pools checks released pools and queues.
package pools

import (
	"context"
	"testing"
	"time"

	"github.com/Workiva/go-datastructures/queue"
	"github.com/alitto/pond/v2"
	"github.com/eapache/go-resiliency/batcher"
	"github.com/gammazero/workerpool"
	"github.com/panjf2000/ants/v2"
	"github.com/racerepro/racerepro/sched/prop"
)

func TestBuggyRingOffer(t *testing.T) {
	type methods interface{ Offer(any) (bool, error) }
	prop.Linearizable(t, func() methods { return queue.NewRingBuffer(8) })
}

// ring holds one item between calls.
type ring struct{ b *queue.RingBuffer }

func (r ring) Pass() {
	_ = r.b.Put(1)
	_, _ = r.b.Get()
}

func (r ring) LenExceedsCap() bool { return r.b.Len() > r.b.Cap() }

func TestBuggyRingLen(t *testing.T) {
	prop.Linearizable(t, func() ring { return ring{queue.NewRingBuffer(8)} })
}

func TestSoundQueue(t *testing.T) {
	type methods interface {
		Put(...any) error
		Poll(int64, time.Duration) ([]any, error)
		Get(int64) ([]any, error)
		Len() int64
		Dispose() []any
	}
	prop.Linearizable(t, func() methods { return queue.New(2) })
}

// busy has tasks that last until the value is closed.
type busy struct {
	pool *ants.Pool
	over chan struct{}
}

func newAnts() *ants.Pool {
	pool, err := ants.NewPool(1)
	if err != nil {
		panic(err)
	}
	return pool
}

func newBusy() busy { return busy{newAnts(), make(chan struct{})} }

func (b busy) Submit() error { return b.pool.Submit(func() { <-b.over }) }
func (b busy) Tune(size int) { b.pool.Tune(size) }

func (b busy) Close() {
	close(b.over)
	b.pool.Release()
}

func TestBuggyAntsTune(t *testing.T) {
	type methods interface {
		Submit() error
		Tune(int)
	}
	prop.Safe(t, func() methods { return newBusy() })
}

// newReleased returns a pool that has been released in the way that Reboot asks for.
func newReleased() *ants.Pool {
	pool := newAnts()
	if err := pool.ReleaseTimeout(time.Hour); err != nil {
		panic(err)
	}
	return pool
}

func TestBuggyAntsReboot(t *testing.T) {
	type methods interface{ Reboot() }
	prop.Safe(t, func() methods { return newReleased() })
}

type ponds struct{ p pond.Pool }

func (p ponds) Run() error      { return p.p.Submit(func() {}).Wait() }
func (p ponds) Resize(size int) { p.p.Resize(size) }
func (p ponds) Stop()           { p.p.StopAndWait() }

func TestSoundPond(t *testing.T) {
	prop.Safe(t, func() ponds { return ponds{pond.NewPool(1, pond.WithQueueSize(0))} })
}

func TestSoundWorkerpool(t *testing.T) {
	type methods interface {
		Do(func()) error
		DoWait(func()) error
		Pause(context.Context)
		Stop()
		StopWait()
	}
	prop.Safe(t, func() methods { return workerpool.New(2) })
}

// batches hides Shutdown, which is documented not to be followed by Run.
type batches struct{ b *batcher.Batcher }

func (b batches) Run(item int) error { return b.b.Run(item) }

func TestSoundBatcher(t *testing.T) {
	prop.Safe(t, func() batches { return batches{batcher.New(time.Millisecond, func([]any) error { return nil })} })
}
