// Package reentrantdeadlock is the story of a tool that calls a tool, through a lock that does not
// know who holds it. It is not API.
//
// A runtime lets read-only tools run together, and a mutating tool alone. A tool may call another.
// These must hold:
//
//   - a mutating tool overlaps with no tool but its own nested calls;
//   - read-only tools can overlap;
//   - nested calls finish.
//
// In buggy, a sync.RWMutex is held across the call. A mutating tool that calls another always
// deadlocks. A read-only one does so only when a writer arrives between its two read locks.
//
// In attempted, there is a semaphore with one permit, which read-only tools take and at once give
// back. That cures the readers, but a mutating tool can now start while one of them still runs, and
// it still deadlocks when it calls another.
//
// In fixed, the context says which call a nested one belongs to. A read-only tool that calls a
// mutating one gets [ErrUpgrade]: two such tools would each wait for the other to leave.
package reentrantdeadlock

import (
	"context"
	"errors"
)

// Runtime decides when tools may run.
type Runtime interface {
	// Call runs tool once it may. A nested call must pass on the context that its caller was given.
	Call(ctx context.Context, tool Tool) error
}

// Tool is something that an agent can call.
type Tool struct {
	ReadOnly bool
	Run      func(ctx context.Context) error
}

// ErrUpgrade refuses a call.
var ErrUpgrade = errors.New("a read-only tool may not call a mutating one")
