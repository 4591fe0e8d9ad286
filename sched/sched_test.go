package sched_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/racerepro/racerepro/sched"
)

// A search must leave no goroutine behind in the process that leads it.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func together(functions ...func()) {
	var wg sync.WaitGroup
	for _, f := range functions {
		wg.Go(f)
	}
	wg.Wait()
}

func lostUpdate(t *testing.T) {
	var n atomic.Int32
	add := func() { n.Store(n.Load() + 1) }
	together(add, add)
	require.EqualValues(t, 2, n.Load())
}

func requireFailure(t *testing.T, found sched.Result, kind, message string) {
	t.Helper()
	require.True(t, found.Failed(), "nothing found in %d runs", found.Runs)
	require.Equal(t, kind, found.Findings[0].Kind, found.Findings[0].Message)
	require.Contains(t, found.Findings[0].Message, message)
}

func TestFindReturnsTheFailureAndSavesNothing(t *testing.T) {
	found := sched.Find(t, lostUpdate, sched.Seed(1))
	requireFailure(t, found, "assertion", "expected: int(2)")
	require.NoDirExists(t, "testdata/racerepro")
	require.Equal(t, found, sched.Find(t, lostUpdate, sched.Seed(1)), "the same seed makes the same search")

	file := filepath.Join(t.TempDir(), "lost.json")
	sched.Find(t, lostUpdate, sched.SaveTo(file), sched.Seed(1))
	require.FileExists(t, file)
}

func TestRunsIsTheBudget(t *testing.T) {
	found := sched.Find(t, func(*testing.T) { together(sched.Yield, sched.Yield) }, sched.Runs(37))
	require.Equal(t, sched.Result{Runs: 37}, found)
}

func TestChooseIsEnumerated(t *testing.T) {
	found := sched.Find(t, func(*testing.T) { sched.Observe(fmt.Sprint(sched.Choose(2), sched.Choose(3))) }, sched.Exhaustive())
	require.True(t, found.Exhaustive)
	require.Equal(t, []string{"0 0", "0 1", "0 2", "1 0", "1 1", "1 2"}, found.Observed)
}

func TestMapOrderIsEnumerated(t *testing.T) {
	found := sched.Find(t, func(*testing.T) {
		order := ""
		for key := range map[string]bool{"a": true, "b": true, "c": true} {
			order += key
		}
		sched.Observe(order)
	}, sched.Exhaustive())
	require.Equal(t, []string{"abc", "bca", "cab"}, found.Observed, "Go walks a small map from any slot, in order")
}

func TestExhaustiveIsNotClaimedOverRandomNumbers(t *testing.T) {
	found := sched.Find(t, func(*testing.T) { sched.Observe(strconv.Itoa(rand.IntN(2))) }, sched.Exhaustive())
	require.False(t, found.Exhaustive)
}

func TestStallDecidesWhetherATimeoutCanWin(t *testing.T) {
	race := func(*testing.T) {
		result := make(chan struct{})
		go close(result)
		select {
		case <-result:
			sched.Observe("result")
		case <-time.After(time.Second):
			sched.Observe("timeout")
		}
	}
	require.Equal(t, []string{"result"}, sched.Find(t, race, sched.Exhaustive()).Observed)
	require.Equal(t, []string{"result", "timeout"}, sched.Find(t, race, sched.Exhaustive(), sched.Stall(2*time.Second)).Observed)
}

func TestAllowKeepsAWarningFromFailing(t *testing.T) {
	leak := func(*testing.T) { go func() { select {} }() }
	requireFailure(t, sched.Find(t, leak, sched.Runs(5)), "leak", "left blocked")
	allowed := sched.Find(t, leak, sched.Runs(5), sched.Allow("leak"))
	require.False(t, allowed.Failed())
	require.True(t, allowed.Findings[0].Warning)
}

func TestInvariantSeesEveryStep(t *testing.T) {
	found := sched.Find(t, func(*testing.T) {
		var from, to atomic.Int32
		sched.Invariant("balance", func() error {
			if from.Load()+to.Load() != 0 {
				return errors.New("money is in flight")
			}
			return nil
		})
		from.Add(-1)
		to.Add(1)
	}, sched.Runs(1))
	requireFailure(t, found, "assertion", `invariant "balance" does not hold: money is in flight`)
}

