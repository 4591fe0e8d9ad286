package livelock

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

// spinsAt returns the first two steps at which a loop of operations is found spinning.
func spinsAt(holdsLock bool, loop ...abi.Op) (steps []int) {
	var s Spin
	for step := 0; len(steps) < 2 && step < 100_000; step++ {
		i := step % len(loop)
		if s.Observe(uint64(1+i), loop[i], 1, holdsLock) {
			steps = append(steps, step+1)
		}
	}
	return steps
}

// The default policy switches at these very steps, so recordings depend on them.
func TestWhenALoopSpins(t *testing.T) {
	require.Equal(t, []int{3, 5}, spinsAt(false, abi.OpYield))
	require.Equal(t, []int{21, 41}, spinsAt(false, abi.OpLoad))
	require.Equal(t, []int{41, 81}, spinsAt(true, abi.OpLoad))
	require.Equal(t, []int{124, 188}, spinsAt(false, abi.OpLoad, abi.OpLoad, abi.OpLoad))
	for _, lock := range []abi.Op{abi.OpLock, abi.OpWriteLock, abi.OpOnce} {
		require.Equal(t, []int{2002, 4002}, spinsAt(false, lock, abi.OpUnlock))
	}
	require.Equal(t, []int{42, 82}, spinsAt(false, abi.OpReadLock, abi.OpReadUnlock), "a reader changes nothing")
}

func TestWorkIsNoSpin(t *testing.T) {
	var walk, counter Spin
	const site = 1
	for i := range uintptr(5000) {
		require.False(t, walk.Observe(site, abi.OpLoad, i, false))
		require.False(t, counter.Observe(site, abi.OpAdd, 1, false))
		counter.Reset()
	}
}
