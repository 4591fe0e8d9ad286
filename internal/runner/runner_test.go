package runner_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

var job = &wire.Job{Schedule: model.Schedule{Strategy: model.Default}}

func once(t *testing.T, r *runner.Runner) *runner.Run {
	t.Helper()
	run, err := r.Main().Run(t.Context(), job, 0)
	require.NoError(t, err)
	return run
}

func TestRunsShareAProcessUntilTheyAreIsolated(t *testing.T) {
	program := &runnertest.Program{Test: runnertest.Healthy}
	r := runner.New(program, nil, time.Minute)
	require.Equal(t, once(t, r).Epoch, once(t, r).Epoch)
	require.EqualValues(t, 1, program.Started.Load())

	require.ErrorIs(t, r.Isolate("the first reason"), runner.ErrRestart)
	require.NotEqual(t, once(t, r).Epoch, once(t, r).Epoch)
	require.EqualValues(t, 3, program.Started.Load())
	require.Zero(t, program.Alive.Load())

	require.NoError(t, r.Isolate("another"), "a search would restart for ever")
	require.Equal(t, "the first reason", r.Isolated())
}

func TestProbe(t *testing.T) {
	run := func(facts wire.Facts, userPrint uint64) *runner.Run {
		return &runner.Run{Outcome: wire.Outcome{Facts: facts, UserPrint: userPrint}}
	}
	passed, inexact := wire.Facts{Passed: true}, wire.Facts{Passed: true, Inexact: model.Remark{Text: "real I/O"}}
	for name, c := range map[string]struct {
		first, again *runner.Run
		isolates     bool
	}{
		"the same again":            {run(passed, 1), run(passed, 1), false},
		"other steps":               {run(passed, 1), run(passed, 2), true},
		"other steps with real I/O": {run(inexact, 1), run(inexact, 2), false},
		"it fails the second time":  {run(passed, 1), run(wire.Facts{}, 1), true},
		"it meets an old goroutine": {run(passed, 1), run(wire.Facts{Passed: true, Foreign: true}, 1), true},
	} {
		r := runner.New(&runnertest.Program{}, nil, time.Minute)
		r.Probe(c.first, c.again)
		assert.True(t, r.Probed(), name)
		assert.Equal(t, c.isolates, r.Isolated() != "", name)
	}
}

func TestLanesAreBorrowedFromTheSlotsUnlessTheTestMustRunAlone(t *testing.T) {
	slots := make(runner.Slots, 2)
	r := runner.New(&runnertest.Program{}, slots, time.Minute)
	require.NoError(t, r.GoAlone(), "nothing ran side by side")
	require.True(t, r.Borrow())
	require.True(t, r.Borrow())
	require.False(t, r.Borrow())
	require.Len(t, r.Lanes(), 3)

	require.ErrorIs(t, r.GoAlone(), runner.ErrRestart)
	r.GiveBack()
	require.Empty(t, slots)
	require.False(t, r.Borrow())
	require.Len(t, r.Lanes(), 1)
}

func TestADeadWorkerIsACrashAndAHungOneIsUnfinished(t *testing.T) {
	death := &proc.Death{Reason: "fatal error: stack overflow", Output: "last words"}
	program := &runnertest.Program{Test: func(r *runnertest.Run) { r.Death = death }}
	r := runner.New(program, nil, time.Minute)
	crashed := once(t, r)
	require.Len(t, crashed.Findings, 1)
	require.Equal(t, finding.Crash, crashed.Findings[0].Kind)
	require.Equal(t, &model.Witness{Epoch: crashed.Epoch, Output: "last words", Died: true}, crashed.Witness())

	death = &proc.Death{Hung: true, Reason: proc.NoPoint}
	hung := once(t, r)
	require.Empty(t, hung.Findings)
	require.Equal(t, proc.NoPoint, hung.Unfinished.Text)
	require.EqualValues(t, 2, program.Started.Load())
}

func TestColdRunStartsAtItsEpochAndLeavesNoWorker(t *testing.T) {
	program := &runnertest.Program{Test: runnertest.Healthy}
	run, err := runner.New(program, nil, time.Minute).Cold(t.Context(), job, 42)
	require.NoError(t, err)
	require.EqualValues(t, 42, run.Epoch)
	require.Zero(t, program.Alive.Load())
}

func TestDeathBeforeAnyJobIsAStartError(t *testing.T) {
	death := &proc.Death{Reason: "panic: in init"}
	_, err := runner.New(&runnertest.Program{StartDeath: death}, nil, time.Minute).Cold(t.Context(), job, 0)
	require.Equal(t, runner.StartError{Death: death}, err)
}

func TestShowsWantsAFindingThatIsAsGrave(t *testing.T) {
	waiting, stuck := finding.Finding{Kind: finding.Leak}, finding.Finding{Kind: finding.Leak, Stuck: true}
	run := &runner.Run{}
	run.Findings = []finding.Finding{waiting}
	require.Equal(t, &waiting, run.Shows(&waiting))
	require.Nil(t, run.Shows(&stuck))
	require.Nil(t, run.Shows(&finding.Finding{Kind: finding.Leak, Functions: []string{"Other"}}))

	run.Findings = []finding.Finding{waiting, stuck, waiting}
	require.Equal(t, &stuck, run.Shows(&stuck))
}

func TestNextProcessStartsEarlyOnlyWhereEachRunTakesOne(t *testing.T) {
	program := &runnertest.Program{Test: runnertest.Healthy}
	r := runner.New(program, nil, time.Minute)
	for range 5 {
		once(t, r)
		once(t, r)
		r.Main().Close()
		require.False(t, program.HasSpare.Load())
	}
	require.ErrorIs(t, r.Isolate("a reason"), runner.ErrRestart)
	for range 5 {
		once(t, r)
	}
	require.True(t, program.HasSpare.Load())
	r.Close()
	require.False(t, program.HasSpare.Load())
}

func TestAWorkerThatRenewsItselfStaysWhileItsClockFits(t *testing.T) {
	program := &runnertest.Program{Copies: true, Test: func(r *runnertest.Run) { assert.Zero(t, r.Earlier) }}
	r := runner.New(program, nil, time.Minute)
	defer r.Close()
	require.ErrorIs(t, r.Isolate("a reason"), runner.ErrRestart)
	for range 10 {
		once(t, r)
		require.False(t, r.Main().Warm())
	}
	require.EqualValues(t, 3, program.Started.Load())

	for range 2 {
		run, err := r.Main().Run(t.Context(), job, 42)
		require.NoError(t, err)
		require.EqualValues(t, 42, run.Epoch)
	}
	require.EqualValues(t, 4, program.Started.Load())
	require.EqualValues(t, 1, program.Alive.Load())
}
