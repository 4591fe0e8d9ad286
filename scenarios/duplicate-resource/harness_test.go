package duplicateresource_test

import (
	"context"
	"testing"

	"github.com/racerepro/racerepro/checkers"
	scenario "github.com/racerepro/racerepro/scenarios/duplicate-resource"
	"github.com/racerepro/racerepro/scenarios/internal/cast"
)

// variant is the New of one of the subpackages.
type variant func(scenario.Provider) scenario.Cache

// plain is a provider with no scheduling point in it.
func plain(_ context.Context, _ scenario.Cache, name string) (*scenario.Resource, error) {
	return &scenario.Resource{Name: name}, nil
}

// needing returns a provider that first gets what needs lists for the name.
func needing(needs map[string]string) scenario.Provider {
	return func(ctx context.Context, cache scenario.Cache, name string) (*scenario.Resource, error) {
		if needed, ok := needs[name]; ok {
			if _, err := cache.Get(ctx, needed); err != nil {
				return nil, err
			}
		}
		return plain(ctx, cache, name)
	}
}

// once returns provide, checked to be called at most once for each name.
func once(t *testing.T, provide scenario.Provider) scenario.Provider {
	calls := checkers.NewAtMostOnce[string](t, "one provider call per name")
	return func(ctx context.Context, cache scenario.Cache, name string) (*scenario.Resource, error) {
		calls.Record(name)
		return provide(ctx, cache, name)
	}
}

type outcome struct {
	resource *scenario.Resource
	err      error
}

// getBoth has two callers ask for a resource each, at the same time.
func getBoth(cache scenario.Cache, firstName, secondName string) (first, second outcome) {
	var c cast.Cast
	c.Go("caller-1", func() { first.resource, first.err = cache.Get(context.Background(), firstName) })
	c.Go("caller-2", func() { second.resource, second.err = cache.Get(context.Background(), secondName) })
	c.Wait()
	return first, second
}

// requireCached requires that each caller got the instance that the cache has now.
func requireCached(t *testing.T, cache scenario.Cache, outcomes ...outcome) {
	t.Helper()
	for _, got := range outcomes {
		if got.err != nil {
			t.Fatalf("Get failed: %v", got.err)
		}
		if now, err := cache.Get(context.Background(), got.resource.Name); err != nil {
			t.Fatalf("a later Get failed: %v", err)
		} else if now != got.resource {
			t.Fatalf("callers got different instances of %q", now.Name)
		}
	}
}
