package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// longRun traces a run as the engine does. Each step's Time is its number, and its Cause the step before.
func longRun(steps, most int, amend func(position int, t *Trace, s *Step)) *Trace {
	t, omitted := &Trace{}, 0
	for position := range steps {
		if len(t.Steps) == most {
			omitted += t.Thin(most / 2)
		}
		s := Step{Goroutine: position % 2, Stack: 1, Time: int64(position + 1), Cause: position - 1, Omitted: omitted}
		amend(position, t, &s)
		t.Steps = append(t.Steps, s)
	}
	t.Finish()
	return t
}

func TestThinningKeepsWhatExplainsAFailure(t *testing.T) {
	const steps, most = 100_000, 8000
	trace := longRun(steps, most, func(position int, t *Trace, s *Step) {
		switch position {
		case 5000:
			s.Preempts = true
		case 5002:
			t.Holds = append(t.Holds, Hold{From: 5001, To: 5002}, Hold{From: 4000, To: 4001})
		case 20_000:
			s.Stack = 2
		case 30_000:
			t.Faults = append(t.Faults, Fault{Step: position})
		}
	})
	assert.LessOrEqual(t, len(trace.Steps), most)
	for _, number := range []int{1, 4900, 5001, 5100, 20_001, 29_900, 30_100, steps - 1000, steps} {
		assert.GreaterOrEqual(t, trace.Index(number), 0, "step %d", number)
	}
	assert.Equal(t, -1, trace.Index(50_000))
	assert.Equal(t, []Hold{{From: trace.Index(5002), To: trace.Index(5003)}}, trace.Holds)
	assert.Equal(t, trace.Index(30_001), trace.Faults[0].Step)
	for i, s := range trace.Steps {
		require.EqualValues(t, s.Time, trace.Number(i))
		require.Equal(t, trace.Index(trace.Number(i)-1), s.Cause)
	}
}

func TestThinningBoundsARunFullOfDepartures(t *testing.T) {
	trace := longRun(50_000, 2000, func(position int, _ *Trace, s *Step) { s.Preempts, s.Stack = true, position })
	assert.LessOrEqual(t, len(trace.Steps), 2000)
	assert.Equal(t, 50_000, trace.Number(len(trace.Steps)-1))
}
