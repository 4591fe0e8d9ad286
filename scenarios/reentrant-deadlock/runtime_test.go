package reentrantdeadlock_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/checkers"
	"github.com/racerepro/racerepro/scenarios/internal/cast"
	"github.com/racerepro/racerepro/scenarios/internal/expect"
	scenario "github.com/racerepro/racerepro/scenarios/reentrant-deadlock"
	"github.com/racerepro/racerepro/scenarios/reentrant-deadlock/attempted"
	"github.com/racerepro/racerepro/scenarios/reentrant-deadlock/buggy"
	"github.com/racerepro/racerepro/scenarios/reentrant-deadlock/fixed"
	"github.com/racerepro/racerepro/sched"
)

func TestInvariants(t *testing.T) {
	t.Run("reader and writers", func(t *testing.T) { sched.Explore(t, readerAndWriters(fixed.New)) })
	t.Run("nested writer", func(t *testing.T) { sched.Explore(t, nestedWriter(fixed.New)) })
	t.Run("nested reader", func(t *testing.T) { sched.Explore(t, nestedReader(fixed.New)) })
	t.Run("readers meet", func(t *testing.T) { sched.Explore(t, readersMeet(fixed.New)) })
	t.Run("nested calls side by side", func(t *testing.T) { sched.Explore(t, nestedSideBySide(fixed.New)) })
	t.Run("context outlives its call", func(t *testing.T) { sched.Explore(t, contextOutlivesCall(fixed.New)) })
	t.Run("upgrade", func(t *testing.T) { sched.Explore(t, upgrade(fixed.New)) })
}

func TestBuggyDeadlocksOnANestedWriter(t *testing.T) {
	expect.Find(t, nestedWriter(buggy.New), expect.Failure{
		Kind: "deadlock", Message: "waits for a lock that it holds itself: writer at runtime.go",
		Recording: "reentrant-deadlock-buggy-nested-writer",
	})
}

func TestBuggyDeadlocksOnANestedReader(t *testing.T) {
	expect.Find(t, nestedReader(buggy.New), expect.Failure{
		Kind: "deadlock", Message: "wait for locks in a cycle: reader at runtime.go.*, writer at runtime.go",
		Recording: "reentrant-deadlock-buggy-nested-reader",
	})
}

func TestAttemptedLetsAWriterJoinAReader(t *testing.T) {
	expect.Find(t, readerAndWriters(attempted.New), expect.Failure{
		Kind: "assertion", Message: "a mutating tool runs alone: .*reader",
		Recording: "reentrant-deadlock-attempted-overlap",
	})
}

func TestAttemptedDeadlocksOnANestedWriter(t *testing.T) {
	expect.Find(t, nestedWriter(attempted.New), expect.Failure{
		Kind: "deadlock", Message: "writer at runtime.go",
		Recording: "reentrant-deadlock-attempted-nested-writer",
	})
}

func TestReadOnlyToolsCanOverlap(t *testing.T) {
	result := sched.Find(t, func(t *testing.T) {
		h := newHarness(t, fixed.New)
		var running atomic.Int32
		count := scenario.Tool{ReadOnly: true, Run: func(context.Context) error {
			sched.Observe(fmt.Sprint(running.Add(1), " running"))
			running.Add(-1)
			return nil
		}}
		h.start("reader-1", count)
		h.start("reader-2", count)
		h.Wait()
	}, sched.Seed(1), sched.Runs(200))
	require.Empty(t, result.Findings)
	require.Equal(t, []string{"1 running", "2 running"}, result.Observed)
}

func readerAndWriters(newRuntime variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newRuntime)
		h.start("reader", h.reader())
		h.start("writer-1", h.writer())
		h.start("writer-2", h.writer())
		h.Wait()
	}
}

func nestedWriter(newRuntime variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newRuntime)
		h.start("writer", h.writer(h.writer(), h.reader()))
		h.Wait()
	}
}

func nestedReader(newRuntime variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newRuntime)
		h.start("reader", h.reader(h.reader()))
		h.start("writer", h.writer())
		h.Wait()
	}
}

// readersMeet has two read-only tools that talk to each other, so it ends only if they can overlap.
func readersMeet(newRuntime variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newRuntime)
		pipe := make(chan string)
		h.start("producer", scenario.Tool{ReadOnly: true, Run: func(context.Context) error { pipe <- "line"; return nil }})
		h.start("consumer", scenario.Tool{ReadOnly: true, Run: func(context.Context) error { <-pipe; return nil }})
		h.Wait()
	}
}

// nestedSideBySide has two nested writers. Each may overlap with their caller, but not with the other.
func nestedSideBySide(newRuntime variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newRuntime)
		siblings := checkers.NewExclusion(t, "a nested mutating tool runs alone")
		edit := scenario.Tool{Run: func(context.Context) error {
			defer siblings.Enter()()
			return nil
		}}
		h.start("writer", h.writer(scenario.Tool{Run: func(ctx context.Context) error {
			var edits cast.Cast
			edits.Go("edit-1", func() { h.call(ctx, edit) })
			edits.Go("edit-2", func() { h.call(ctx, edit) })
			edits.Wait()
			return nil
		}}))
		h.start("reader", h.reader())
		h.Wait()
	}
}

func contextOutlivesCall(newRuntime variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newRuntime)
		h.start("writer", scenario.Tool{Run: func(ctx context.Context) error {
			h.Go("straggler", func() { h.call(ctx, h.writer()) })
			return nil
		}})
		h.start("other", h.writer())
		h.Wait()
	}
}

func upgrade(newRuntime variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newRuntime)
		edit := scenario.Tool{Run: func(context.Context) error { return nil }}
		err := h.runtime.Call(context.Background(), scenario.Tool{ReadOnly: true, Run: func(ctx context.Context) error {
			return h.runtime.Call(ctx, edit)
		}})
		require.ErrorIs(t, err, scenario.ErrUpgrade)
		h.call(context.Background(), edit)
	}
}
