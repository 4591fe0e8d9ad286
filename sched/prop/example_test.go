package prop_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/sched/prop"
)

func ExampleCheck() {
	test = func(t *testing.T) {
		prop.Check(t, func(draws *rapid.T) func(*testing.T) {
			deposits := rapid.SliceOfN(rapid.Int64Range(1, 100), 1, 3).Draw(draws, "deposits")
			return func(t *testing.T) {
				var balance atomic.Int64
				var wg sync.WaitGroup
				var want int64
				for _, amount := range deposits {
					want += amount
					wg.Go(func() { balance.Add(amount) })
				}
				if wg.Wait(); balance.Load() != want {
					t.Errorf("balance = %d, want %d", balance.Load(), want)
				}
			}
		})
	}
}

// test stands for a test function of your own.
var test func(*testing.T)

func TestExample(t *testing.T) {
	ExampleCheck()
	test(t)
}
