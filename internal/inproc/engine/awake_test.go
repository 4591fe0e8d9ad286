package engine

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAwakeListsTheReadyAndTheQueuedBySlot(t *testing.T) {
	var a awake
	all := make(goroutines, 200)
	for slot := range all {
		all[slot] = &goroutine{status: blocked}
		all[slot].Slot = slot
		a.makeRoom(slot)
	}
	for _, slot := range []int{199, 64, 3, 63} {
		all[slot].status = ready
		a.add(slot)
	}
	all[63].status, all[64].status = asleep, queued
	require.Equal(t, goroutines{all[3], all[64], all[199]}, a.among(all))

	all[3].status, all[63].status = ended, ready
	a.add(63)
	require.Equal(t, goroutines{all[63], all[64], all[199]}, a.among(all))
}
