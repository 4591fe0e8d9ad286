package search

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// fillsARegistry can go wrong only in the first run of a process, whose steps are like any other's.
func fillsARegistry(r *runnertest.Run) {
	r.KeepsState = r.Earlier == 0
	if r.Chance("b is first", 5) && r.Earlier == 0 {
		r.Fail(finding.Assertion, "Registry")
	}
}

func TestAShareOfRunsGetFreshProcessesIfStateIsKept(t *testing.T) {
	r := newRig(fillsARegistry, 1)
	r.tireless = true
	require.Equal(t, 500, r.search(t, runs(500)).Runs)
	require.NotEmpty(t, r.sightings)
	require.InDelta(t, 50, r.program.Started.Load(), 5)

	for _, workers := range []int{1, 2} {
		r = newRig(fillsARegistry, workers)
		r.tireless = true
		require.Equal(t, 5000, r.search(t, runs(5000)).Runs)
		require.InDelta(t, 4*longestBurst, r.program.Started.Load(), 5, "from runs 10, 1,000, 2,000 and 4,000")
	}

	r = newRig(runnertest.Healthy, 1)
	r.search(t, runs(500))
	require.EqualValues(t, 1, r.program.Started.Load())
}

func TestExhaustiveSearchSharesNoKeptState(t *testing.T) {
	r, c := newRig(fillsARegistry, 1), runs(100)
	c.Strategy = model.Exhaustive
	_, err := r.try(t, c)
	require.ErrorIs(t, err, runner.ErrRestart)
	require.False(t, r.search(t, c).Exhaustive)
	require.Len(t, r.sightings, 1)
}

func TestWhatNoRunVariesIsNoted(t *testing.T) {
	result := newRig(func(r *runnertest.Run) {
		if r.Chance("rare path", 100) {
			r.Unvaried = model.Remark{Text: "a count", At: model.Frame{File: "dir/a.go", Line: 7}}
		}
	}, 1).search(t, runs(1000))
	require.Equal(t, []string{"the search could not vary a count (a.go:7)"}, result.Notes)
}

func TestCoverageIsClaimedOnlyIfAllSchedulesEndAlike(t *testing.T) {
	c := runs(100)
	c.Strategy = model.Exhaustive
	require.True(t, newRig(runnertest.Janitor, 1).search(t, c).Exhaustive)
	require.False(t, newRig(runnertest.Leaky, 1).search(t, c).Exhaustive)
}
