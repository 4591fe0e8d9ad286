// Package buggy holds a read-write lock across each call.
package buggy

import (
	"context"
	"sync"

	scenario "github.com/racerepro/racerepro/scenarios/reentrant-deadlock"
)

type runtime struct{ mu sync.RWMutex }

// New returns a runtime in which no tool runs yet.
func New() scenario.Runtime { return &runtime{} }

func (r *runtime) Call(ctx context.Context, tool scenario.Tool) error {
	// The bug: in a nested call, the caller holds r.mu already.
	if tool.ReadOnly {
		r.mu.RLock()
		defer r.mu.RUnlock()
	} else {
		r.mu.Lock()
		defer r.mu.Unlock()
	}
	return tool.Run(ctx)
}
