package checkers_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
)

func TestAtMostOnceAcceptsSyncOnce(t *testing.T) {
	passes(t, func(t *testing.T) {
		built := checkers.NewAtMostOnce[string](t, "build")
		var once sync.Once
		get := func() { once.Do(func() { built.Record("model") }) }
		together(get, get, func() { built.Record("tool") })
	})
}

func TestAtMostOnceFindsCheckThenAct(t *testing.T) {
	fails(t, `build: "model" happens twice: by [ab] at LINE, and before by [ab] at LINE`, func(t *testing.T) {
		built := checkers.NewAtMostOnce[string](t, "build")
		var done atomic.Bool
		get := func() {
			if !done.Load() {
				built.Record("model")
				done.Store(true)
			}
		}
		together(get, get)
	})
}

func TestExactlyOnceAcceptsEitherOrder(t *testing.T) {
	passes(t, func(t *testing.T) {
		jobs := checkers.NewExactlyOnce[int](t, "job")
		together(func() { jobs.Expect(1, 2) }, func() { jobs.Record(1) }, func() { jobs.Record(2) })
	})
}

func TestExactlyOnceFindsADroppedJob(t *testing.T) {
	fails(t, `job: 1 never happens: expected by a at LINE`, func(t *testing.T) {
		jobs := checkers.NewExactlyOnce[int](t, "job")
		queue := make(chan int, 1)
		together(func() {
			queue <- 1
			jobs.Expect(1)
		}, func() {
			select {
			case job := <-queue:
				jobs.Record(job)
			default:
			}
		})
	})
}

func TestExactlyOnceListsLooseEndsInOrder(t *testing.T) {
	require.Equal(t, `job: 3 never happens: expected by G at LINE
job: 1 never happens: expected by G at LINE
job: 4 is never expected: recorded by G at LINE`, reportOf(func(t testing.TB) {
		jobs := checkers.NewExactlyOnce[int](t, "job")
		jobs.Expect(3, 2, 1, 3)
		jobs.Record(2)
		jobs.Record(4)
	}))
}

func TestLooseEndsDoNotFollowAFailure(t *testing.T) {
	require.Equal(t, "job: 1 happens twice: by G at LINE, and before by G at LINE", reportOf(func(t testing.TB) {
		jobs := checkers.NewExactlyOnce[int](t, "job")
		jobs.Expect(1, 2)
		jobs.Record(1)
		jobs.Record(1)
	}))
}

func TestKeysAreShownWithoutAddresses(t *testing.T) {
	type link struct{ from, to, again *int }
	first, second := new(int), new(int)
	for want, key := range map[string]any{
		`(*int)(#1)`:               first,
		`{from:#1 to:#2 again:#1}`: link{first, second, first},
		`#1`:                       make(chan int),
		`"0xdeadbeef"`:             "0xdeadbeef",
		`1s`:                       time.Second,
		`<nil>`:                    nil,
	} {
		require.Equal(t, "use: "+want+" happens twice: by G at LINE, and before by G at LINE", reportOf(func(t testing.TB) {
			used := checkers.NewAtMostOnce[any](t, "use")
			used.Record(key)
			used.Record(key)
		}))
	}
}

func TestGoroutinesOutsideARunShareAChecker(t *testing.T) {
	const goroutines = 50
	require.Len(t, failuresOf(func(t testing.TB) {
		used := checkers.NewAtMostOnce[int](t, "use")
		var wg sync.WaitGroup
		for i := range goroutines {
			wg.Go(func() { used.Record(i / 2) })
		}
		wg.Wait()
	}), goroutines/2)
}
