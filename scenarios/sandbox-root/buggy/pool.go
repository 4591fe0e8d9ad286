// Package buggy has no root lock.
package buggy

import (
	"context"

	scenario "github.com/racerepro/racerepro/scenarios/sandbox-root"
)

type pool struct{ servers *scenario.Servers }

// New returns a pool of servers. It has no lock of its own to watch.
func New(servers *scenario.Servers, _ scenario.Watch) scenario.Pool { return &pool{servers: servers} }

func (p *pool) Dispatch(_ context.Context, server int, file string) string {
	return p.servers.Read(server, file)
}

func (p *pool) Delegate(ctx context.Context, sandbox string, run func(context.Context) error) error {
	// The bug: this moves the servers for every session, and nothing holds the others back.
	previous := p.servers.PointAt(sandbox)
	defer p.servers.PointAt(previous)
	return run(ctx)
}

func (p *pool) Restart(context.Context) {
	p.servers.Generation.Lock()
	defer p.servers.Generation.Unlock()
	p.servers.Replace()
}