func TestInvariantWaitsForItsLock(t *testing.T) {
	sched.Explore(t, func(*testing.T) {
		var mu sync.Mutex
		from, to := 0, 0
		sched.Invariant("balance", func() error {
			mu.Lock()
			defer mu.Unlock()
			if from+to != 0 {
				return errors.New("money is in flight")
			}
			return nil
		})
		transfer := func() {
			mu.Lock()
			defer mu.Unlock()
			from--
			sched.Yield()
			to++
		}
		together(transfer, transfer)
	}, sched.Seed(1))
}

// Under -race, this also shows that the race detector does not see an invariant.
func TestInvariantReadsUnguardedStateAndAddsNoStep(t *testing.T) {
	t.Setenv("RACEREPRO_MEM", "0") // an invariant rules out reduction, so the steps must be few
	runs := func(checked bool) int {
		found := sched.Find(t, func(*testing.T) {
			var mu sync.Mutex
			n := 0
			sched.Invariant("at most two", func() error {
				if checked && (n > 2 || mu.TryLock() && n < 0) {
					return errors.New("out of range")
				}
				return nil
			})
			add := func() {
				mu.Lock()
				defer mu.Unlock()
				n++
			}
			done := make(chan struct{})
			go func() { add(); close(done) }()
			add()
			<-done
		}, sched.Exhaustive())
		require.Empty(t, found.Findings)
		require.True(t, found.Exhaustive)
		return found.Runs
	}
	require.Equal(t, runs(false), runs(true))
}

func TestInvariantThatNeverCompletesFails(t *testing.T) {
	found := sched.Find(t, func(*testing.T) {
		never := make(chan error)
		sched.Invariant("waits", func() error { return <-never })
	}, sched.Runs(1))
	requireFailure(t, found, "assertion", "was never checked")
}

func TestInvariantMayFailTheTestItself(t *testing.T) {
	found := sched.Find(t, func(t *testing.T) {
		sched.Invariant("gives up", func() error {
			t.Fatal("out of balance")
			return nil
		})
		sched.Yield()
	}, sched.Runs(1))
	requireFailure(t, found, "assertion", "out of balance")
}

func TestNamesAppearInReports(t *testing.T) {
	found := sched.Find(t, func(*testing.T) {
		together(func() {
			sched.Name("the waiter")
			select {}
		})
	})
	requireFailure(t, found, "deadlock", "the waiter at sched_test.go:")
}

func TestStepsDoNotAllocate(t *testing.T) {
	sched.Explore(t, func(t *testing.T) {
		const rounds = 5000
		var mu sync.Mutex
		var n atomic.Int32
		var before, after runtime.MemStats
		c := make(chan int)
		runtime.ReadMemStats(&before)
		together(func() {
			for i := range rounds {
				mu.Lock()
				n.Add(1)
				mu.Unlock()
				c <- i
			}
		}, func() {
			for range rounds {
				n.Add(int32(<-c))
			}
		})
		runtime.ReadMemStats(&after)
		require.Less(t, after.Mallocs-before.Mallocs, uint64(rounds/5))
	}, sched.Runs(30), sched.Seed(1))
}

func TestHelpersOutsideExplore(t *testing.T) {
	require.NotPanics(t, func() {
		sched.Yield()
		sched.Name("ignored")
		sched.Observe("ignored")
	})
	require.PanicsWithValue(t, "sched.Choose(0): want at least 1", func() { sched.Choose(0) })
}

// A wrapper for prop.Safe, or a testify suite, has only that T.
func TestABodyMayFailTheTOfItsCaller(t *testing.T) {
	t.Run("below the top", func(caller *testing.T) {
		found := sched.Find(caller, func(*testing.T) { caller.Error("the caller's") }, sched.Runs(3))
		requireFailure(caller, found, "assertion", "the caller's")
	})
}
