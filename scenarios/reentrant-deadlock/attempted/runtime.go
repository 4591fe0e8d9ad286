// Package attempted has one permit, which read-only tools take and at once give back.
package attempted

import (
	"context"

	"golang.org/x/sync/semaphore"

	scenario "github.com/racerepro/racerepro/scenarios/reentrant-deadlock"
)

type runtime struct{ permit *semaphore.Weighted }

// New returns a runtime in which no tool runs yet.
func New() scenario.Runtime { return &runtime{permit: semaphore.NewWeighted(1)} }

func (r *runtime) Call(ctx context.Context, tool scenario.Tool) error {
	// One bug: a mutating tool that calls another waits for its own permit.
	if err := r.permit.Acquire(ctx, 1); err != nil {
		return err
	}
	if tool.ReadOnly {
		// The other: from here on, nothing says that a reader runs.
		r.permit.Release(1)
	} else {
		defer r.permit.Release(1)
	}
	return tool.Run(ctx)
}
