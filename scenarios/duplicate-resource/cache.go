// Package duplicateresource is the story of a cache that builds the same thing twice. It is not API.
//
// A cache builds named resources, such as models, tools and connections, on first use. A provider may
// ask the cache for other resources. These must hold:
//
//   - a provider is called once for each name;
//   - all callers get the same instance;
//   - nested resolution finishes;
//   - a provider's error is not cached.
//
// In buggy, the cache checks, creates and stores. Each step is safe alone, so there is no data race,
// but two first callers both create. In unlocked there is no lock at all, which only -race and -mem
// can see when the provider has no scheduling point of its own.
//
// In attempted, one mutex is held round the whole getter. That works with Java's re-entrant monitors.
// In Go, nested resolution deadlocks.
//
// In fixed, callers wait for the one build of each name, with no lock held. A dependency cycle is
// reported as [ErrCycle], even when two goroutines enter it from opposite ends.
package duplicateresource

import (
	"context"
	"errors"
)

// Cache builds resources on first use.
type Cache interface {
	// Get returns the resource of that name. A provider must pass on the context that it was given.
	Get(ctx context.Context, name string) (*Resource, error)
}

// Resource is something that is costly to build, or wrong to have twice.
type Resource struct{ Name string }

// Provider builds a resource. It may get others from cache.
type Provider func(ctx context.Context, cache Cache, name string) (*Resource, error)

// ErrCycle says that a resource is needed to build itself.
var ErrCycle = errors.New("dependency cycle")
