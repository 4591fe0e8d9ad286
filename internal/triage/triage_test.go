package triage

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/finding"
	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/inproc/wire"
	"github.com/racerepro/racerepro/internal/proc"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
	"github.com/racerepro/racerepro/internal/search"
)

// bench is a triage of a fake test.
type bench struct {
	*Triage
	program *runnertest.Program
	status  search.Status
}

func newBench(test func(*runnertest.Run)) *bench {
	program := &runnertest.Program{Test: test}
	return &bench{
		Triage: New(runner.New(program, make(runner.Slots, 1), time.Minute), &search.Config{}), program: program,
		status: search.Status{Series: model.Search{Strategy: model.Random, Seed: 1, Stall: int64(time.Second)}},
	}
}

// sight makes runs in one process, as a search would, up to the first with a finding that is wanted.
func (b *bench) sight(t *testing.T, wanted func(*runner.Run) bool) *search.Sighting {
	t.Helper()
	defer b.runner.Close()
	for number := range 10_000 {
		schedule := b.status.Schedule(number)
		run, err := b.runner.Main().Run(t.Context(), b.job(schedule, wire.Bare), 0)
		require.NoError(t, err)
		if len(run.Findings) > 0 && wanted(run) {
			return &search.Sighting{Facts: run.Facts, Schedule: schedule, Epoch: run.Epoch, Status: b.status}
		}
	}
	require.FailNow(t, "the fake test never fails")
	return nil
}

func anyRun(*runner.Run) bool { return true }

func noisy(run *runner.Run) bool { return len(run.Record.Departures) > 3 }

// examine runs on a virtual clock, so that shrinking never runs out of time.
func (b *bench) examine(t *testing.T, seen *search.Sighting) (c *Case) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var err error
		c, err = b.Examine(t.Context(), seen, &seen.Findings[0], Usual)
		require.NoError(t, err)
	})
	require.Zero(t, b.program.Alive.Load(), "a worker was left behind")
	return c
}

func choices(s model.Schedule) (names []string) {
	for _, d := range s.Departures {
		names = append(names, d.What)
	}
	return names
}

func (b *bench) requireReplays(t *testing.T, c *Case) {
	t.Helper()
	require.Empty(t, c.Inexact)
	for fingerprint, s := range map[*uint64]model.Schedule{&c.Run.Fingerprint: c.Schedule, &c.OriginalPrint: c.Original} {
		run, err := b.cold(t.Context(), s, wire.Recorded, c.Run.Epoch)
		require.NoError(t, err)
		require.NotNil(t, run.Shows(&c.Finding))
		require.Equal(t, *fingerprint, run.Fingerprint)
	}
}

func TestFindingIsShrunkToTheChoiceThatMatters(t *testing.T) {
	b := newBench(runnertest.Flaky(20))
	seen := b.sight(t, noisy)
	c := b.examine(t, seen)
	b.requireReplays(t, c)
	require.Equal(t, []string{"lost update"}, choices(c.Schedule))
	require.Equal(t, seen.Schedule, c.Original)
	require.Equal(t, seen.Epoch, c.Run.Epoch)
	require.Empty(t, c.File)
}

func TestShrinkingAwayAStallTurnsAWarningIntoAFailure(t *testing.T) {
	b := newBench(func(r *runnertest.Run) {
		r.Stall(2)
		runnertest.Flaky(20)(r)
	})
	seen := b.sight(t, func(run *runner.Run) bool { return run.Findings[0].Doubtful() })
	c := b.examine(t, seen)
	require.Equal(t, finding.Failure, c.Severity())
	require.Zero(t, c.Schedule.Stall)
}

func TestNeededStallIsKept(t *testing.T) {
	b := newBench(runnertest.Sleepy)
	c := b.examine(t, b.sight(t, anyRun))
	b.requireReplays(t, c)
	require.Equal(t, finding.Warning, c.Severity())
}

func TestShrinkingNeverSettlesForALesserFinding(t *testing.T) {
	b := newBench(func(r *runnertest.Run) {
		r.Chance("noise", 1)
		r.Leak("Send", r.Chance("no timer", 5))
	})
	c := b.examine(t, b.sight(t, func(run *runner.Run) bool { return run.Findings[0].Stuck }))
	b.requireReplays(t, c)
	require.True(t, c.Stuck)
	require.Equal(t, []string{"no timer"}, choices(c.Schedule))
}

