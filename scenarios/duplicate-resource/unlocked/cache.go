// Package unlocked checks, creates and stores with no lock at all.
package unlocked

import (
	"context"

	scenario "github.com/racerepro/racerepro/scenarios/duplicate-resource"
)

type cache struct {
	provide   scenario.Provider
	resources map[string]*scenario.Resource
}

// New returns an empty cache.
func New(provide scenario.Provider) scenario.Cache {
	return &cache{provide: provide, resources: map[string]*scenario.Resource{}}
}

func (c *cache) Get(ctx context.Context, name string) (*scenario.Resource, error) {
	// The bug: nothing guards c.resources.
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
