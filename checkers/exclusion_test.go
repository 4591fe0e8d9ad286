package checkers_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
)

func TestExclusionAcceptsAReadWriteLock(t *testing.T) {
	passes(t, func(t *testing.T) {
		e := checkers.NewExclusion(t, "table")
		var mu sync.RWMutex
		read := func() {
			mu.RLock()
			defer mu.RUnlock()
			defer e.EnterShared()()
		}
		together(read, read, func() {
			mu.Lock()
			defer mu.Unlock()
			defer e.Enter()()
		})
	})
}

func TestExclusionSeesEmptySectionsOverlap(t *testing.T) {
	fails(t, `table: [ab] enters at LINE while [ab] is inside since LINE`, func(t *testing.T) {
		e := checkers.NewExclusion(t, "table")
		write := func() { e.Enter()() }
		together(write, write)
	})
}

func TestExclusionKeepsAWriterFromAReader(t *testing.T) {
	fails(t, `table: b enters at LINE while a is inside \(shared\) since LINE`, func(t *testing.T) {
		e := checkers.NewExclusion(t, "table")
		entered := make(chan struct{})
		together(func() {
			defer e.EnterShared()()
			close(entered)
		}, func() {
			<-entered
			e.Enter()()
		})
	})
}

func TestExclusionLetsOneOwnerOverlap(t *testing.T) {
	passes(t, func(t *testing.T) {
		e := checkers.NewExclusion(t, "table")
		defer e.As("request").Enter()()
		together(func() { e.As("request").Enter()() }, func() { e.As("request").EnterShared()() })
	})
}

func TestExclusionKeepsOwnersApart(t *testing.T) {
	fails(t, `table: test \(for two\) enters \(shared\) at LINE while test \(for one\) is inside since LINE`, func(t *testing.T) {
		e := checkers.NewExclusion(t, "table")
		defer e.As("one").Enter()()
		e.As("two").EnterShared()()
	})
}

func TestExclusionNamesBothLines(t *testing.T) {
	var line int
	failures := failuresOf(func(t testing.TB) {
		e := checkers.NewExclusion(t, "table")
		_, _, line, _ = runtime.Caller(0)
		e.Enter()
		e.EnterShared()
	})
	require.Len(t, failures, 1)
	require.Regexp(t, fmt.Sprintf(`at exclusion_test.go:%d while .* since exclusion_test.go:%d$`, line+2, line+1), failures[0])
}

func TestExclusionRefusesASecondLeave(t *testing.T) {
	require.Equal(t, "table: the section entered by G at LINE is left a second time, by G at LINE", reportOf(func(t testing.TB) {
		leave := checkers.NewExclusion(t, "table").Enter()
		leave()
		leave()
	}))
}

func TestExclusionNamesGoroutinesAsTheStepsDo(t *testing.T) {
	fails(t, `table: \w+@\d+#[12] enters at LINE while \w+@\d+#[12] is inside since LINE`, func(t *testing.T) {
		e := checkers.NewExclusion(t, "table")
		var wg sync.WaitGroup
		for range 2 {
			wg.Go(func() { e.Enter()() })
		}
		wg.Wait()
	})
}
