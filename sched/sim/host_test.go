//go:build linux

package sim_test

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/sim"
)

// holds explores a body that must pass under every schedule.
func holds(t *testing.T, body func(t *testing.T, c *sim.Cluster)) {
	t.Helper()
	sched.Explore(t, func(t *testing.T) { body(t, sim.New(t)) }, sched.Runs(60), sched.Stall(0))
}

// settle lets every goroutine get to where it waits.
func settle() { time.Sleep(time.Millisecond) }

func TestAKillEndsAllThatTheHostOwns(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		var acts atomic.Int32
		act := func() { acts.Add(1) }
		h := c.Host("a", func(*sim.Host) {
			defer act()
			time.AfterFunc(time.Second, act)
			owned := new([64]byte)
			defer runtime.KeepAlive(owned)
			runtime.SetFinalizer(owned, func(*[64]byte) { act() })
			go func() {
				go func() {
					time.Sleep(time.Second)
					act()
				}()
			}()
			select {}
		})
		before := runtime.NumGoroutine()
		settle()
		h.Kill()
		runtime.GC()
		time.Sleep(time.Minute)
		assert.Zero(t, acts.Load())
		assert.Less(t, runtime.NumGoroutine(), before)
	})
}

func TestTheDeadTakeNothingFromTheLiving(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		values, other := make(chan int), make(chan int)
		cond := sync.NewCond(new(sync.Mutex))
		var group sync.WaitGroup
		group.Add(1)
		awaitSignal := func() {
			cond.L.Lock()
			defer cond.L.Unlock()
			cond.Wait()
		}
		waitEverywhere := func(*sim.Host) {
			go func() { <-values }()
			go func() {
				select {
				case <-values:
				case other <- 1:
				}
			}()
			go awaitSignal()
			group.Wait()
		}
		first := c.Host("first", waitEverywhere)
		settle()
		var living sync.WaitGroup
		living.Go(awaitSignal)
		living.Go(group.Wait)
		settle()
		last := c.Host("last", waitEverywhere)
		settle()
		last.Kill()
		first.Kill()
		select {
		case values <- 1:
			t.Error("a dead goroutine received")
		case <-other:
			t.Error("a dead goroutine sent")
		default:
		}
		cond.Signal()
		group.Done()
		living.Wait()
		group.Go(settle) // a count of waiters that included the dead would end this wait early, and panic
		group.Wait()
	})
}

func TestRestartRunsMainAgain(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		starts := 0
		started := make(chan bool, 1)
		h := c.Host("a", func(h *sim.Host) {
			starts++
			if starts == 2 {
				h.Restart()
				t.Error("it outlived its own restart")
			}
			started <- true
		})
		<-started
		h.Restart()
		<-started
		assert.Equal(t, 3, starts)
	})
}

func TestAPausedHostStandsStillWhileTimeGoesOn(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		var ticks atomic.Int32
		h := c.Host("a", func(*sim.Host) {
			time.AfterFunc(1500*time.Millisecond, func() { ticks.Add(100) })
			for {
				time.Sleep(time.Second)
				ticks.Add(1)
			}
		})
		settle()
		h.Pause()
		time.Sleep(time.Minute)
		assert.Zero(t, ticks.Load())
		h.Resume()
		settle()
		assert.EqualValues(t, 101, ticks.Load())
	})
}

func TestSkewMovesOnlyTheHostsWallClock(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		readings := make(chan time.Time)
		h := c.Host("a", func(*sim.Host) {
			time.Sleep(time.Second)
			readings <- time.Now()
			readings <- <-time.After(time.Millisecond)
		})
		h.SkewClock(-time.Hour)
		h.Restart()
		for range 2 {
			theirs, ours := <-readings, time.Now()
			assert.WithinDuration(t, ours.Round(0).Add(-time.Hour), theirs.Round(0), time.Second)
			assert.Less(t, ours.Sub(theirs).Abs(), time.Second, "by the monotonic clock")
		}
	})
}

func TestAFinalizerRunsOnItsHost(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		var finalized atomic.Bool
		h := c.Host("a", func(*sim.Host) {
			time.Sleep(time.Second)
			runtime.SetFinalizer(new([64]byte), func(*[64]byte) {
				time.Sleep(time.Second)
				finalized.Store(true)
			})
		})
		time.Sleep(time.Second + time.Millisecond)
		h.Pause()
		runtime.GC()
		time.Sleep(time.Minute)
		assert.False(t, finalized.Load())
		h.Resume()
		time.Sleep(time.Minute)
		assert.True(t, finalized.Load())
	})
}

var packageLock sync.RWMutex

func TestAHostRunsOnToTheReleaseOfASharedLock(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		var inside atomic.Bool
		h := c.Host("a", func(*sim.Host) {
			for {
				packageLock.Lock()
				inside.Store(true)
				time.Sleep(100 * time.Millisecond)
				inside.Store(false)
				packageLock.Unlock()
			}
		})
		for _, stop := range []func(){h.Pause, h.Kill} {
			settle()
			stop()
			assert.False(t, inside.Load())
			assert.True(t, packageLock.TryRLock())
			packageLock.RUnlock()
			h.Resume()
		}
		h.Restart()
		settle()
	})
}

func TestAHostDiesInsideItsOwnLock(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		var inside atomic.Int32
		h := c.Host("a", func(*sim.Host) {
			var mu sync.RWMutex
			var once sync.Once
			for range 3 {
				go once.Do(func() { time.Sleep(time.Hour) })
				go func() {
					mu.Lock()
					defer mu.Unlock()
					inside.Add(1)
					time.Sleep(100 * time.Millisecond)
					inside.Add(-1)
				}()
			}
		})
		settle()
		h.Kill()
		assert.EqualValues(t, 1, inside.Load())
	})
}

func TestADeadHostsCleanupsAreDropped(t *testing.T) {
	holds(t, func(t *testing.T, c *sim.Cluster) {
		var starts int
		var cleaned []int
		var folders []string
		t.Cleanup(func() {
			assert.Equal(t, []int{2}, cleaned)
			assert.NoDirExists(t, folders[0])
		})
		started := make(chan bool)
		h := c.Host("a", func(*sim.Host) {
			starts++
			life := starts
			folders = append(folders, t.TempDir())
			t.Cleanup(func() { cleaned = append(cleaned, life) })
			started <- true
		})
		<-started
		h.Restart()
		<-started
	})
}
