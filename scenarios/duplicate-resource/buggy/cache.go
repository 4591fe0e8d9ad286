// Package buggy checks, creates and stores, in three steps that are each safe alone.
package buggy

import (
	"context"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/duplicate-resource"
)

type cache struct {
	provide scenario.Provider

	mu        sync.Mutex
	resources map[string]*scenario.Resource
}

// New returns an empty cache.
func New(provide scenario.Provider) scenario.Cache {
	return &cache{provide: provide, resources: map[string]*scenario.Resource{}}
}

func (c *cache) Get(ctx context.Context, name string) (*scenario.Resource, error) {
	c.mu.Lock()
	resource, ok := c.resources[name]
	c.mu.Unlock()
	if ok {
		return resource, nil
	}
	// The bug: until the store below, other callers find nothing either.
	resource, err := c.provide(ctx, c, name)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	c.resources[name] = resource
	c.mu.Unlock()
	return resource, nil
}