func TestShrunkScheduleThatFailsOnlyInAWarmProcessIsDropped(t *testing.T) {
	b := newBench(func(r *runnertest.Run) {
		prepared := r.Chance("fill the cache", 1) || r.Earlier > 0
		if r.Chance("lost update", 20) && prepared {
			r.Fail(finding.Assertion, "Counter")
		}
	})
	c := b.examine(t, b.sight(t, anyRun))
	b.requireReplays(t, c)
	require.Equal(t, []string{"fill the cache", "lost update"}, choices(c.Schedule))
	require.Equal(t, model.Script, c.Schedule.Strategy)
	require.NotEmpty(t, c.Run.Trace.Steps, "its report would have no steps")
}

func TestOnlyRealIOEarnsAThirdTryAtConfirming(t *testing.T) {
	for inexact, want := range map[string]int64{"": 2, "it waits for a pipe": 3} {
		b := newBench(runnertest.Flaky(20))
		seen := b.sight(t, anyRun)
		require.ErrorIs(t, b.runner.Isolate("for this test"), runner.ErrRestart)
		b.program.Test = func(r *runnertest.Run) { r.Inexact.Text = inexact }
		b.program.Runs.Store(0)
		require.NotEmpty(t, b.examine(t, seen).Inexact)
		require.Equal(t, want, b.program.Runs.Load())
	}
}

func TestFindingThatNeedsEarlierRunsRestartsTheSearch(t *testing.T) {
	b := newBench(func(r *runnertest.Run) {
		if r.Earlier == 30 {
			r.Fail(finding.Assertion, "Full")
		}
	})
	seen := b.sight(t, anyRun)
	_, err := b.Examine(t.Context(), seen, &seen.Findings[0], Usual)
	require.ErrorIs(t, err, runner.ErrRestart)
	require.Equal(t, "a finding depended on earlier runs in its process", b.runner.Isolated())
}

func TestDiceThatAColdProcessThrowsOffGiveWayToAScript(t *testing.T) {
	b := newBench(func(r *runnertest.Run) {
		if r.Earlier == 0 { // filling a cache takes a roll of the dice
			shifted := *r.Schedule
			shifted.Seed++
			r.Schedule = &shifted
		}
		runnertest.Flaky(100)(r)
	})
	c := b.examine(t, b.sight(t, noisy))
	b.requireReplays(t, c)
	require.Empty(t, b.runner.Isolated())
	require.Equal(t, c.Schedule, c.Original)
}

func TestFindingThatNeverRecursIsReportedAsInexact(t *testing.T) {
	b := newBench(runnertest.Flaky(20))
	seen := b.sight(t, anyRun)
	require.ErrorIs(t, b.runner.Isolate("for this test"), runner.ErrRestart)
	b.program.Test = func(r *runnertest.Run) { r.Syscalls = true }
	require.Contains(t, b.examine(t, seen).Inexact.Text, "it did not recur")

	require.True(t, b.runner.Borrow())
	_, err := b.Examine(t.Context(), seen, &seen.Findings[0], Usual)
	require.ErrorIs(t, err, runner.ErrRestart, "workers may have met in a file")
	b.runner.GiveBack()
	require.False(t, b.runner.Borrow())
}

func TestExactnessIsEarned(t *testing.T) {
	made := 0
	for reason, twist := range map[string]func(*runnertest.Run){
		"its steps differ from one process to the next": func(r *runnertest.Run) { made++; r.Step(strconv.Itoa(made)) },
		"it waits for real I/O":                         func(r *runnertest.Run) { r.Inexact.Text = "it waits for real I/O" },
	} {
		b := newBench(func(r *runnertest.Run) {
			twist(r)
			runnertest.Flaky(20)(r)
		})
		assert.Contains(t, b.examine(t, b.sight(t, anyRun)).Inexact.Text, reason)
	}
}

func TestCrashKeepsTheScheduleThatItWasFoundWith(t *testing.T) {
	b := newBench(func(r *runnertest.Run) {
		if r.Chance("overflow", 10) {
			r.Death = &proc.Death{Reason: "fatal error: stack overflow"}
		}
	})
	seen := b.sight(t, anyRun)
	c := b.examine(t, seen)
	b.requireReplays(t, c)
	require.Equal(t, seen.Schedule, c.Schedule)
}

