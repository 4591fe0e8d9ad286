package checkers_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
)

const unexplained = "not linearizable: no order of the operations explains "

var counter = checkers.Model[int32, int32, int32]{
	Step: func(sum, delta int32) (next, output int32) { return sum + delta, sum + delta },
}

func addTwice(add func(n *atomic.Int32, delta int32) int32) func(*testing.T) {
	return func(t *testing.T) {
		h := checkers.NewHistory(t, counter)
		var n atomic.Int32
		increment := func() {
			end := h.Begin(1)
			end(add(&n, 1))
		}
		together(increment, increment)
	}
}

func TestHistoryAcceptsAnAtomicCounter(t *testing.T) { passes(t, addTwice((*atomic.Int32).Add)) }

func TestHistoryFindsALostUpdate(t *testing.T) {
	fails(t, unexplained+`1 = 1, by [ab] at LINE`, addTwice(func(n *atomic.Int32, delta int32) int32 {
		sum := n.Load() + delta
		n.Store(sum)
		return sum
	}))
}

func TestHistoryTakesStatesThatCannotBeCompared(t *testing.T) {
	length := checkers.Model[[]string, string, int]{
		Step: func(list []string, item string) ([]string, int) { return append([]string{item}, list...), len(list) },
	}
	require.Contains(t, reportOf(func(t testing.TB) {
		h := checkers.NewHistory(t, length)
		h.Begin("x")
		h.Begin("y")
		h.Begin("z")(3)
	}), unexplained+`"z" = 3`)
}

func TestHistoryReportsAPanicOfTheModel(t *testing.T) {
	found := sched.Find(t, func(t *testing.T) {
		h := checkers.NewHistory(t, checkers.Model[int, int, int]{Step: func(int, int) (int, int) { panic("bad model") }})
		h.Begin(1)(1)
	}, sched.Runs(1))
	require.True(t, found.Failed())
	require.Equal(t, "panic", found.Findings[0].Kind)
	require.Contains(t, found.Findings[0].Message, "bad model")
}

func TestHistoryRefusesASecondEnd(t *testing.T) {
	require.Equal(t, "the operation begun by G at LINE is ended twice", reportOf(func(t testing.TB) {
		end := checkers.NewHistory(t, counter).Begin(1)
		end(1)
		end(1)
	}))
}

func TestPendingOperationMayOrMayNotTakeEffect(t *testing.T) {
	for _, c := range []struct {
		loads []int
		legal bool
	}{{[]int{0, 0}, true}, {[]int{0, 1}, true}, {[]int{1, 1}, true}, {[]int{1, 0}, false}} {
		failures := failuresOf(func(t testing.TB) {
			r := checkers.NewRegister(t, 0)
			r.Store(1)
			for _, value := range c.loads {
				r.Load()(value)
			}
		})
		require.Equal(t, c.legal, len(failures) == 0, "loads %v: %v", c.loads, failures)
	}
}

func TestHistoryIsToldUpToItsFirstFault(t *testing.T) {
	require.Equal(t, unexplained+`Load("k") = nothing, by G at LINE
time 1-2  G  LINE  Store("k", 1)
time 5-?  G  LINE  LoadOrStore("k", 2)
time 6-7  G  LINE  Load("k") = nothing`, reportOf(func(t testing.TB) {
		m := checkers.NewMap[string, int](t)
		m.Store("k", 1)()
		m.Store("other", 1)()
		end := m.LoadOrStore("k", 2)
		m.Load("k")(0, false)
		end(1, true)
		m.Delete("k")()
	}))
}

func TestRegisterAcceptsAnAtomic(t *testing.T) {
	passes(t, func(t *testing.T) {
		r := checkers.NewRegister[int32](t, 0)
		var n atomic.Int32
		together(func() {
			end := r.Store(1)
			n.Store(1)
			end()
		}, func() {
			swapped := r.CompareAndSwap(0, 2)
			swapped(n.CompareAndSwap(0, 2))
			loaded := r.Load()
			loaded(n.Load())
		})
	})
}

// Only the order in real time is wrong here: the load would be right if it came first.
func TestRegisterFindsAStaleLoad(t *testing.T) {
	fails(t, unexplained+`Load\(\) = 0, by b at LINE`, func(t *testing.T) {
		r := checkers.NewRegister[int32](t, 0)
		var replica atomic.Int32
		together(func() {
			r.Store(1)()
			replica.Store(1)
		}, func() {
			end := r.Load()
			end(replica.Load())
		})
	})
}

func TestMapAcceptsSyncMap(t *testing.T) {
	passes(t, func(t *testing.T) {
		h := checkers.NewMap[string, any](t)
		var m sync.Map
		together(func() {
			stored := h.Store("k", 1)
			m.Store("k", 1)
			stored()
			deleted := h.Delete("k")
			m.Delete("k")
			deleted()
		}, func() {
			claimed := h.LoadOrStore("k", 2)
			claimed(m.LoadOrStore("k", 2))
		})
		loaded := h.Load("k")
		loaded(m.Load("k"))
	})
}

func TestMapFindsTwoWinners(t *testing.T) {
	fails(t, unexplained+`LoadOrStore\("k", \d\) = \d, false, by [ab] at LINE`, func(t *testing.T) {
		h := checkers.NewMap[string, any](t)
		var m sync.Map
		claim := func(value int) {
			end := h.LoadOrStore("k", value)
			actual, loaded := m.Load("k")
			if !loaded {
				actual = value
				m.Store("k", value)
			}
			end(actual, loaded)
		}
		together(func() { claim(1) }, func() { claim(2) })
	})
}

// passThrough sends 1 and 2 through a channel, from which take receives without waiting.
func passThrough(take func(chan int) (int, bool)) func(*testing.T) {
	return func(t *testing.T) {
		h := checkers.NewQueue[int](t)
		queue := make(chan int, 2)
		together(func() {
			for _, value := range []int{1, 2} {
				end := h.Enqueue(value)
				queue <- value
				end()
			}
		}, func() {
			end := h.Dequeue()
			end(take(queue))
		})
	}
}

func poll(queue chan int) (int, bool) {
	select {
	case value := <-queue:
		return value, true
	default:
		return -1, false
	}
}

func TestQueueAcceptsAChannel(t *testing.T) { passes(t, passThrough(poll)) }

func TestQueueFindsAValueOutOfTurn(t *testing.T) {
	fails(t, unexplained+`Dequeue\(\) = 2, by b at LINE`, passThrough(func(queue chan int) (int, bool) {
		if len(queue) == 2 {
			<-queue
		}
		return poll(queue)
	}))
}
