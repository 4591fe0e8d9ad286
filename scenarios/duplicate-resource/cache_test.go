package duplicateresource_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	scenario "github.com/racerepro/racerepro/scenarios/duplicate-resource"
	"github.com/racerepro/racerepro/scenarios/duplicate-resource/attempted"
	"github.com/racerepro/racerepro/scenarios/duplicate-resource/buggy"
	"github.com/racerepro/racerepro/scenarios/duplicate-resource/fixed"
	"github.com/racerepro/racerepro/scenarios/internal/expect"
	"github.com/racerepro/racerepro/sched"
)

func TestInvariants(t *testing.T) {
	t.Run("one call", func(t *testing.T) { sched.Explore(t, oneCall(fixed.New)) })
	t.Run("same instance", func(t *testing.T) { sched.Explore(t, sameInstance(fixed.New)) })
	t.Run("nested", func(t *testing.T) { sched.Explore(t, nested(fixed.New)) })
	t.Run("failing provider", func(t *testing.T) { sched.Explore(t, failingProvider(fixed.New)) })
	t.Run("cycle", func(t *testing.T) { sched.Explore(t, cycle(fixed.New)) })
}

func TestBuggyCreatesTwice(t *testing.T) {
	expect.Find(t, oneCall(buggy.New), expect.Failure{
		Kind: "assertion", Message: `one provider call per name: "model" happens twice`,
		Recording: "duplicate-resource-buggy",
	})
}

func TestAttemptedDeadlocks(t *testing.T) {
	expect.Find(t, nested(attempted.New), expect.Failure{
		Kind: "deadlock", Message: "waits for a lock that it holds itself: caller-. at cache.go",
		Recording: "duplicate-resource-attempted",
	})
}

func oneCall(newCache variant) func(*testing.T) {
	return func(t *testing.T) {
		cache := newCache(once(t, plain))
		first, second := getBoth(cache, "model", "model")
		requireCached(t, cache, first, second)
	}
}

// sameInstance has no checker, so the only scheduling points in Get are the cache's own.
func sameInstance(newCache variant) func(*testing.T) {
	return func(t *testing.T) {
		cache := newCache(plain)
		first, second := getBoth(cache, "model", "model")
		requireCached(t, cache, first, second)
	}
}

func nested(newCache variant) func(*testing.T) {
	return func(t *testing.T) {
		cache := newCache(once(t, needing(map[string]string{"agent": "model", "model": "connection"})))
		agent, model := getBoth(cache, "agent", "model")
		requireCached(t, cache, agent, model)
	}
}

func failingProvider(newCache variant) func(*testing.T) {
	return func(t *testing.T) {
		errOffline := errors.New("offline")
		var tried atomic.Bool
		succeed := once(t, plain)
		cache := newCache(func(ctx context.Context, cache scenario.Cache, name string) (*scenario.Resource, error) {
			if !tried.Swap(true) {
				return nil, errOffline
			}
			return succeed(ctx, cache, name)
		})
		first, second := getBoth(cache, "model", "model")
		require.ErrorIs(t, errors.Join(first.err, second.err), errOffline)

		_, err := cache.Get(context.Background(), "model")
		require.NoError(t, err, "the provider's error was cached")
	}
}

func cycle(newCache variant) func(*testing.T) {
	return func(t *testing.T) {
		// A cache that misses the cycle would recurse until the stack overflows.
		const mostCalls = 8
		var calls atomic.Int32
		provide := needing(map[string]string{"planner": "critic", "critic": "planner"})
		cache := newCache(func(ctx context.Context, cache scenario.Cache, name string) (*scenario.Resource, error) {
			if calls.Add(1) > mostCalls {
				return nil, errors.New("endless recursion")
			}
			return provide(ctx, cache, name)
		})
		planner, critic := getBoth(cache, "planner", "critic")
		for _, err := range []error{planner.err, critic.err} {
			if !errors.Is(err, scenario.ErrCycle) {
				t.Fatalf("the dependency cycle is not reported: Get returned %v", err)
			}
		}
	}
}
