//go:build race

package checkers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
)

// uses holds, for each checker, a right use of it that several goroutines can make with their own numbers.
var uses = map[string]func(t *testing.T) func(n int){
	"Exclusion": func(t *testing.T) func(int) {
		e := checkers.NewExclusion(t, "table")
		return func(int) { e.EnterShared()() }
	},
	"AtMostOnce": func(t *testing.T) func(int) { return checkers.NewAtMostOnce[int](t, "job").Record },
	"ExactlyOnce": func(t *testing.T) func(int) {
		o := checkers.NewExactlyOnce[int](t, "job")
		return func(n int) { o.Expect(n); o.Record(n) }
	},
	"Pairing": func(t *testing.T) func(int) {
		p := checkers.NewPairing[int](t, "rpc")
		return func(n int) { p.Call(n); p.Result(n) }
	},
	"LockOrder": func(t *testing.T) func(int) {
		order := checkers.NewLockOrder(t, ranks)
		outer, left := order.Wrap("outer", noLock{}), order.Wrap("left", noLock{})
		return func(int) { nest(outer, left) }
	},
	"Queue": func(t *testing.T) func(int) {
		q := checkers.NewQueue[int](t)
		return func(n int) { q.Enqueue(n)() }
	},
}

type noLock struct{}

func (noLock) Lock()   {}
func (noLock) Unlock() {}

func TestCheckersCauseNoRace(t *testing.T) {
	for name, prepare := range uses {
		t.Run(name, func(t *testing.T) {
			sched.Explore(t, func(t *testing.T) {
				use := prepare(t)
				together(func() { use(1) }, func() { use(2) }, func() { use(3) })
			}, sched.Runs(50))
		})
	}
}

// Virtual time puts the reader after the writer, which orders nothing for the race detector. So in
// every run, a checker that synchronised would hide the race.
func TestCheckersHideNoRace(t *testing.T) {
	for name, prepare := range uses {
		t.Run(name, func(t *testing.T) {
			found := sched.Find(t, func(t *testing.T) {
				use, shared := prepare(t), 0
				together(func() {
					shared = 1
					use(1)
				}, func() {
					time.Sleep(time.Second)
					use(2)
					shared++
				})
			}, sched.Stall(0), sched.Runs(5))
			require.True(t, found.Failed())
			require.Equal(t, "race", found.Findings[0].Kind)
		})
	}
}

func TestModelReadsTheInputOfAnUnjoinedGoroutine(t *testing.T) {
	first := checkers.Model[int, []int, int]{Step: func(_ int, input []int) (int, int) { return input[0], input[0] }}
	sched.Explore(t, func(t *testing.T) {
		h := checkers.NewHistory(t, first)
		go func() { h.Begin([]int{1}) }()
		time.Sleep(time.Second)
	}, sched.Runs(5))
}

func TestWordingAFailureCausesNoRace(t *testing.T) {
	fails(t, `job: "xx" never happens: expected by go@\d+ at LINE`, func(t *testing.T) {
		o := checkers.NewExactlyOnce[string](t, "job")
		go func() { o.Expect(strings.Repeat("x", 2)) }()
		time.Sleep(time.Second)
	})
}
