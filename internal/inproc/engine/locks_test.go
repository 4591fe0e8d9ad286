package engine

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

// lockBench drives a lock table as a run would, and notes what the table tells it.
type lockBench struct {
	lockTable
	all     goroutines
	readied goroutines
	// cycles holds the IDs of the goroutines in each lock-order cycle.
	cycles [][]int
	heir   *goroutine
}

// A testLock can be a Mutex too, since an RWMutex begins with one.
type testLock = abi.RWMutex

func newLockBench() *lockBench {
	b := &lockBench{}
	b.begin(b, audience{}, true)
	return b
}

func (b *lockBench) makeReady(g *goroutine) {
	g.status = ready
	b.readied = append(b.readied, g)
}

func (*lockBench) tookOrphan(*goroutine, string) {}

func (b *lockBench) heldLong(l *lock, since int64) { b.heir = b.all.starvedOf(l, since) }

func (b *lockBench) lockOrderCycle(cycle []*nesting) {
	var ids []int
	for _, n := range cycle {
		ids = append(ids, n.party.ID)
	}
	b.cycles = append(b.cycles, ids)
}

func (b *lockBench) spawn() *goroutine {
	g := &goroutine{site: nowhere, spawn: nowhere}
	g.ID = len(b.all)
	b.all = append(b.all, g)
	return g
}

func reach(g *goroutine, op abi.Op, l *testLock) {
	g.Op, g.Sync = op, unsafe.Pointer(l)
	g.arrive(&site{Op: op, Innermost: model.User})
}

// do carries out an operation that does not wait.
func (b *lockBench) do(g *goroutine, op abi.Op, l *testLock) {
	reach(g, op, l)
	b.beginOperation(g)
	switch op {
	case abi.OpLock, abi.OpWriteLock, abi.OpOnce, abi.OpTryLock:
		l.Writer.State = 1
	case abi.OpUnlock, abi.OpWriteUnlock, abi.OpOnceDone:
		l.Writer.State = 0
	}
	if g.acquiring != nil {
		b.acquired(g)
	}
	g.Gate = nil
}

// queue makes g wait for a mutex, and block for an RWMutex.
func (b *lockBench) queue(g *goroutine, l *testLock) {
	reach(g, abi.OpLock, l)
	g.status = queued
	b.enqueue(g)
}

func (b *lockBench) block(g *goroutine, op abi.Op, l *testLock) {
	reach(g, op, l)
	b.beginOperation(g)
	g.status = blocked
}

func (b *lockBench) lockOf(l *testLock) *lock { return b.find(unsafe.Pointer(l)) }

func idsOf(list goroutines) (ids []int) {
	for _, g := range list {
		ids = append(ids, g.ID)
	}
	return ids
}

// The reference is two arrays: who owns each mutex, and which one each goroutine waits for.
func TestLockTableAgreesWithPlainBooks(t *testing.T) {
	const size, nobody = 4, -1
	scripts := rapid.SliceOfN(rapid.IntRange(0, 2*size*size-1), 20, 60)
	deadlocks := 0
	for seed := range 300 {
		b := newLockBench()
		var mutexes [size]testLock
		var owner, wants [size]int
		for i := range size {
			b.spawn()
			owner[i], wants[i] = nobody, nobody
		}
		for _, n := range scripts.Example(seed) {
			g, m, unlocks := b.all[n%size], n/size%size, n >= size*size
			switch {
			case wants[g.ID] != nobody:
			case owner[m] == nobody:
				b.do(g, abi.OpLock, &mutexes[m])
				owner[m] = g.ID
			case unlocks: // perhaps for another goroutine
				b.do(g, abi.OpUnlock, &mutexes[m])
				owner[m] = nobody
				for i := range wants {
					if wants[i] == m {
						wants[i] = nobody
						b.all[i].Gate = nil
					}
				}
			default:
				b.queue(g, &mutexes[m])
				wants[g.ID] = m
			}

			waiting, deadlocked := 0, false
			for i, g := range b.all {
				require.Equal(t, wants[i] != nobody, g.status == queued)
				if wants[i] != nobody {
					waiting++
				}
				for m := range mutexes {
					l := b.lockOf(&mutexes[m])
					require.Equal(t, owner[m] == i, slices.Contains(l.holders, g))
					require.Equal(t, owner[m] == i, slices.ContainsFunc(g.holds, func(h hold) bool { return h.lock == l }))
				}
				at := i
				for hops := 0; hops < size && wants[at] != nobody; hops++ {
					at = owner[wants[at]]
					deadlocked = deadlocked || at == i
				}
			}
			require.Equal(t, waiting, b.queued)
			cycle := b.waitCycle(b.all)
			require.Equal(t, deadlocked, cycle != nil)
			for i, g := range cycle {
				require.Equal(t, cycle[(i+1)%len(cycle)].ID, owner[wants[g.ID]])
			}
			if len(cycle) > 1 {
				deadlocks++
			}
		}
	}
	require.Greater(t, deadlocks, 20)
}

