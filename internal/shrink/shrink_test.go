package shrink

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/internal/inproc/model"
)

// shrunk returns the record of the run that a task's result stands for.
func shrunk(t *testing.T, task Task) (*model.Record, Result) {
	t.Helper()
	result := Shrink(t.Context(), task)
	require.True(t, result.Better)
	f, _ := task.Try(result.Plan)
	require.NotNil(t, f, "the result must still fail")
	return &f.Record, result
}

func TestThePlanOfARunRepeatsIt(t *testing.T) {
	for _, program := range []toy{counter(3, 4, 1), leakyCache, fragileLog} {
		for seed := range uint64(10) {
			task := program.task(seed)
			again, _ := program.follow(PlanOf(&task.Record))
			require.Equal(t, task.Fingerprint, again.Fingerprint, seed)
		}
	}
}

func TestOnlyThePreemptionsThatAreNeededStay(t *testing.T) {
	for needed, program := range map[int]toy{1: counter(4, 10, 1), 3: relay(5)} {
		for seed := range uint64(10) {
			record, result := shrunk(t, program.task(seed))
			assert.Equal(t, needed, record.Preemptions, seed)
			assert.False(t, result.CutShort, seed)
		}
	}
}

func TestALongRunTakesFewAttempts(t *testing.T) {
	for seed := range uint64(3) {
		task := counter(2, 20, 100).task(seed)
		require.Greater(t, task.Record.Preemptions, 100)
		record, result := shrunk(t, task)
		assert.Equal(t, 1, record.Preemptions, seed)
		assert.Less(t, result.Attempts, 60, seed)
	}
}

func TestACauseLongBeforeItsFailureIsFoundInTheFirstCuts(t *testing.T) {
	var program toy = func() ([]func(*actor), func() bool) {
		adders, failed := counter(2, 1, 0)()
		return slices.Repeat([]func(*actor){func(a *actor) { adders[0](a); a.busy(2000) }}, 2), failed
	}
	for seed := range uint64(3) {
		task := program.task(seed)
		task.Budget.Attempts = 5
		require.Greater(t, task.Record.Preemptions, 100)
		record, _ := shrunk(t, task)
		assert.LessOrEqual(t, record.Preemptions, 16, seed)
	}
}

func TestPreemptionsThatDependOnEachOtherAreStillReduced(t *testing.T) {
	for seed := range uint64(3) {
		record, _ := shrunk(t, toy(leakyCache).task(seed))
		assert.LessOrEqual(t, record.Preemptions, 6, seed)
	}
}

func TestAChoiceCanStandInForAPreemption(t *testing.T) {
	for seed := range uint64(5) {
		record, _ := shrunk(t, toy(detour).task(seed))
		assert.LessOrEqual(t, record.Preemptions, 3, "it takes 5 without any, seed %d", seed)
	}
}

func TestOnlyTheFaultThatMattersStays(t *testing.T) {
	for seed := range uint64(10) {
		task := toy(fragileLog).task(seed)
		require.Greater(t, faults(&task.Record), 1)
		record, _ := shrunk(t, task)
		require.Len(t, record.Departures, 2, seed)
		assert.Equal(t, model.Place{Goroutine: "0", Site: crash, What: crash, Nth: 7}, record.Departures[0].Place)
		assert.True(t, record.Departures[1].IsOutcome())
	}
}

func TestTheSameTaskMakesTheSameAttempts(t *testing.T) {
	attempts := func() (plans []Plan) {
		task := toy(leakyCache).task(1)
		try := task.Try
		task.Budget.Attempts = 300
		task.Try = func(p Plan) (*Failure, int) {
			plans = append(plans, p)
			return try(p)
		}
		Shrink(t.Context(), task)
		return plans
	}
	require.Equal(t, attempts(), attempts())
}

func TestRunningOutIsReported(t *testing.T) {
	task := relay(5).task(1)
	task.Budget.Attempts = 5
	result := Shrink(t.Context(), task)
	assert.True(t, result.CutShort)
	assert.LessOrEqual(t, result.Attempts, task.Budget.Attempts+finalAttempts)

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	result = Shrink(ended, task)
	assert.True(t, result.CutShort)
	assert.False(t, result.Better)
	assert.Zero(t, result.Attempts)
}

func TestLongRunsGetFewerAttempts(t *testing.T) {
	task := toy(leakyCache).task(1)
	for _, c := range []struct{ runs, least, want int }{{runs: 0, want: 0}, {runs: 2, want: 2}, {runs: 0, least: 3, want: 3}} {
		task.Budget.Steps, task.Budget.Least = c.runs*task.Steps+1, c.least
		result := Shrink(t.Context(), task)
		assert.Equal(t, c.want, result.Attempts, c)
		assert.True(t, result.CutShort, c)
	}
}

func TestAStrictTaskGivesUpIfNoPartOfItsRunFails(t *testing.T) {
	task := relay(5).task(1)
	task.Strict, task.Try = true, func(Plan) (*Failure, int) { return nil, 1 }
	result := Shrink(t.Context(), task)
	assert.True(t, result.Unfaithful)
	assert.Less(t, result.Attempts, 10)
}

func TestWhatCountsAsSimpler(t *testing.T) {
	fault := []model.Departure{{Place: model.Place{What: crash}, Pick: 1}}
	ascending := []model.Record{
		{},
		{Preemptions: 100},
		{Departures: fault},
		{Slow: true, Stalls: 1, Stalled: 1e6},
		{Slow: true, Stalls: 1, Stalled: 1e8},
		{Slow: true, Stalls: 9},
		{Slow: true, Stalls: 1, Preemptions: 1},
	}
	for i := range len(ascending) - 1 {
		assert.True(t, Simpler(&ascending[i], &ascending[i+1]), i)
		assert.False(t, Simpler(&ascending[i+1], &ascending[i]), i)
	}
}

func TestSuspectsLieInTheCausalPast(t *testing.T) {
	const bystander = "2"
	program := toy(func() ([]func(*actor), func() bool) {
		adders, failed := counter(2, 10, 0)()
		return append(adders, func(a *actor) { a.busy(5) }), failed
	})
	outside := 0
	for seed := range uint64(10) {
		f := program.task(seed).Failure
		f.Parties = []int{0, 1}
		if pathOf(&f.Trace, f.Steps-1) == bystander {
			continue
		}
		outside += len(filter(f.Record.Turns, func(turn model.Turn) bool { return turn.After.Goroutine == bystander }))
		suspects := suspectsOf(&f)
		require.NotEmpty(t, suspects)
		assert.False(t, slices.ContainsFunc(suspects, func(s suspect) bool { return s.After.Goroutine == bystander }), seed)
	}
	require.NotZero(t, outside)
}

func TestLowest(t *testing.T) {
	for want := range 101 {
		require.Equal(t, want, lowest(0, 100, func(n int) bool { return n >= want }))
	}
}
