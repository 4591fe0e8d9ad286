package api

import (
	"sync"
	"testing"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
	"github.com/stretchr/testify/require"
)

// Each use keeps its checker's rule if right is true, and breaks it otherwise.
var uses = map[string]func(t *testing.T, right bool){
	"AtMostOnce": func(t *testing.T, right bool) {
		once := checkers.NewAtMostOnce[bool](t, "job")
		once.Record(false)
		once.Record(right)
	},
	"ExactlyOnce": func(t *testing.T, right bool) {
		once := checkers.NewExactlyOnce[bool](t, "job")
		once.Expect(true, right)
		once.Record(true)
	},
	"Exclusion": func(t *testing.T, right bool) {
		exclusion := checkers.NewExclusion(t, "section")
		defer exclusion.As("owner").Enter()()
		if right {
			exclusion = exclusion.As("owner")
		}
		exclusion.EnterShared()()
	},
	"History": func(t *testing.T, right bool) {
		checkers.NewHistory(t, checkers.Model[int, int, bool]{
			Init:  1,
			Step:  func(sum, amount int) (int, bool) { return sum + amount, sum+amount == 3 },
			Equal: func(a, b int) bool { return a == b },
		}).Begin(2)(right)
	},
	"LockOrder": func(t *testing.T, right bool) {
		order := checkers.NewLockOrder(t, map[bool]int{true: 1, false: 2})
		first := order.Wrap(right, new(sync.Mutex))
		first.Lock()
		defer first.Unlock()
		order.Acquire(!right)()
	},
	"Map": func(t *testing.T, right bool) {
		m := checkers.NewMap[string, int](t)
		m.Store("key", 1)()
		m.LoadOrStore("key", 2)(1, true)
		m.Delete("key")()
		m.Load("key")(1, !right)
	},
	"Pairing": func(t *testing.T, right bool) {
		pairing := checkers.NewPairing[bool](t, "request")
		pairing.Call(true)
		pairing.Result(right)
	},
	"Queue": func(t *testing.T, right bool) {
		queue := checkers.NewQueue[int](t)
		queue.Enqueue(1)()
		queue.Dequeue()(1, right)
	},
	"Register": func(t *testing.T, right bool) {
		register := checkers.NewRegister(t, 0)
		register.Store(1)()
		register.Load()(1)
		register.CompareAndSwap(1, 2)(right)
	},
}

func TestCheckersTellRightFromWrong(t *testing.T) {
	for name, use := range uses {
		t.Run(name, func(t *testing.T) {
			use(t, true)
			wrong := sched.Find(t, func(t *testing.T) { use(t, false) }, sched.Runs(1))
			require.True(t, wrong.Failed())
			require.Equal(t, "assertion", wrong.Findings[0].Kind)
		})
	}
}
