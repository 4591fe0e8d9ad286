package shrink

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/abi"
	"github.com/racerepro/racerepro/internal/inproc/model"
)

func (program toy) passes(p Plan, _ bool) *model.Course {
	course, failed := program.follow(p)
	if failed {
		return nil
	}
	return course
}

func simplest(t *testing.T, program toy, seed uint64) *Failure {
	task := program.task(seed)
	return task.Try(Shrink(t.Context(), task).Plan)
}

func TestALostUpdateIsDecidedByALoadBeforeAStore(t *testing.T) {
	program := counter(2, 3, 5, 1)
	for seed := range uint64(10) {
		f := simplest(t, program, seed)
		d := Decide(f, program.passes)
		require.True(t, d.Confirmed, seed)
		require.Less(t, d.First, d.Second)
		first, second := f.Trace.Steps[d.First-1], f.Trace.Steps[d.Second-1]
		assert.Equal(t, []abi.Op{abi.OpLoad, abi.OpStore}, []abi.Op{first.Op, second.Op}, seed)
		assert.NotEqual(t, first.Goroutine, second.Goroutine)
	}
}

func TestNoPairIsNamedUnlessARunPasses(t *testing.T) {
	f := simplest(t, counter(2, 3, 5, 1), 1)
	assert.Zero(t, Decide(f, func(Plan, bool) *model.Course { return nil }))
}

func TestNoPairIsNamedIfThePassingRunDiffersBeforeIt(t *testing.T) {
	program := counter(2, 3, 5, 1)
	elsewhere := func(p Plan, traced bool) *model.Course {
		course := program.passes(p, traced)
		if course != nil {
			course.Record.Trail[0]++
		}
		return course
	}
	assert.Zero(t, Decide(simplest(t, program, 1), elsewhere))
}
