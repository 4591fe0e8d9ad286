package engine

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/clock"
)

func TestIdleMoves(t *testing.T) {
	for state, want := range map[idleState]idleMove{
		{}:                                        beStuck,
		{madeSyscalls: true}:                      giveLastChance,
		{timerWakes: true, madeSyscalls: true}:    jumpToTimer,
		{timerWakes: true, outsideMayAct: true}:   keepPace,
		{stragglers: true, outsideMayAct: true}:   keepPace,
		{settled: true, timerWakes: true}:         endRun,
		{settled: true, outsideMayAct: true}:      endRun,
		{settled: true, stragglers: true}:         awaitStragglers,
		{booting: true}:                           giveLastChance,
		{booting: true, timerWakes: true}:         jumpToTimer,
		{booting: true, serving: true}:            endRun,
		{serving: true, timerWakes: true}:         jumpToTimer,
		{serving: true}:                           beStuck,
		{outsideMayAct: true, madeSyscalls: true}: keepPace,
	} {
		require.Equal(t, want, state.move(), "%+v", state)
	}
}

func TestSettlingTakesAsManyStepsAsTheTestWithinBounds(t *testing.T) {
	for steps, allowed := range map[int]int{10: 4096, 20_000: 20_000, 1_000_000: 65_536} {
		p := returnPoint{steps: steps}
		require.False(t, p.settledBySteps(steps+allowed))
		require.True(t, p.settledBySteps(steps+allowed+1))
	}
}

func TestSettlingWaitsForASecondAndAFewJumps(t *testing.T) {
	p := returnPoint{time: 5 * clock.Second, jumps: 100}
	require.True(t, p.allowsJump(6*clock.Second, 163))
	require.False(t, p.allowsJump(6*clock.Second+1, 100))
	require.False(t, p.allowsJump(5*clock.Second, 164))
}
