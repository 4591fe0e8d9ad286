package search

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestSkipBeforeAnyChoiceCostsTwoRuns(t *testing.T) {
	r := newRig(func(r *runnertest.Run) { r.Skipped, r.Record.Logs = true, []string{"no database"} }, 1)
	c := runs(50)
	c.SkipLogs = true
	result := r.search(t, c)
	require.True(t, result.Skipped)
	require.False(t, result.SkipsOnce)
	require.Zero(t, result.Runs)
	require.Equal(t, []string{"no database"}, result.Logs)
	require.EqualValues(t, 2, r.program.Runs.Load())
}

func TestSkipUnderMostSchedulesIsExplored(t *testing.T) {
	for _, strategy := range []string{model.Auto, model.Exhaustive} {
		c := runs(2000)
		c.Strategy = strategy
		healthy := newRig(func(r *runnertest.Run) { r.Skipped = !r.Chance("ready", 200) }, 2)
		require.False(t, healthy.search(t, c).Skipped, strategy)

		buggy := newRig(func(r *runnertest.Run) {
			if r.Skipped = !r.Chance("ready", 200); !r.Skipped {
				r.Fail(finding.Assertion, "Counter")
			}
		}, 2)
		buggy.search(t, c)
		require.Len(t, buggy.sightings, 1, strategy)
	}
}

func TestSkippingGetsATenthOfTheTime(t *testing.T) {
	for oneIn, want := range map[int]time.Duration{1 << 60: time.Second, 2: 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(taking(10*time.Millisecond, func(r *runnertest.Run) { r.Skipped = !r.Chance("ready", oneIn) }), 1)
			c := runs(0)
			c.Time = 10 * time.Second
			result := r.search(t, c)
			require.Equal(t, want == time.Second, result.Skipped)
			require.InEpsilon(t, want, result.Elapsed, 0.1)
		})
	}
}

func TestSkipInAProcessFirstRunOnly(t *testing.T) {
	once := newRig(func(r *runnertest.Run) { r.Skipped = r.Earlier == 0 }, 1)
	require.True(t, once.search(t, runs(50)).SkipsOnce)

	// It registers a name before it skips, which only go test -count=2 would trip over.
	twice := newRig(func(r *runnertest.Run) {
		runnertest.Healthy(r)
		if r.Skipped = r.Earlier == 0; !r.Skipped {
			r.Fail(finding.Panic, "Register")
		}
	}, 1)
	result := twice.search(t, runs(50))
	require.True(t, result.Skipped)
	require.False(t, result.SkipsOnce)
	require.Empty(t, twice.sightings)
}
