package sandboxroot_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/racerepro/racerepro/scenarios/internal/expect"
	scenario "github.com/racerepro/racerepro/scenarios/sandbox-root"
	"github.com/racerepro/racerepro/scenarios/sandbox-root/attempted"
	"github.com/racerepro/racerepro/scenarios/sandbox-root/attempted2"
	"github.com/racerepro/racerepro/scenarios/sandbox-root/buggy"
	"github.com/racerepro/racerepro/scenarios/sandbox-root/fixed"
	"github.com/racerepro/racerepro/sched"
)

func TestInvariants(t *testing.T) {
	t.Run("another session", func(t *testing.T) { sched.Explore(t, anotherSession(fixed.New)) })
	t.Run("own dispatch", func(t *testing.T) { sched.Explore(t, ownDispatch(fixed.New)) })
	t.Run("restart", func(t *testing.T) { sched.Explore(t, restart(fixed.New)) })
	t.Run("nested delegations", func(t *testing.T) { sched.Explore(t, nestedDelegations(fixed.New)) })
	t.Run("error and panic", func(t *testing.T) { sched.Explore(t, errorAndPanic(fixed.New)) })
	t.Run("context outlives its delegation", func(t *testing.T) { sched.Explore(t, contextOutlivesDelegation(fixed.New)) })
}

func TestBuggyShowsTheSandboxToAnotherSession(t *testing.T) {
	expect.Find(t, anotherSession(buggy.New), expect.Failure{
		Kind: "assertion", Message: "a session whose root is /workspace read /sandbox/notes.txt",
		Recording: "sandbox-root-buggy",
	})
}

func TestAttemptedDeadlocksOnItsOwnDispatch(t *testing.T) {
	expect.Find(t, ownDispatch(attempted.New), expect.Failure{
		Kind: "deadlock", Message: "waits for a lock that it holds itself: delegation at pool.go",
		Recording: "sandbox-root-attempted",
	})
}

func TestAttempted2BreaksTheLockOrder(t *testing.T) {
	expect.Find(t, restart(attempted2.New), expect.Failure{
		Kind: "assertion", Message: `lock order: restart takes "root" .* while it holds "generation"`,
		Recording: "sandbox-root-attempted2",
	})
}

func anotherSession(newPool variant) func(*testing.T) {
	return func(t *testing.T) {
		h, ctx := newHarness(t, newPool), t.Context()
		h.Go("delegation", func() { h.delegate(ctx, "/sandbox", func(context.Context) {}) })
		h.Go("session", func() { h.read(ctx, workspace) })
		h.Wait()
	}
}

func ownDispatch(newPool variant) func(*testing.T) {
	return func(t *testing.T) {
		sched.Name("delegation")
		h := newHarness(t, newPool)
		h.delegate(t.Context(), "/sandbox", func(ctx context.Context) { h.read(ctx, "/sandbox") })
		require.Len(t, h.servers.Records(), scenario.ServerCount)
	}
}

func restart(newPool variant) func(*testing.T) {
	return func(t *testing.T) {
		h, ctx := newHarness(t, newPool), t.Context()
		h.Go("restart", func() { h.pool.Restart(ctx) })
		h.Go("delegation", func() {
			h.delegate(ctx, "/sandbox", func(ctx context.Context) {
				h.pool.Restart(ctx)
				h.read(ctx, "/sandbox")
			})
		})
		h.Wait()
		h.read(ctx, workspace)
	}
}

func nestedDelegations(newPool variant) func(*testing.T) {
	return func(t *testing.T) {
		h, ctx := newHarness(t, newPool), t.Context()
		h.Go("delegation-1", func() {
			h.delegate(ctx, "/outer", func(ctx context.Context) {
				h.delegate(ctx, "/inner", func(ctx context.Context) { h.read(ctx, "/inner") })
				h.read(ctx, "/outer")
			})
		})
		h.Go("delegation-2", func() { h.delegate(ctx, "/other", func(ctx context.Context) { h.read(ctx, "/other") }) })
		h.Go("session", func() { h.read(ctx, workspace) })
		h.Wait()
		h.read(ctx, workspace)
	}
}

func errorAndPanic(newPool variant) func(*testing.T) {
	return func(t *testing.T) {
		h, ctx := newHarness(t, newPool), t.Context()
		h.Go("session", func() { h.read(ctx, workspace) })
		defer h.Wait()

		errGaveUp := errors.New("the delegate gave up")
		require.ErrorIs(t, h.pool.Delegate(ctx, "/sandbox", func(context.Context) error { return errGaveUp }), errGaveUp)
		h.read(ctx, workspace)

		require.PanicsWithValue(t, errGaveUp, func() { h.delegate(ctx, "/sandbox", func(context.Context) { panic(errGaveUp) }) })
		h.read(ctx, workspace)
	}
}

func contextOutlivesDelegation(newPool variant) func(*testing.T) {
	return func(t *testing.T) {
		h := newHarness(t, newPool)
		var stale context.Context
		h.delegate(t.Context(), "/earlier", func(ctx context.Context) { stale = ctx })
		h.Go("delegation", func() { h.delegate(t.Context(), "/sandbox", func(context.Context) {}) })
		h.Go("straggler", func() { h.read(stale, workspace) })
		h.Wait()
	}
}