func TestAReaderReleasesItsOwnHold(t *testing.T) {
	b, l := newLockBench(), new(testLock)
	first, second := b.spawn(), b.spawn()
	b.do(first, abi.OpReadLock, l)
	b.do(second, abi.OpReadLock, l)
	b.do(second, abi.OpReadUnlock, l)
	require.Equal(t, []int{first.ID}, idsOf(b.lockOf(l).holders))
	require.True(t, first.holds[0].shared)
	require.Empty(t, second.holds)
}

func TestFailedTriesAndFinishedOncesHoldNothing(t *testing.T) {
	b, l := newLockBench(), new(testLock)
	winner, loser := b.spawn(), b.spawn()
	b.do(winner, abi.OpTryLock, l)
	b.do(loser, abi.OpTryLock, l)
	b.do(loser, abi.OpTryWriteLock, &testLock{Readers: 1})
	b.do(loser, abi.OpTryReadLock, &testLock{Readers: -1})
	once := abi.Once{Done: 1}
	loser.Op, loser.Sync = abi.OpOnce, unsafe.Pointer(&once.Mutex)
	b.beginOperation(loser)
	require.Len(t, winner.holds, 1)
	require.Empty(t, loser.holds)
	require.Nil(t, loser.acquiring)
}

func TestAnUnlockReadiesOnlyTwoOfACrowd(t *testing.T) {
	for _, c := range []struct {
		waiters, readied int
		op               abi.Op
	}{{32, 32, abi.OpUnlock}, {33, 2, abi.OpUnlock}, {33, 33, abi.OpOnceDone}} {
		b, l := newLockBench(), new(testLock)
		holder := b.spawn()
		b.do(holder, abi.OpLock, l)
		for range c.waiters {
			b.queue(b.spawn(), l)
		}
		b.do(holder, c.op, l)
		require.Equal(t, idsOf(b.all[1:1+c.readied]), idsOf(b.readied))
		require.Equal(t, c.waiters-c.readied, b.queued)
	}
}

func TestAnUnseenUnlockReopensTheQueue(t *testing.T) {
	b, l := newLockBench(), &testLock{Writer: abi.Mutex{State: 1}}
	b.queue(b.spawn(), l)
	b.reopenQueues()
	require.Empty(t, b.readied)
	l.Writer.State = 0
	b.reopenQueues()
	require.Len(t, b.readied, 1)
}

func TestSweepsKeepTheLocksThatMatter(t *testing.T) {
	b := newLockBench()
	var held, outer, inner testLock
	holder, g := b.spawn(), b.spawn()
	b.do(holder, abi.OpLock, &held)
	b.nest(write(&outer), write(&inner))
	for range 20_000 {
		l := new(testLock)
		b.do(g, abi.OpLock, l)
		b.do(g, abi.OpUnlock, l)
	}
	require.Less(t, len(b.byObject), 5000)
	require.Len(t, b.lockOf(&held).holders, 1)
	b.nest(write(&inner), write(&outer))
	require.Len(t, b.cycles, 1)

	b.end()
	require.Empty(t, b.lockOf(&held).holders)
	require.Empty(t, b.lockOf(&outer).after)
}

func TestAWaitingWriterKeepsAReaderOut(t *testing.T) {
	b, l := newLockBench(), new(testLock)
	reader, writer := b.spawn(), b.spawn()
	b.do(reader, abi.OpReadLock, l)
	b.block(writer, abi.OpWriteLock, l)
	require.Nil(t, b.waitCycle(b.all))
	b.block(reader, abi.OpReadLock, l)
	require.Equal(t, []int{reader.ID, writer.ID}, idsOf(b.waitCycle(b.all)))
}

func TestOnlyTheEndOfAChainIsBlamed(t *testing.T) {
	b := newLockBench()
	var x, y testLock
	first, middle, end := b.spawn(), b.spawn(), b.spawn()
	b.do(end, abi.OpLock, &y)
	b.do(middle, abi.OpWriteLock, &x)
	b.queue(middle, &y)
	b.queue(b.spawn(), &y)
	b.block(b.spawn(), abi.OpWriteLock, &x)
	b.block(first, abi.OpReadLock, &x)
	require.Equal(t, []int{middle.ID}, idsOf(b.blockers(first, b.all)))
	require.Equal(t, []int{end.ID}, idsOf(b.rootBlockers(b.all)))
	require.Nil(t, b.waitCycle(b.all))
}

func TestACollectionLeavesAGoroutineTheLockThatItIsAboutToUse(t *testing.T) {
	g := newLockBench().spawn()
	reach(g, abi.OpWriteLock, new(testLock))
	require.True(t, g.needsSync())
	g.status = paused
	require.True(t, g.needsSync(), "it takes the lock when its host resumes")
	g.Op = abi.OpSend
	require.False(t, g.needsSync())
}
