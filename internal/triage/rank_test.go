package triage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
	"github.com/racerepro/racerepro/internal/runner"
	"github.com/racerepro/racerepro/internal/runner/runnertest"
)

func TestNeededStallIsThatOfTheShrunkRun(t *testing.T) {
	b := newBench(runnertest.Sleepy)
	require.Equal(t, time.Second, b.examine(t, b.sight(t, anyRun)).NeededStall())

	b = newBench(func(r *runnertest.Run) {
		r.Stall(2)
		runnertest.Flaky(20)(r)
	})
	require.Zero(t, b.examine(t, b.sight(t, stalled)).NeededStall())
}

func TestOutsideTests(t *testing.T) {
	const code, test = 1, 2
	caller := model.Frame{File: "pool_test.go", Origin: model.User}
	for name, c := range map[string]struct {
		diagnosis model.Diagnosis
		stallAt   int
		want      bool
	}{
		"both in the code":           {model.Diagnosis{First: 1, Second: 2}, 3, true},
		"one in the test":            {model.Diagnosis{First: 1, Second: 3}, 0, false},
		"the test was yet to run":    {model.Diagnosis{First: 1, Held: 0}, 0, false},
		"no pair, stall in the code": {model.Diagnosis{}, 2, true},
		"no pair, stall in the test": {model.Diagnosis{}, 3, false},
		"nothing is known":           {model.Diagnosis{}, 0, false},
	} {
		run := &runner.Run{}
		run.Trace = model.Trace{
			Goroutines: []model.Goroutine{{Next: model.Operation{Stack: test}}},
			Stacks:     []model.Stack{nil, {{File: "pool.go", Origin: model.Dependency}, caller}, {caller}},
			Steps:      []model.Step{{Stack: code}, {Stack: code}, {Stack: test}},
			Diagnosis:  c.diagnosis,
		}
		if c.stallAt > 0 {
			run.Trace.Steps[c.stallAt-1].Stall = 1
		}
		assert.Equal(t, c.want, (&Case{Run: run}).OutsideTests(), name)
	}
}
