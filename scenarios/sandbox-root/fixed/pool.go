// Package fixed has a root lock that knows its owner through the context.
package fixed

import (
	"context"
	"sync"
	"sync/atomic"

	scenario "github.com/racerepro/racerepro/scenarios/sandbox-root"
)

type pool struct {
	servers *scenario.Servers
	// The two sides of the root lock.
	shared, exclusive sync.Locker
	// owner holds the exclusive side, or is nil.
	owner atomic.Pointer[delegation]
}

// delegation is known by its address, so a context that outlives it owns nothing.
type delegation struct{ sandbox string }

// delegationKey finds the outermost delegation in one pool.
type delegationKey struct{ pool *pool }

// New returns a pool of servers. It shows its own locks to watch.
func New(servers *scenario.Servers, watch scenario.Watch) scenario.Pool {
	var root sync.RWMutex
	return &pool{servers: servers, shared: watch(scenario.Root, root.RLocker()), exclusive: watch(scenario.Root, &root)}
}

func (p *pool) Dispatch(ctx context.Context, server int, file string) string {
	if !p.ownsRoot(ctx) {
		p.shared.Lock()
		defer p.shared.Unlock()
	}
	return p.servers.Read(server, file)
}

func (p *pool) Delegate(ctx context.Context, sandbox string, run func(context.Context) error) error {
	if !p.ownsRoot(ctx) {
		p.exclusive.Lock()
		defer p.exclusive.Unlock()
		d := &delegation{sandbox}
		p.owner.Store(d)
		defer p.owner.Store(nil)
		ctx = context.WithValue(ctx, delegationKey{p}, d)
	}
	previous := p.servers.PointAt(sandbox)
	defer p.servers.PointAt(previous)
	return run(ctx)
}

func (p *pool) Restart(ctx context.Context) {
	if !p.ownsRoot(ctx) {
		p.shared.Lock()
		defer p.shared.Unlock()
	}
	p.servers.Generation.Lock()
	defer p.servers.Generation.Unlock()
	p.servers.Replace()
}

func (p *pool) ownsRoot(ctx context.Context) bool {
	d, delegated := ctx.Value(delegationKey{p}).(*delegation)
	return delegated && d == p.owner.Load()
}
