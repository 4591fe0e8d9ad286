package engine

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/clock"
)

func TestAMutexGoesToTheWaiterThatStarves(t *testing.T) {
	b := newLockBench()
	var mu testLock
	barger, young, old := b.spawn(), b.spawn(), b.spawn()
	hold := func(until int64) {
		b.do(barger, abi.OpLock, &mu)
		b.timePassed(until)
		b.do(barger, abi.OpUnlock, &mu)
	}
	reach(old, abi.OpLock, &mu)
	reach(young, abi.OpLock, &mu)
	young.lastActive = 1

	hold(5 * clock.Millisecond)
	require.Nil(t, b.heir, "they have waited long, but lost only a fair race")
	hold(5 * clock.Millisecond)
	require.Nil(t, b.heir, "a waiter that is slow to wake loses any number of times while no time passes")
	hold(6 * clock.Millisecond)
	require.Same(t, old, b.heir)
}

func TestTimeDoesNotDriftUnderAGoroutineThatIsPassedOver(t *testing.T) {
	var f fairness
	busy, passedOver, waiting := &goroutine{}, &goroutine{}, &goroutine{status: blocked}
	all := goroutines{busy, passedOver, waiting}
	busy.lastStep = 1024
	require.False(t, f.allowsDrift(all, 1024))
	busy.lastStep, passedOver.lastStep = 2048, 2000
	require.True(t, f.allowsDrift(all, 2048))

	busy.lastStep = 3072
	passedOver.readyAt = 3000
	require.True(t, f.allowsDrift(all, 3072), "it has only just been woken")
	busy.lastStep = 4096
	require.False(t, f.allowsDrift(all, 4096))
}
