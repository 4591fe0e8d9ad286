package search

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

// record returns a failure of the test, as a saved recording gives it.
func record(t *testing.T, test func(*runnertest.Run)) model.Known {
	r := newRig(test, 1)
	r.search(t, runs(10_000))
	require.Len(t, r.sightings, 1)
	schedule := r.sightings[0].Schedule
	run, err := r.runner.Cold(t.Context(), &wire.Job{Schedule: schedule}, 0)
	require.NoError(t, err)
	expected := model.Expected{Key: run.Findings[0].Key(), Steps: run.Steps, Trail: run.Record.Trail}
	return model.Known{Schedule: run.Record.Script(&schedule), Epoch: 42, File: "saved.json", Expected: expected}
}

func TestRecordingRunsFirstInAProcessOfItsOwn(t *testing.T) {
	r, c := newRig(runnertest.Flaky(100), 1), runs(1000)
	c.First = []model.Known{record(t, r.program.Test)}
	require.Equal(t, 1, r.search(t, c).Runs)
	require.Equal(t, &c.First[0], r.sightings[0].Known)
	require.EqualValues(t, 42, r.sightings[0].Epoch)
	require.Zero(t, r.program.Alive.Load())
}

func TestStaleRecordingIsNotedAndTakesNoRun(t *testing.T) {
	c := runs(20)
	c.First = []model.Known{record(t, runnertest.Flaky(100))}
	result := newRig(runnertest.Healthy, 1).search(t, c)
	require.Equal(t, 20, result.Runs)
	require.Equal(t, []string{"saved.json no longer fits the code: it diverged at step 2, which does not show that its bug is fixed"}, result.Notes)
}

func TestKnownSchedulesWithNoFileCountAsRuns(t *testing.T) {
	c := runs(20)
	c.First = make([]model.Known, 5)
	require.Equal(t, 25, newRig(runnertest.Healthy, 1).search(t, c).Runs)
}

func exhaustively(n int) Config {
	c := runs(n)
	c.Strategy = model.Exhaustive
	return c
}

func threeChoices(r *runnertest.Run) {
	r.Observed = []string{fmt.Sprint(r.Chance("a", 2), r.Chance("b", 2), r.Chance("c", 2))}
}

func TestEnumerationMakesEachScheduleOnce(t *testing.T) {
	made := map[string]int{}
	result := newRig(func(r *runnertest.Run) {
		threeChoices(r)
		if r.Schedule.Strategy == model.Guide {
			made[r.Observed[0]]++
		}
	}, 1).search(t, exhaustively(8))
	require.True(t, result.Exhaustive)
	require.Equal(t, 8, result.Runs)
	require.Len(t, made, 8)
}

func TestCoverageIsNotClaimed(t *testing.T) {
	for uncovered, c := range map[string]struct {
		runs  int
		twist func(*runnertest.Run)
	}{
		"the budget ran out before every schedule was covered":     {7, func(*runnertest.Run) {}},
		"not enumerated: random numbers":                           {100, func(r *runnertest.Run) { r.Unlisted.Text = "random numbers" }},
		"not every schedule was covered: a run had too many steps": {100, func(r *runnertest.Run) { r.Log.Cut = true }},
		"": {100, func(r *runnertest.Run) {
			if r.Observed[0] == "true true true" {
				r.Fail(finding.Panic, "Last")
			}
		}},
	} {
		result := newRig(func(r *runnertest.Run) {
			threeChoices(r)
			c.twist(r)
		}, 1).search(t, exhaustively(c.runs))
		require.False(t, result.Exhaustive, uncovered)
		require.Equal(t, uncovered, result.Uncovered)
		require.Equal(t, c.runs < 8, result.OutOfBudget)
	}
}

func TestEnumerationThatLosesItsWayIsolatesAndThenWithholdsTheClaim(t *testing.T) {
	r := newRig(func(r *runnertest.Run) {
		threeChoices(r)
		r.Log.Lost = r.Observed[0] == "false true false"
	}, 1)
	_, err := r.try(t, exhaustively(100))
	require.ErrorIs(t, err, runner.ErrRestart)

	result := r.search(t, exhaustively(100))
	require.False(t, result.Exhaustive)
	require.Contains(t, result.Uncovered, "a run did not repeat the steps of an earlier one")
}

func TestEnumerationNeverUsesAColdProcess(t *testing.T) {
	cold := 0
	r := newRig(func(r *runnertest.Run) {
		threeChoices(r)
		if r.Earlier == 0 && r.Schedule.Strategy == model.Guide {
			cold++
		}
	}, 1)
	c := exhaustively(100)
	c.Progress = func(int) { r.runner.Close() }
	require.True(t, r.search(t, c).Exhaustive)
	require.EqualValues(t, 8, r.program.Started.Load())
	require.Zero(t, cold)
}

func TestRealIOIsNoReasonToIsolateAnEnumeration(t *testing.T) {
	r := newRig(func(r *runnertest.Run) { r.Log.Lost, r.Inexact.Text = true, "it waits for a pipe" }, 1)
	require.False(t, r.search(t, exhaustively(100)).Exhaustive)
	require.Empty(t, r.runner.Isolated())
}
