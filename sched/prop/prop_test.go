package prop_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
)

// The failing side of Check needs a test that may fail: see cmd/racerepro/testdata/prop.txtar.

func TestCheck(t *testing.T) {
	prop.Check(t, func(draws *rapid.T) func(*testing.T) {
		values := rapid.SliceOfN(rapid.Int(), 0, 4).Draw(draws, "values")
		return func(t *testing.T) {
			var mu sync.Mutex
			var wg sync.WaitGroup
			var stored []int
			for _, value := range values {
				wg.Go(func() {
					mu.Lock()
					defer mu.Unlock()
					stored = append(stored, value)
				})
			}
			wg.Wait()
			require.Equal(t, slices.Sorted(slices.Values(values)), slices.Sorted(slices.Values(stored)))
		}
	}, sched.Seed(1), sched.Runs(20))
}
