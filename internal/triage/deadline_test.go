package triage

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// slowly examines a noisy failure whose runs take a second each, and says how long that took.
func slowly(t *testing.T, left time.Duration) (b *bench, c *Case, took time.Duration) {
	t.Helper()
	b = newBench(runnertest.Flaky(20))
	seen := b.sight(t, noisy)
	seen.Status.Slowest = time.Second
	b.program.Test = func(r *runnertest.Run) {
		r.Take(time.Second)
		runnertest.Flaky(20)(r)
	}
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		b.Deadline = began.Add(left)
		var err error
		c, err = b.Examine(t.Context(), seen, &seen.Findings[0], Usual)
		require.NoError(t, err)
		took = time.Since(began)
	})
	b.program.Test = runnertest.Flaky(20)
	return b, c, took
}

func TestAtTheDeadlineAFindingIsStillConfirmedAndTraced(t *testing.T) {
	b, c, took := slowly(t, 0)
	require.Equal(t, 2*time.Second, took)
	require.NotEmpty(t, c.Run.Trace.Steps)
	b.requireReplays(t, c)
}

func TestLongPastTheDeadlineAFindingSaysThatItIsUnconfirmed(t *testing.T) {
	_, c, took := slowly(t, -time.Minute)
	require.Zero(t, took)
	require.Equal(t, "the budget ended before it was confirmed", c.Inexact.Text)
}

func TestFindingsOfOneRunShareTheirRuns(t *testing.T) {
	b := newBench(func(r *runnertest.Run) {
		for _, function := range []string{"Accept", "Read", "Write"} {
			r.Leak(function, true)
		}
	})
	seen := b.sight(t, anyRun)
	b.program.Runs.Store(0)
	for i := range 3 {
		c, err := b.Examine(t.Context(), seen, &seen.Findings[i], Usual)
		require.NoError(t, err)
		require.Empty(t, c.Inexact)
		require.Equal(t, seen.Findings[i].Functions, c.Functions)
	}
	require.EqualValues(t, 2, b.program.Runs.Load())
}

func TestAVerdictAloneTakesTwoRuns(t *testing.T) {
	b := newBench(runnertest.Flaky(20))
	seen := b.sight(t, noisy)
	b.program.Runs.Store(0)
	c, err := b.Examine(t.Context(), seen, &seen.Findings[0], Unshrunk)
	require.NoError(t, err)
	require.EqualValues(t, 2, b.program.Runs.Load())
	b.requireReplays(t, c)
}

func TestACaseThatTheDeadlineCutsShortIsHurried(t *testing.T) {
	_, c, _ := slowly(t, 0)
	require.True(t, c.Hurried)
	_, c, _ = slowly(t, time.Hour)
	require.False(t, c.Hurried)
}
