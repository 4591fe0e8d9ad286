// Package fixed makes callers wait for the one build of each name, unless that would close a cycle.
package fixed

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/duplicate-resource"
)

type cache struct {
	provide scenario.Provider

	mu     sync.Mutex
	builds map[string]*build
}

// build is one call of the provider.
type build struct {
	// needs lists the builds that the provider has asked for, until it returns. The cache's lock guards it.
	needs []*build

	done     chan struct{}
	resource *scenario.Resource
	err      error
}

// buildKey finds the build whose provider is calling one cache.
type buildKey struct{ cache *cache }

var errPanicked = errors.New("the provider panicked")

// New returns an empty cache.
func New(provide scenario.Provider) scenario.Cache {
	return &cache{provide: provide, builds: map[string]*build{}}
}

func (c *cache) Get(ctx context.Context, name string) (*scenario.Resource, error) {
	asker, _ := ctx.Value(buildKey{c}).(*build)
	b, first, err := c.join(asker, name)
	if err != nil {
		return nil, err
	}
	if first {
		c.run(ctx, b, name)
	}
	<-b.done
	return b.resource, b.err
}

// join returns the build of name, and whether the caller is to run it. Who needs whom is kept in the
// cache, not in the context, so that a cycle across goroutines is seen too.
func (c *cache) join(asker *build, name string) (b *build, first bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b, known := c.builds[name]
	if !known {
		b = &build{done: make(chan struct{}), err: errPanicked}
		c.builds[name] = b
	}
	if asker != nil {
		if b.leadsTo(asker) {
			return nil, false, fmt.Errorf("%w through %s", scenario.ErrCycle, name)
		}
		asker.needs = append(asker.needs, b)
	}
	return b, !known, nil
}

func (b *build) leadsTo(other *build) bool {
	return b == other || slices.ContainsFunc(b.needs, func(needed *build) bool { return needed.leadsTo(other) })
}

func (c *cache) run(ctx context.Context, b *build, name string) {
	defer c.finish(b, name)
	b.resource, b.err = c.provide(context.WithValue(ctx, buildKey{c}, b), c, name)
}

func (c *cache) finish(b *build, name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.err != nil {
		delete(c.builds, name) // those who wait share the error, and the next caller tries again
	}
	b.needs = nil
	close(b.done)
}
