package engine

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/abi"
)

type taking struct {
	lock          *testLock
	take, release abi.Op
}

func write(l *testLock) taking { return taking{l, abi.OpWriteLock, abi.OpWriteUnlock} }
func read(l *testLock) taking  { return taking{l, abi.OpReadLock, abi.OpReadUnlock} }

// nest has a new goroutine take locks one inside the other, and release them.
func (b *lockBench) nest(locks ...taking) {
	g := b.spawn()
	for _, l := range locks {
		b.do(g, l.take, l.lock)
	}
	for _, l := range slices.Backward(locks) {
		b.do(g, l.release, l.lock)
	}
}

func TestLockOrderCycles(t *testing.T) {
	x, y, z := new(testLock), new(testLock), new(testLock)
	try := taking{x, abi.OpTryLock, abi.OpUnlock}
	// The first half of the array stands for the rest of the Once.
	once := taking{(*testLock)(unsafe.Pointer(&new([2]testLock)[1])), abi.OpOnce, abi.OpOnceDone}
	for name, c := range map[string]struct {
		goroutines [][]taking
		want       [][]int
	}{
		"one order":            {[][]taking{{write(x), write(y)}, {write(x), write(y)}}, nil},
		"both orders":          {[][]taking{{write(x), write(y)}, {write(y), write(x)}}, [][]int{{1, 0}}},
		"said once":            {[][]taking{{write(x), write(y)}, {write(y), write(x)}, {write(y), write(x)}}, [][]int{{1, 0}}},
		"a ring of three":      {[][]taking{{write(x), write(y)}, {write(y), write(z)}, {write(z), write(x)}}, [][]int{{2, 0, 1}}},
		"under a common lock":  {[][]taking{{write(z), write(x), write(y)}, {write(z), write(y), write(x)}}, nil},
		"which both only read": {[][]taking{{read(z), write(x), write(y)}, {read(z), write(y), write(x)}}, [][]int{{1, 0}}},
		"and then without it":  {[][]taking{{write(z), write(x), write(y)}, {write(z), write(y), write(x)}, {write(x), write(y)}}, [][]int{{2, 1}}},
		"readers of the first": {[][]taking{{read(x), write(y)}, {write(y), read(x)}}, nil},
		"readers of the other": {[][]taking{{write(x), read(y)}, {read(y), write(x)}}, nil},
		"a reader, a writer":   {[][]taking{{read(x), read(y)}, {write(y), write(x)}}, [][]int{{1, 0}}},
		"a try does not wait":  {[][]taking{{write(x), write(y)}, {write(y), try}}, nil},
		"inside a Once":        {[][]taking{{once, write(y)}, {write(y), write(once.lock)}}, nil},
	} {
		b := newLockBench()
		for _, locks := range c.goroutines {
			b.nest(locks...)
		}
		require.Equal(t, c.want, b.cycles, name)
	}
}

func TestLockOrderCanBeLeftUnchecked(t *testing.T) {
	b := newLockBench()
	b.begin(b, audience{}, false)
	var x, y testLock
	b.nest(write(&x), write(&y))
	b.nest(write(&y), write(&x))
	require.Empty(t, b.cycles)
}

// With two locks held at a time, a lock-order cycle is a cycle in a plain directed graph.
func TestLockOrderAgreesWithReachability(t *testing.T) {
	const size = 5
	scripts := rapid.SliceOfN(rapid.IntRange(0, size*size-1), 4, 12)
	cycles := 0
	for seed := range 300 {
		b := newLockBench()
		var locks [size]testLock
		var edge, reaches [size][size]bool
		for _, n := range scripts.Example(seed) {
			from, to := n/size, n%size
			if from == to {
				continue
			}
			b.cycles = nil
			b.nest(write(&locks[from]), write(&locks[to]))
			require.Equal(t, reaches[to][from] && !edge[from][to], b.cycles != nil)
			cycles += len(b.cycles)
			edge[from][to] = true
			for i := range size {
				for j := range size {
					reaches[i][j] = reaches[i][j] || (i == from || reaches[i][from]) && (j == to || reaches[to][j])
				}
			}
		}
	}
	require.Greater(t, cycles, 20)
}
