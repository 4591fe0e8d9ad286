// Package attempted covers the root with a plain read-write lock.
package attempted

import (
	"context"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/sandbox-root"
)

type pool struct {
	servers *scenario.Servers
	// The two sides of the root lock.
	shared, exclusive sync.Locker
}

// New returns a pool of servers. It shows its own locks to watch.
func New(servers *scenario.Servers, watch scenario.Watch) scenario.Pool {
	var root sync.RWMutex
	return &pool{servers: servers, shared: watch(scenario.Root, root.RLocker()), exclusive: watch(scenario.Root, &root)}
}

func (p *pool) Dispatch(_ context.Context, server int, file string) string {
	// The bug: a delegation's own dispatch waits here for the delegation to end.
	p.shared.Lock()
	defer p.shared.Unlock()
	return p.servers.Read(server, file)
}

func (p *pool) Delegate(ctx context.Context, sandbox string, run func(context.Context) error) error {
	p.exclusive.Lock()
	defer p.exclusive.Unlock()
	previous := p.servers.PointAt(sandbox)
	defer p.servers.PointAt(previous)
	return run(ctx)
}

func (p *pool) Restart(context.Context) {
	p.shared.Lock()
	defer p.shared.Unlock()
	p.servers.Generation.Lock()
	defer p.servers.Generation.Unlock()
	p.servers.Replace()
}
