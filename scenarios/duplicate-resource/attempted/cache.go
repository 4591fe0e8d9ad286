// Package attempted holds one mutex round the whole getter.
package attempted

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
	// The bug: when a provider calls Get, its goroutine holds c.mu already.
	c.mu.Lock()
	defer c.mu.Unlock()
	if resource, ok := c.resources[name]; ok {
		return resource, nil
	}
	resource, err := c.provide(ctx, c, name)
	if err != nil {
		return nil, err
	}
	c.resources[name] = resource
	return resource, nil
}
