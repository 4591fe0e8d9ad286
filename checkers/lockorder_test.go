package checkers_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
)

var ranks = map[string]int{"outer": 1, "left": 2, "right": 2}

func nest(outer, inner sync.Locker) {
	outer.Lock()
	defer outer.Unlock()
	inner.Lock()
	defer inner.Unlock()
}

func TestLockOrderKeepsGoroutinesOfOneNameApart(t *testing.T) {
	passes(t, func(t *testing.T) {
		order := checkers.NewLockOrder(t, ranks)
		outer := order.Wrap("outer", new(sync.RWMutex).RLocker())
		worker := func(inner string) func() {
			return func() {
				sched.Name("worker")
				nest(outer, order.Wrap(inner, new(sync.Mutex)))
			}
		}
		together(worker("left"), worker("right"))
	})
}

func TestLockOrderFindsARareWrongStep(t *testing.T) {
	fails(t, `lock order: b takes "outer" \(rank 1\) at LINE while it holds "left" \(rank 2\) since LINE`, func(t *testing.T) {
		order := checkers.NewLockOrder(t, ranks)
		outer, left := order.Wrap("outer", new(sync.Mutex)), order.Wrap("left", new(sync.Mutex))
		var stale atomic.Bool
		together(func() {
			stale.Store(true)
			stale.Store(false)
		}, func() {
			if stale.Load() {
				nest(left, outer)
			}
		})
	})
}

func TestLockOrderFollowsAnUnlockByAnotherGoroutine(t *testing.T) {
	passes(t, func(t *testing.T) {
		order := checkers.NewLockOrder(t, ranks)
		left := order.Wrap("left", new(sync.Mutex))
		borrow := func() {
			left.Lock()
			together(left.Unlock)
			order.Acquire("outer")()
		}
		together(borrow, borrow)
	})
}

func TestLockOrderRules(t *testing.T) {
	for _, c := range []struct {
		locks []string
		want  string
	}{
		{[]string{"outer", "left"}, ""},
		{[]string{"outer", "left", "outer"}, ""},
		{[]string{"left", "right"}, `lock order: G takes "right" (rank 2) at LINE while it holds "left" (rank 2) since LINE`},
		{[]string{"other"}, `lock order: G takes "other" at LINE, which has no rank`},
	} {
		require.Equal(t, c.want, reportOf(func(t testing.TB) {
			order := checkers.NewLockOrder(t, ranks)
			for _, lock := range c.locks {
				defer order.Acquire(lock)()
			}
		}), c.locks)
	}
}

func TestLockOrderForgetsAReleasedLock(t *testing.T) {
	require.Empty(t, failuresOf(func(t testing.TB) {
		order := checkers.NewLockOrder(t, ranks)
		order.Acquire("left")()
		order.Acquire("outer")()
	}))
}
