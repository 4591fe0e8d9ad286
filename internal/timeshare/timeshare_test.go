package timeshare

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// tireless works through every turn that it gets, and adds up the time.
func tireless(priority Priority, worked *time.Duration) Work {
	return func(m *Member) {
		for granted := true; granted; granted = m.Wait(Need{Priority: priority, Least: time.Millisecond}) {
			span := time.Until(m.Turn().Ends)
			time.Sleep(span)
			*worked += span
		}
	}
}

func TestTimeThatSomeLeaveGoesToTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var a, b, minor time.Duration
		work := []Work{tireless(Usual, &a), tireless(Minor, &minor)}
		for range 80 {
			work = append(work, func(*Member) { time.Sleep(50 * time.Millisecond) })
		}
		pool := New(began.Add(40*time.Second), 1, nil)
		pool.Add(append(work, tireless(Usual, &b))...)
		pool.Run()
		assert.InDelta(t, 40, time.Since(began).Seconds(), 0.01)
		assert.InDelta(t, 17, a.Seconds(), 1.5)
		assert.InDelta(t, 17, b.Seconds(), 1.5)
		assert.Less(t, minor, a/5)
	})
}

func TestSlowMembersLeaveTheLastOneItsFirstLook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ends := time.Now().Add(10 * time.Second)
		var work []Work
		for range 99 {
			work = append(work, func(m *Member) { time.Sleep(time.Until(m.Turn().Latest)) })
		}
		var last Turn
		var began time.Time
		pool := New(ends, 1, nil)
		pool.Add(append(work, func(m *Member) { began, last = time.Now(), m.Turn() })...)
		pool.Run()
		assert.Greater(t, last.Latest.Sub(began), 30*time.Millisecond)
		assert.False(t, last.Latest.After(ends))
	})
}

func TestRetriesOfSlowMembersLeaveAQuickOneItsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var work []Work
		for range 99 {
			work = append(work, func(m *Member) {
				if m.Wait(Need{Priority: Retry, Least: 100 * time.Millisecond}) {
					time.Sleep(min(time.Second, time.Until(m.Turn().Latest)))
				}
			})
		}
		var afterItsLook time.Duration
		pool := New(time.Now().Add(10*time.Second), 1, nil)
		pool.Add(append(work, func(m *Member) {
			if m.Wait(Need{Priority: Settled, Least: time.Millisecond}) {
				afterItsLook = time.Until(m.Turn().Ends)
			}
		})...)
		pool.Run()
		assert.Greater(t, afterItsLook, 10*time.Millisecond)
	})
}

type slots chan struct{}

func (s slots) Acquire(context.Context) error {
	s <- struct{}{}
	return nil
}

func (s slots) Release() { <-s }

func TestMembersOfOneGroupNeverOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := make(slots, 2)
		pool := New(time.Now().Add(time.Minute), cap(held), held)
		var children atomic.Int32
		for range 3 {
			var busy atomic.Bool
			step := func(*Member) {
				assert.False(t, busy.Swap(true))
				time.Sleep(time.Second)
				busy.Store(false)
			}
			child := func(m *Member) {
				step(m)
				children.Add(1)
			}
			parent := func(m *Member) {
				m.Fork(child, child)
				step(m)
			}
			pool.Add(step, parent, step)
		}
		began := time.Now()
		pool.Run()
		assert.EqualValues(t, 6, children.Load())
		assert.Less(t, time.Since(began), 15*time.Second, "groups work side by side")
		assert.Empty(t, held)
	})
}

func TestUrgentWorkEndsWithTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ends := time.Now().Add(time.Second)
		pool := New(ends, 1, nil)
		pool.Add(func(m *Member) {
			ctx, cancel := m.Urgently(t.Context())
			defer cancel()
			<-ctx.Done()
			assert.True(t, IsOver(ctx))
		})
		pool.Run()
		require.Equal(t, ends, time.Now())
	})
}
