package livelock

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/clock"
)

func TestJudge(t *testing.T) {
	const tenMinutes = 600 * clock.Second
	for name, c := range map[string]struct {
		age  Age
		want Verdict
	}{
		"stuck beside a ticker":     {Age{tenMinutes, tenMinutes, 1000, false, false, 0}, Deadlock},
		"stuck beside a fast one":   {Age{tenMinutes, tenMinutes, 200_000, false, false, 0}, Deadlock},
		"go test would still wait":  {Age{tenMinutes - 1, 0, 200_000, false, false, 0}, Undecided},
		"a few long sleeps":         {Age{100 * tenMinutes, tenMinutes, 999, false, false, 0}, Undecided},
		"a long simulation":         {Age{100 * tenMinutes, tenMinutes - 1, 199_999, false, false, 0}, Undecided},
		"a simulation it waits for": {Age{3 * tenMinutes, 3 * tenMinutes, 200_000, true, false, 0}, Undecided},
		"spinning beside a ticker":  {Age{tenMinutes, tenMinutes, 1000, false, true, 0}, Livelock},
		"a spin that may yet end":   {Age{tenMinutes, tenMinutes, 1000, true, true, 0}, Undecided},
		"the test itself spins":     {Age{tenMinutes, 0, 1000, false, true, tenMinutes}, Livelock},
		"it works beside a spinner": {Age{3 * tenMinutes, 0, 1000, false, true, 0}, Undecided},
		"polling for ever":          {Age{tenMinutes, 0, 200_000, false, false, 0}, Livelock},
	} {
		require.Equal(t, c.want, c.age.Judge(func() bool { return false }), name)
		require.Equal(t, Undecided, c.age.Judge(func() bool { return true }), name)
	}
}

func TestASpinnerHasSpunForMinutesAndStillDoes(t *testing.T) {
	require.True(t, Spins(Overdue, mostDrift))
	require.False(t, Spins(10*clock.Second, 0), "a ticker's reader is ready only now and then")
	require.False(t, Spins(Overdue, 60*clock.Second), "it has come to wait")
}

func TestACycleMustStandStill(t *testing.T) {
	cycle := []Member{{0, new(Sighting)}, {0, new(Sighting)}}
	require.False(t, SightCycle(cycle, 0))
	cycle[1].Steps++
	require.False(t, SightCycle(cycle, 0))
	require.True(t, SightCycle(cycle, 0))
}

func TestWaitingForOnesOwnLockTakesTime(t *testing.T) {
	cycle := []Member{{3, new(Sighting)}}
	require.False(t, SightCycle(cycle, 50*clock.Second))
	require.False(t, SightCycle(cycle, 60*clock.Second))
	require.True(t, SightCycle(cycle, 60*clock.Second+1))
}

func TestALongWaitIsHealthyUntilItUsesUpThePatience(t *testing.T) {
	var w Watch
	w.Begin(300)
	require.True(t, w.Waits(99))
	require.Equal(t, 99, w.LongestIdle(), "later runs must learn of it")
	require.False(t, w.Waits(100))
}
