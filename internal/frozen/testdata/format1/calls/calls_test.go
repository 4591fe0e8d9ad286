// Package calls has failures inside calls of packages sched and prop.
package calls

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
	"pgregory.net/rapid"

	"example.com/format1/witness"
)

func twice(f func(worker int)) {
	var wg sync.WaitGroup
	for worker := range 2 {
		wg.Go(func() {
			sched.Name(fmt.Sprint("worker", worker))
			f(worker)
		})
	}
	wg.Wait()
}

func TestChoose(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		first := sched.Choose(3)
		sched.Yield()
		if second := sched.Choose(5); first == 2 && second == 3 {
			t.Error("both faults struck")
		}
	})
}

// A replay does not search again: it takes the first call's result from the recording.
func TestAfterFind(t *testing.T) {
	earlier := sched.Find(t, func(t *testing.T) {
		pick := sched.Choose(3)
		if sched.Observe(fmt.Sprint("pick ", pick)); pick == 2 {
			t.Error("the last pick")
		}
	}, sched.Exhaustive())
	seen := fmt.Sprint(earlier.Runs, earlier.Exhaustive, earlier.Observed, earlier.Failed())
	for _, f := range earlier.Findings {
		seen += fmt.Sprint(" ", f.Kind, " ", f.Message, " ", f.Warning)
	}
	sched.Explore(t, func(t *testing.T) {
		witness.Pair(t, func() string { return seen })
	})
}

func TestInvariant(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		var inside atomic.Int32
		sched.Invariant("one at a time", func() error {
			if inside.Load() > 1 {
				return errors.New("two are inside")
			}
			return nil
		})
		twice(func(int) {
			inside.Add(1)
			inside.Add(-1)
		})
	})
}

func TestProperty(t *testing.T) {
	prop.Check(t, func(draws *rapid.T) func(*testing.T) {
		amounts := rapid.SliceOfN(rapid.IntRange(0, 100), 2, 4).Draw(draws, "amounts")
		return func(t *testing.T) {
			if amounts[0] > 10 && amounts[1] > 20 {
				witness.Pair(t, func() string { return fmt.Sprint(amounts) })
			}
		}
	})
}

func TestCallInSubtest(t *testing.T) {
	t.Run("healthy", func(t *testing.T) {
		sched.Explore(t, func(*testing.T) { twice(func(int) { sched.Yield() }) }, sched.Runs(5))
	})
	t.Run("outer", func(t *testing.T) {
		t.Run("inner case", func(t *testing.T) {
			sched.Explore(t, func(t *testing.T) {
				witness.Pair(t, func() string { return fmt.Sprint(sched.Choose(4)) })
			})
		})
	})
}

// The steps that checkers take are in fingerprints too.
func TestCheckers(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		var (
			value     atomic.Int32
			mu        sync.Mutex
			register  = checkers.NewRegister(t, int32(0))
			exclusion = checkers.NewExclusion(t, "section")
			once      = checkers.NewExactlyOnce[int](t, "job")
			pairing   = checkers.NewPairing[int](t, "request")
			guard     = checkers.NewLockOrder(t, map[string]int{"mu": 1}).Wrap("mu", &mu)
		)
		once.Expect(0, 1)
		twice(func(worker int) {
			pairing.Call(worker)
			guard.Lock()
			exclusion.Enter()()
			guard.Unlock()
			end := register.CompareAndSwap(0, 1)
			swapped := value.Load() == 0
			if swapped {
				value.Store(1)
			}
			end(swapped)
			once.Record(worker)
			pairing.Result(worker)
		})
	})
}
