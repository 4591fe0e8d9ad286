package shrink

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

func (program toy) passes(f *Failure) Passing {
	return func(c model.CutIn, _ bool) *model.Course {
		schedule := PlanOf(&f.Record).Schedule(&model.Schedule{})
		schedule.CutIn = c
		course, failed := program.under(schedule)
		if failed {
			return nil
		}
		return course
	}
}

func simplest(t *testing.T, program toy, seed uint64) *Failure {
	task := program.task(seed)
	f, _ := task.Try(Shrink(t.Context(), task).Plan)
	return f
}

func TestALostUpdateIsDecidedByALoadBeforeAStore(t *testing.T) {
	program := counter(2, 3, 5)
	for seed := range uint64(10) {
		f := simplest(t, program, seed)
		d := Decide(f, program.passes(f))
		require.True(t, d.Confirmed, seed)
		require.Less(t, d.First, d.Second)
		first, second := f.Trace.Steps[d.First-1], f.Trace.Steps[d.Second-1]
		assert.Equal(t, []abi.Op{abi.OpLoad, abi.OpStore}, []abi.Op{first.Op, second.Op}, seed)
		assert.NotEqual(t, first.Goroutine, second.Goroutine)
	}
}

func TestNoPairIsNamedUnlessARunPasses(t *testing.T) {
	f := simplest(t, counter(2, 3, 5), 1)
	assert.Zero(t, Decide(f, func(model.CutIn, bool) *model.Course { return nil }))
}

func TestNoPairIsNamedIfThePassingRunDiffersBeforeIt(t *testing.T) {
	program := counter(2, 3, 5)
	f := simplest(t, program, 1)
	elsewhere := func(c model.CutIn, traced bool) *model.Course {
		course := program.passes(f)(c, traced)
		if course != nil {
			course.Record.Trail[0]++
		}
		return course
	}
	assert.Zero(t, Decide(f, elsewhere))
}

func TestNoPairIsNamedIfThePassingRunHasOtherFaults(t *testing.T) {
	program := counter(2, 3, 5)
	f := simplest(t, program, 1)
	passes := program.passes(f)
	f.Record.Departures = append(f.Record.Departures, model.Departure{Place: model.Place{What: crash}, Pick: 1})
	assert.Zero(t, Decide(f, passes))
}

func TestARaceThatTheDefaultPolicyLosesHasAPair(t *testing.T) {
	var program toy = func() ([]func(*actor), func() bool) {
		stored, failed := false, false
		check := func(a *actor) {
			a.busy(3)
			a.do("load", abi.OpLoad, shared)
			failed = !stored
			a.busy(3)
		}
		store := func(a *actor) {
			a.do("store", abi.OpStore, shared)
			stored = true
		}
		return []func(*actor){check, store}, func() bool { return failed }
	}
	f, _ := program.task(1).Try(Plan{})
	require.Empty(t, f.Record.Departures)
	d := Decide(f, program.passes(f))
	require.True(t, d.Confirmed)
	assert.Equal(t, []abi.Op{abi.OpLoad, abi.OpStore}, []abi.Op{f.Trace.Steps[d.First-1].Op, f.Trace.Steps[d.Second-1].Op})
}

func TestSelectsThatOnlyShareAChannelAreNoPair(t *testing.T) {
	const stop, jobs, timer, results = 1, 2, 3, 4
	trace := &model.Trace{
		Goroutines: []model.Goroutine{{Path: "late"}, {Path: "bystander"}, {Path: "overtaken"}},
		Steps: []model.Step{
			{Goroutine: 0, Op: abi.OpSelect, Channels: []int{stop, jobs}},
			{Goroutine: 1, Op: abi.OpSelect, Channels: []int{stop, results}},
			{Goroutine: 2, Op: abi.OpResume, Channels: []int{stop, timer, results}, Cause: -1},
		},
	}
	assert.NotContains(t, overtakers(trace, 0, "overtaken"), 1)
	trace.Steps[2].Cause = 1
	assert.Equal(t, 1, overtakers(trace, 0, "overtaken")[0])
}
