// Package fixed knows from the context which call a nested one belongs to.
package fixed

import (
	"context"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/reentrant-deadlock"
)

type runtime struct{ outermost gate }

// gate keeps order among the calls of one caller. Each running tool has its own in its context, so
// its nested calls never wait at the gate that it holds, but do wait for each other.
type gate struct {
	outer    *gate
	readOnly bool

	mu sync.RWMutex
	// closed says that the tool has returned.
	closed bool
}

// gateKey finds the gate of the innermost call in one runtime.
type gateKey struct{ runtime *runtime }

// New returns a runtime in which no tool runs yet.
func New() scenario.Runtime { return &runtime{} }

func (r *runtime) Call(ctx context.Context, tool scenario.Tool) error {
	g, nested := ctx.Value(gateKey{r}).(*gate)
	if !nested {
		g = &r.outermost
	}
	g, leave := g.enter(tool.ReadOnly)
	defer leave()
	if g.readOnly && !tool.ReadOnly {
		return scenario.ErrUpgrade
	}
	own := &gate{outer: g, readOnly: tool.ReadOnly}
	defer own.close()
	return tool.Run(context.WithValue(ctx, gateKey{r}, own))
}

// enter passes the innermost gate that is open: a context that outlives its call has no privilege.
func (g *gate) enter(readOnly bool) (entered *gate, leave func()) {
	var side sync.Locker = &g.mu
	if readOnly || g.readOnly { // a call that will be refused need not wait for readers
		side = g.mu.RLocker()
	}
	side.Lock()
	if g.closed {
		side.Unlock()
		return g.outer.enter(readOnly)
	}
	return g, side.Unlock
}

// close waits for nested calls that are still under way.
func (g *gate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
}
