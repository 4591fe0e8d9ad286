package search

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/strategy"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestHealthyTestGetsExactlyItsRunsInOneProcess(t *testing.T) {
	for _, n := range []int{1, 9, 10, 11, 5000} {
		r := newRig(runnertest.Healthy, 1)
		result := r.search(t, runs(n))
		require.Equal(t, n, result.Runs)
		require.EqualValues(t, 2*n, result.Steps)
		probes := min(n-1, 1) // a single run shares its process with none
		require.EqualValues(t, n+probes, r.program.Runs.Load(), "the probe is the only run that does not count")
		require.EqualValues(t, 1, r.program.Started.Load())
		require.False(t, result.Exhaustive)
	}
}

// unevenly makes some runs far slower than others, so that workers overtake each other.
func unevenly(test func(*runnertest.Run)) func(*runnertest.Run) {
	return func(r *runnertest.Run) {
		r.Take(time.Duration(1+r.Schedule.Seed%7*r.Schedule.Seed%5) * time.Millisecond)
		test(r)
	}
}

func TestFirstFailureIsTheSameWhateverTheWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := 0
		for seed := range uint64(30) {
			c := runs(10_000)
			c.Seed = seed
			alone, crowd := newRig(unevenly(runnertest.Flaky(40)), 1), newRig(unevenly(runnertest.Flaky(40)), 4)
			want, got := alone.search(t, c), crowd.search(t, c)
			require.Len(t, alone.sightings, 1)
			require.Equal(t, want.Schedule(want.Runs-1), alone.sightings[0].Schedule, "the failing run is the last one counted")
			require.Equal(t, alone.schedules(), crowd.schedules())
			require.Equal(t, want.Runs, got.Runs)
			require.Equal(t, want.Steps, got.Steps)
			if crowd.program.Runs.Load() > alone.program.Runs.Load() {
				shared++
			}
		}
		require.Greater(t, shared, 10, "workers seldom ran past the failure, so this shows little")
	})
}

func TestALibrarysColdCacheDoesNotMakeTheStepsDependOnTheWorkers(t *testing.T) {
	fillsACache := unevenly(func(r *runnertest.Run) {
		runnertest.Healthy(r)
		if r.Earlier == 0 {
			r.Step("fill the cache")
		}
	})
	synctest.Test(t, func(t *testing.T) {
		alone, crowd := newRig(fillsACache, 1), newRig(fillsACache, 4)
		require.Equal(t, alone.search(t, runs(500)).Steps, crowd.search(t, runs(500)).Steps)
		require.EqualValues(t, 4, crowd.program.Started.Load())
	})
}

// Under auto they differ, since each shard learns from its own runs.
func TestShardsTogetherMakeTheRunsOfOneSearch(t *testing.T) {
	count := func(shard, shards int) ([]model.Schedule, Result) {
		r, c := newRig(runnertest.Flaky(3), 2), runs(500)
		r.tireless, c.Count, c.Shard, c.Shards = true, true, shard, shards
		c.Strategy = model.PCT
		result := r.search(t, c)
		return r.schedules(), result
	}
	whole, wholeResult := count(0, 1)
	require.Greater(t, len(whole), 100)
	var parts []model.Schedule
	var sum Effort
	for shard := range 7 {
		part, result := count(shard, 7)
		parts, sum.Runs, sum.Steps = append(parts, part...), sum.Runs+result.Runs, sum.Steps+result.Steps
	}
	require.ElementsMatch(t, whole, parts)
	require.Equal(t, wholeResult.Runs, sum.Runs)
	require.Equal(t, wholeResult.Steps, sum.Steps)
}

func TestWorkersKeepRepeatedWarningsToThemselvesUnlessCounting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, test := range []func(*runnertest.Run){runnertest.Janitor, runnertest.Sleepy} {
			c := runs(1000)
			usual := newRig(test, 1)
			require.Equal(t, 1000, usual.search(t, c).Runs)
			require.NotEmpty(t, usual.sightings)
			require.LessOrEqual(t, len(usual.sightings), strategy.LearningRuns+20, "one for each generation")

			c.Count = true
			counting := newRig(test, 1)
			counting.search(t, c)
			require.Greater(t, len(counting.sightings), 50)
		}
	})
}

