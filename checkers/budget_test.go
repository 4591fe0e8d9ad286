package checkers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
)

const crowd = 40

// overlapping begins a crowd of writes, and ends them all only if they are to complete.
func overlapping(complete bool, write func(value int) (end func())) {
	var ends []func()
	for value := 1; value <= crowd; value++ {
		ends = append(ends, write(value))
	}
	for _, end := range ends {
		if complete {
			end()
		}
	}
}

func TestCrowdsOfWritesAreDecided(t *testing.T) {
	for name, history := range map[string]func(t testing.TB, complete bool, last int){
		"register": func(t testing.TB, complete bool, last int) {
			r := checkers.NewRegister(t, 0)
			overlapping(complete, r.Store)
			r.Load()(last)
		},
		"map": func(t testing.TB, complete bool, last int) {
			m := checkers.NewMap[string, int](t)
			overlapping(complete, func(value int) func() { return m.Store("k", value) })
			m.Load("k")(last, true)
		},
		"queue": func(t testing.TB, complete bool, last int) {
			q := checkers.NewQueue[int](t)
			overlapping(complete, q.Enqueue)
			for value := crowd; value > 1; value-- {
				q.Dequeue()(value, true)
			}
			q.Dequeue()(last, true)
		},
	} {
		for _, complete := range []bool{false, true} {
			require.Empty(t, failuresOf(func(t testing.TB) { history(t, complete, 1) }), name)
			require.Contains(t, reportOf(func(t testing.TB) { history(t, complete, -1) }), unexplained, name)
		}
	}
}

func TestEachOfManyPendingWritesTakesEffectOnce(t *testing.T) {
	history := func(t testing.TB) *checkers.Register[int] {
		r := checkers.NewRegister(t, 0)
		overlapping(false, r.Store)
		for value := crowd; value > 0; value-- {
			r.Load()(value)
		}
		return r
	}
	require.Empty(t, failuresOf(func(t testing.TB) { history(t) }))
	require.Contains(t, reportOf(func(t testing.TB) { history(t).Load()(7) }), unexplained+"Load() = 7")
}

func TestCrowdsOfWritesAndReadsAreDecided(t *testing.T) {
	history := func(last int) func(testing.TB) {
		return func(t testing.TB) {
			r := checkers.NewRegister(t, 0)
			overlapping(true, func(value int) func() {
				stored, loaded := r.Store(value), r.Load()
				return func() {
					stored()
					loaded(value)
				}
			})
			r.Load()(last)
		}
	}
	require.Empty(t, failuresOf(history(1)))
	require.Contains(t, reportOf(history(0)), unexplained+"Load() = 0")
}

func TestManyPendingIncrementsAreDecided(t *testing.T) {
	history := func(sum int32) func(testing.TB) {
		return func(t testing.TB) {
			h := checkers.NewHistory(t, counter)
			for range crowd {
				h.Begin(1)
			}
			h.Begin(0)(sum)
		}
	}
	require.Empty(t, failuresOf(history(crowd/2)))
	require.Contains(t, reportOf(history(crowd+1)), unexplained)
}

// tooHard asks whether some even numbers add up to an odd one, which only trying every subset tells.
func tooHard(t testing.TB, model checkers.Model[int32, int32, int32]) {
	h := checkers.NewHistory(t, model)
	for i := range int32(crowd) {
		h.Begin(2 * (i + 1))
	}
	h.Begin(0)(1)
}

func TestTooHardAHistoryIsUnknownAfterTheSameWork(t *testing.T) {
	var calls [2]int
	for i := range calls {
		counting := checkers.Model[int32, int32, int32]{Step: func(sum, delta int32) (int32, int32) {
			calls[i]++
			return counter.Step(sum, delta)
		}}
		report := reportOf(func(t testing.TB) { tooHard(t, counting) })
		require.Regexp(t, `^log: linearizability is unknown: the history that begins at LINE `, report)
	}
	require.Equal(t, calls[0], calls[1])
}

func TestUnknownIsNoFindingAndNoCoverage(t *testing.T) {
	found := sched.Find(t, func(t *testing.T) {
		sched.Observe("own")
		tooHard(t, counter)
	}, sched.Exhaustive())
	require.Empty(t, found.Findings)
	require.False(t, found.Exhaustive)
	require.Equal(t, []string{"own"}, found.Observed)
}

func TestSearchGoesOnPastUnknown(t *testing.T) {
	found := sched.Find(t, func(t *testing.T) {
		if sched.Choose(2) == 1 {
			t.Fatal("the other way")
		}
		tooHard(t, counter)
	}, sched.Exhaustive())
	require.True(t, found.Failed())
}

func TestValuesThatCannotBeComparedMayBeWritten(t *testing.T) {
	require.Empty(t, failuresOf(func(t testing.TB) {
		r := checkers.NewRegister[any](t, nil)
		q := checkers.NewQueue[any](t)
		r.Store([]int{1})
		r.Store([]int{1})
		r.Store(2)
		r.Load()(2)
		q.Enqueue(2)()
		q.Enqueue([]int{1})()
		q.Dequeue()(2, true)
	}))
}
