package engine

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/callsite"
	"github.com/racerepro/racerepro/internal/inproc/livelock"
)

func TestDueTiesComeOldestFirstAndOnce(t *testing.T) {
	var all ties
	var want []*tie
	for id := uint64(50); id > 0; id-- {
		made := &tie{id: abi.Tie{Kind: abi.TieKind(id % 2), ID: id}, due: id%5 != 0}
		all.add(made)
		if made.due {
			want = append(want, made)
		}
	}
	require.Equal(t, want, all.takeDue(nil))
	require.Empty(t, all.takeDue(nil))
	require.Len(t, all.byID, 10)
}

func TestWithdrawnTieIsNotCalledEvenIfTheRealCollectorFoundIt(t *testing.T) {
	var all ties
	id := abi.Tie{Kind: abi.Cleanup, ID: 1}
	all.add(&tie{id: id, due: true})
	require.NotNil(t, all.expose(id))
	require.Nil(t, all.expose(id))
	require.Equal(t, 1, all.visible)
	all.remove(id)
	require.Zero(t, all.visible)
	require.Empty(t, all.takeDue(nil))
}

func TestOnlySurvivorsArePinnedAgain(t *testing.T) {
	object := unsafe.Pointer(new(int))
	var cleared unsafe.Pointer
	survivor := &tie{id: abi.Tie{Kind: abi.Weak, ID: 1}, pinned: object, handle: unsafe.Pointer(&object)}
	var all ties
	all.add(survivor)
	all.add(&tie{id: abi.Tie{Kind: abi.Weak, ID: 2}, pinned: object, handle: unsafe.Pointer(&cleared)})
	all.unpin()
	require.Zero(t, survivor.pinned)
	require.Empty(t, all.takeDue(func(handle unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(handle) }))
	require.Equal(t, map[abi.Tie]*tie{survivor.id: survivor}, all.byID)
	require.Equal(t, object, survivor.pinned)
}

func TestFewRunsCollectAndTheirOddsSpanTheRun(t *testing.T) {
	const runs, steps = 8000, 10_000
	collecting, odds := 0, map[int]bool{}
	for seed := range uint64(runs) {
		if isCollectingRun(seed) {
			collecting++
			odds[collectionOdds(seed, steps)] = true
		}
	}
	require.InDelta(t, runs/collectingRunOdds, collecting, 100)
	require.True(t, odds[2] && odds[16384], odds)
}

func TestOnlyTheProgramsOwnGarbageWearsOutAProcess(t *testing.T) {
	var left leftGarbage
	leave := func(owner callsite.Owner) {
		var all ties
		all.add(&tie{owner: owner})
		left.take(&all)
	}
	leave(callsite.File)
	require.Len(t, left.open, 1)
	require.Zero(t, left.runs)
	for range 249 {
		leave(callsite.Program)
	}
	require.False(t, left.tooMuch())
	leave(callsite.Program)
	require.True(t, left.tooMuch())
}

func TestSignalsMergeAndWaitInAscendingOrder(t *testing.T) {
	var set signalSet
	require.True(t, set.add(sentSignal{number: 12}))
	require.False(t, set.add(sentSignal{number: 12}))
	require.False(t, set.add(sentSignal{number: 1}))
	require.Equal(t, signalSet{{number: 1}, {number: 12}}, set)
}

func TestOverdueCollectionsAreRareWhileOnlyFilesCouldShowThem(t *testing.T) {
	defer func(rules abi.Rules) { shared.Rules = rules }(shared.Rules)
	overdueAt := func(rules abi.Rules, owners ...callsite.Owner) (checkpoints []int) {
		shared.Rules = rules
		long := run{}
		p := long.ownProcess()
		for i, owner := range owners {
			id := abi.Tie{Kind: abi.Finalizer, ID: uint64(i)}
			p.ties.add(&tie{id: id, owner: owner})
			p.ties.expose(id)
		}
		for checkpoint := range 1000 {
			long.steps, p.collection.requested = checkpoint*livelock.Interval, false
			long.collectIfOverdue()
			if p.collection.requested {
				checkpoints = append(checkpoints, checkpoint)
			}
		}
		return checkpoints
	}
	doubling := []int{16, 32, 64, 128, 256, 512}
	require.Equal(t, []int{16, 512}, overdueAt(abi.Rules3, callsite.File))
	require.Equal(t, doubling, overdueAt(abi.Rules3, callsite.File, callsite.Program))
	require.Equal(t, doubling, overdueAt(abi.Rules2, callsite.File))
}