func TestScheduleThatASeedCannotHoldBecomesAScript(t *testing.T) {
	b := newBench(runnertest.Flaky(20))
	seen := b.sight(t, anyRun)
	seen.Schedule = model.Schedule{Strategy: model.Guide, Prefix: []int{1, 1, 1, 1, 1, 1}}
	c := b.examine(t, seen)
	b.requireReplays(t, c)
	require.Equal(t, model.Script, c.Original.Strategy)
}

func TestSavedRecordingIsKeptOnlyIfItStillFits(t *testing.T) {
	b := newBench(runnertest.Flaky(20))
	seen := b.sight(t, noisy)
	run, err := b.cold(t.Context(), seen.Schedule, wire.Recorded, 0)
	require.NoError(t, err)
	seen.Schedule = run.Record.Script(&seen.Schedule)
	seen.Known = &model.Known{File: "saved.json", Expected: model.Expected{Key: run.Findings[0].Key(), Steps: run.Steps, Trail: run.Record.Trail}}
	c := b.examine(t, seen)
	require.Equal(t, "saved.json", c.File)
	require.Equal(t, run.Fingerprint, c.Run.Fingerprint, "the report must be of the run in the file")

	seen.Known.Expected.Steps++
	c = b.examine(t, seen)
	require.Empty(t, c.File)
	require.Equal(t, []string{"lost update"}, choices(c.Schedule))
}

func TestInterruptKeepsTheFindingAndSaysItIsUnconfirmed(t *testing.T) {
	b := newBench(runnertest.Flaky(20))
	seen := b.sight(t, anyRun)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	c, err := b.Examine(ctx, seen, &seen.Findings[0], Usual)
	require.NoError(t, err)
	require.Equal(t, seen.Findings[0], c.Finding)
	require.Equal(t, "the search was interrupted before it was confirmed", c.Inexact.Text)
}

func TestArtefact(t *testing.T) {
	always := func(kind finding.Kind, readsClock bool) func(*runnertest.Run) {
		return func(r *runnertest.Run) {
			r.ReadClock = readsClock
			r.Fail(kind, "Elapsed")
		}
	}
	sometimesPasses := func(r *runnertest.Run) {
		if !r.Chance("other order", 2) {
			always(finding.Assertion, true)(r)
		}
	}
	needsAChoice := func(r *runnertest.Run) {
		if r.Chance("other order", 1) {
			always(finding.Assertion, true)(r)
		}
	}
	for name, c := range map[string]struct {
		test                   func(*runnertest.Run)
		plainPasses, withdrawn bool
	}{
		"it fails only under control":      {always(finding.Assertion, true), true, true},
		"it fails plainly too":             {always(finding.Assertion, true), false, false},
		"it uses nothing that is replaced": {always(finding.Assertion, false), true, false},
		"a plain run seldom sees a race":   {always(finding.Race, true), true, false},
		"it needs a departure":             {needsAChoice, true, false},
		"another schedule passes":          {sometimesPasses, true, false},
	} {
		b := newBench(c.test)
		b.program.Plainly.Passed = c.plainPasses
		why, err := b.Artefact(t.Context(), b.examine(t, b.sight(t, anyRun)), b.status)
		require.NoError(t, err)
		assert.Equal(t, c.withdrawn, why.Text != "", name)
	}
}

func TestASimplerRunOfAnotherSeedReplays(t *testing.T) {
	fault := func(r *runnertest.Run, name string) bool { return r.Chance("fault: "+name, 2) }
	b := newBench(func(r *runnertest.Run) {
		first, second := fault(r, "a"), fault(r, "b")
		if lucky := r.Schedule.Seed%8 == 0; first && (second || lucky) {
			r.Fail(finding.Assertion, "Recover")
		}
	})
	seen := b.sight(t, func(run *runner.Run) bool { return len(run.Record.Departures) == 2 })
	require.NotZero(t, seen.Schedule.Seed%8)
	c := b.examine(t, seen)
	require.Equal(t, []string{"fault: a"}, choices(c.Schedule))
	b.requireReplays(t, c)
}
