package search

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestTestThatKeepsStateGetsAProcessPerRun(t *testing.T) {
	r := newRig(func(r *runnertest.Run) {
		if r.Earlier > 0 {
			r.Fail(finding.Panic, "Register")
		}
	}, 1)
	require.Equal(t, 30, r.search(t, runs(30)).Runs)
	require.Equal(t, "it keeps state from one run to the next", r.runner.Isolated())
	require.Empty(t, r.sightings)
	require.EqualValues(t, 30, r.program.Started.Load())
}

func TestProbeIsMadeOnceForAllSearchesOfARunner(t *testing.T) {
	r := newRig(runnertest.Healthy, 1)
	r.search(t, runs(5))
	r.search(t, runs(5))
	require.EqualValues(t, 11, r.program.Runs.Load())
}

func TestTroubleFromEarlierRunsRestartsTheSearch(t *testing.T) {
	for reason, trouble := range map[string]func(*runnertest.Run){
		"it uses a goroutine that an earlier run started":         func(r *runnertest.Run) { r.Foreign = true },
		"runs did not finish after earlier ones in their process": func(r *runnertest.Run) { r.Unfinished.Text = "it was still running" },
	} {
		r := newRig(func(r *runnertest.Run) {
			runnertest.Janitor(r)
			if r.Earlier == 15 {
				trouble(r)
			}
		}, 1)
		_, err := r.try(t, runs(50))
		require.ErrorIs(t, err, runner.ErrRestart)
		require.Equal(t, reason, r.runner.Isolated())
		require.Equal(t, 50, r.search(t, runs(50)).Runs)
	}
}

func TestRunOutOfControlEndsTheSearchAndDoesNotCount(t *testing.T) {
	atRun20 := func(trouble func(*runnertest.Run)) Result {
		r := newRig(func(r *runnertest.Run) {
			if r.Earlier == 20 { // the probe was one of them
				trouble(r)
			}
		}, 1)
		result := r.search(t, runs(50))
		require.Equal(t, 19, result.Runs)
		require.Empty(t, r.runner.Isolated())
		return result
	}
	require.True(t, atRun20(func(r *runnertest.Run) { r.Nested = true }).Nested)

	why := model.Remark{Text: "it takes a descriptor", At: model.Frame{File: "a.go", Line: 3}}
	require.Equal(t, why, atRun20(func(r *runnertest.Run) { r.Uncontrolled = why }).Inconclusive)
}

func TestLoopWithNoSchedulingPointIsNotMerelySlow(t *testing.T) {
	result := newRig(func(r *runnertest.Run) { r.Death = &proc.Death{Hung: true, Reason: proc.NoPoint} }, 1).search(t, runs(50))
	require.Contains(t, result.Inconclusive.Text, proc.NoPoint)
	require.False(t, result.Slow)
}

func TestInexactRunIsRemembered(t *testing.T) {
	result := newRig(func(r *runnertest.Run) {
		if r.Earlier == 30 {
			r.Inexact.Text = "it waits for real I/O"
		}
	}, 1).search(t, runs(50))
	require.Equal(t, 50, result.Runs)
	require.Equal(t, "it waits for real I/O", result.Inexact.Text)
}

func TestProfileLeavesOutALivelock(t *testing.T) {
	r := newRig(func(r *runnertest.Run) {
		r.Profile.LongestIdle = 7
		if r.Schedule.Strategy == model.PCT {
			r.Profile.LongestIdle = 3_000_000
			r.Fail(finding.Livelock, "Spin")
		}
	}, 1)
	r.tireless = true
	result := r.search(t, runs(10))
	require.NotEmpty(t, r.sightings)
	require.Equal(t, 7, result.Series.Profile.LongestIdle)
}
