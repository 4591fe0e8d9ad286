package search

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestBudget(t *testing.T) {
	for name, c := range map[string]struct {
		perRun   time.Duration
		runs     int
		time     time.Duration
		thorough bool
		want     int
	}{
		"the default runs":        {perRun: time.Millisecond, want: DefaultRuns},
		"thorough":                {perRun: time.Microsecond, thorough: true, want: 10 * DefaultRuns},
		"the default time":        {perRun: 100 * time.Millisecond, want: 99}, // and the probe
		"runs alone lift time":    {perRun: time.Second, runs: 50, want: 50},
		"time alone lifts runs":   {perRun: 10 * time.Millisecond, time: 30 * time.Second, want: 2999},
		"always time for one run": {perRun: 500 * time.Millisecond, time: time.Millisecond, want: 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			config := runs(c.runs)
			config.Time, config.Thorough = c.time, c.thorough
			result := newRig(taking(c.perRun, runnertest.Healthy), 1).search(t, config)
			assert.Empty(t, result.Inconclusive, name)
			assert.InDelta(t, c.want, result.Runs, float64(c.want/500), name) // the last claim may overrun
		})
	}
}

func TestListenersTimeCountsAgainstTheBudgetUnlessGivenForShrinking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(taking(time.Millisecond, runnertest.Janitor), 1)
		r.ponders = time.Hour
		require.Equal(t, 1, r.search(t, runs(0)).Runs)

		r = newRig(taking(time.Millisecond, runnertest.Janitor), 1)
		r.ponders = time.Hour
		config := runs(0)
		config.Shrink = time.Hour
		result := r.search(t, config)
		require.Equal(t, DefaultRuns, result.Runs)
		require.Equal(t, (DefaultRuns+1)*time.Millisecond, result.Elapsed)
	})
}

func TestFirstRunMustFitTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		result := newRig(taking(time.Hour, runnertest.Healthy), 1).search(t, runs(0))
		require.Equal(t, "run 1 did not finish in time: it was still running", result.Inconclusive.Text)
		require.True(t, result.Slow)
		require.Equal(t, DefaultTime+(mostUnfinished-1)*time.Second, time.Since(began), "the later tries are brief")
		require.Zero(t, result.Runs)
	})
}

func TestLastRunMayOverrunTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		result := newRig(taking(3*time.Second, runnertest.Healthy), 1).search(t, runs(0))
		require.Empty(t, result.Inconclusive)
		require.Equal(t, 3, result.Runs)
		require.Equal(t, 12*time.Second, result.Elapsed)
	})
}

func TestTestWithNoChoiceGetsOneRunUnlessRunsAreAskedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sequential := taking(5*time.Millisecond, func(*runnertest.Run) {})
		result := newRig(sequential, 1).search(t, runs(0))
		require.Equal(t, 1, result.Runs)
		require.True(t, result.Sequential)
		require.Equal(t, DefaultRuns, newRig(sequential, 1).search(t, runs(DefaultRuns)).Runs)
	})
}

func TestMinRunsOutlastTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := runs(0)
		config.Time, config.MinRuns = time.Second, 25
		require.Equal(t, 25, newRig(taking(500*time.Millisecond, runnertest.Healthy), 2).search(t, config).Runs)
	})
}