func TestDeathInABatchIsTracedToItsRun(t *testing.T) {
	twin := newRig(runnertest.Flaky(300), 1)
	want := twin.search(t, runs(10_000))
	require.Greater(t, want.Runs, strategy.LearningRuns+1)

	r := newRig(func(r *runnertest.Run) {
		if r.Chance("lost update", 300) {
			r.Death = &proc.Death{Reason: "fatal error: concurrent map writes"}
		}
	}, 2)
	require.Equal(t, want.Runs, r.search(t, runs(10_000)).Runs)
	require.Equal(t, twin.schedules(), r.schedules())
	require.Equal(t, finding.Crash, r.sightings[0].Findings[0].Kind)
}

// dyingOnce is healthy, but for the nth run that it makes.
func dyingOnce(nth int64, death *proc.Death) func(*runnertest.Run) {
	var made atomic.Int64
	return func(r *runnertest.Run) {
		runnertest.Healthy(r)
		if made.Add(1) == nth {
			r.Death = death
		}
	}
}

func TestDeathThatDoesNotRecurIsolatesAndThenIsInconclusive(t *testing.T) {
	death := &proc.Death{Reason: "signal: bus error"}
	r := newRig(dyingOnce(50, death), 1)
	_, err := r.try(t, runs(100))
	require.ErrorIs(t, err, runner.ErrRestart)
	require.Contains(t, r.runner.Isolated(), death.Reason)

	r.program.Test = dyingOnce(50, death)
	require.Equal(t, "a run ended its process, but not when it was repeated: "+death.Reason, r.search(t, runs(100)).Inconclusive.Text)
	require.Empty(t, r.sightings)
}

func TestKilledWorkerIsReplacedAndItsRunsAreMadeAgain(t *testing.T) {
	for _, nth := range []int64{3, 50} { // among the learning runs, and in a batch
		r := newRig(dyingOnce(nth, &proc.Death{Killed: true}), 1)
		result := r.search(t, runs(100))
		require.Equal(t, 100, result.Runs)
		require.Equal(t, []string{"a worker process was killed, and has been replaced"}, result.Notes)
		require.Empty(t, r.sightings)
	}
}

func TestTestThatIsAlwaysKilledCrashes(t *testing.T) {
	r := newRig(func(r *runnertest.Run) { r.Death = &proc.Death{Killed: true} }, 1)
	require.Equal(t, 1, r.search(t, runs(100)).Runs)
	require.Equal(t, finding.Crash, r.sightings[0].Findings[0].Kind)
}

// News stops a worker in the middle of its claim, while others have gone past it.
func TestRunsThatAClaimLeftUnmadeAreMadeLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failures := func(workers int) []model.Schedule {
			r := newRig(unevenly(runnertest.Flaky(40)), workers)
			r.tireless, r.curious = true, true
			require.Equal(t, 2000, r.search(t, runs(2000)).Runs)
			return r.schedules()
		}
		require.Equal(t, failures(1), failures(4))
	})
}

func TestShardLearnsFromRunsThatItDoesNotCount(t *testing.T) {
	c := runs(100)
	c.Shard, c.Shards = 1, 2
	require.True(t, newRig(func(r *runnertest.Run) { r.Nested = r.Schedule.Strategy == model.Default }, 1).search(t, c).Nested)

	r := newRig(func(r *runnertest.Run) {
		if r.Schedule.Strategy == model.Default {
			r.Fail(finding.Deadlock, "Lock")
		}
	}, 1)
	require.Equal(t, 50, r.search(t, c).Runs)
	require.Empty(t, r.sightings, "run 0 is another shard's")
	require.EqualValues(t, 2, r.program.Started.Load(), "the process of a failed run is replaced")
}
