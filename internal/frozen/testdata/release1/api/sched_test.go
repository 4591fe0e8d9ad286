package api

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/racerepro/racerepro/sched"
	"github.com/racerepro/racerepro/sched/prop"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func twice(f func(worker int)) {
	var wg sync.WaitGroup
	for worker := range 2 {
		wg.Go(func() { f(worker) })
	}
	wg.Wait()
}

func TestExplorePassesCorrectCode(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		var count atomic.Int32
		twice(func(int) { count.Add(1) })
		require.EqualValues(t, 2, count.Load())
	}, sched.Runs(20), sched.Time(time.Minute), sched.Seed(1))
}

func TestFindObservesEveryChoice(t *testing.T) {
	result := sched.Find(t, func(*testing.T) { sched.Observe(fmt.Sprint(sched.Choose(3))) }, sched.Exhaustive())
	require.Equal(t, []string{"0", "1", "2"}, result.Observed)
	require.Equal(t, 3, result.Runs)
	require.True(t, result.Exhaustive)
	require.False(t, result.Failed())
}

func TestFindSavesABrokenInvariant(t *testing.T) {
	file := filepath.Join(t.TempDir(), "saved.json")
	result := sched.Find(t, func(*testing.T) {
		inside := 0
		sched.Invariant("alone", func() error {
			if inside > 1 {
				return errors.New("two are inside")
			}
			return nil
		})
		twice(func(worker int) {
			sched.Name(fmt.Sprint("visitor", worker))
			inside++
			sched.Yield()
			inside--
		})
	}, sched.SaveTo(file), sched.Seed(1))
	require.True(t, result.Failed())
	require.Equal(t, "assertion", result.Findings[0].Kind)
	require.Contains(t, result.Findings[0].Message, "two are inside")
	require.False(t, result.Findings[0].Warning)
	saved, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(saved), "visitor")
}

func sleepToSynchronise(t *testing.T) {
	var done atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { done.Store(true) })
	time.Sleep(10 * time.Millisecond)
	require.True(t, done.Load())
}

func TestAllowKeepsAWarningFromFailing(t *testing.T) {
	result := sched.Find(t, sleepToSynchronise, sched.Allow("assertion"), sched.Runs(200), sched.Seed(1))
	require.Len(t, result.Findings, 1)
	require.True(t, result.Findings[0].Warning)
	require.False(t, result.Failed())
}

func TestNoStallRulesThatWarningOut(t *testing.T) {
	sched.Explore(t, sleepToSynchronise, sched.Stall(0), sched.Runs(200), sched.Seed(1))
}

func TestPropertyPassesCorrectCode(t *testing.T) {
	prop.Check(t, func(draws *rapid.T) func(*testing.T) {
		amount := rapid.Int32Range(0, 9).Draw(draws, "amount")
		return func(t *testing.T) {
			var total atomic.Int32
			twice(func(int) { total.Add(amount) })
			require.Equal(t, 2*amount, total.Load())
		}
	}, sched.Runs(2))
}
