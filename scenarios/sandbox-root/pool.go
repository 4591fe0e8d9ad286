// Package sandboxroot is the story of a working directory that changes under other sessions' feet.
// It is not API.
//
// Several tool servers share one root directory. A delegation points them all at a sandbox for its
// whole run, may nest, and then restores them. Other sessions dispatch on the same servers meanwhile.
// These must hold:
//
//   - each dispatch resolves against its own session's root;
//   - the delegation's own calls see the sandbox;
//   - the root is restored after an error or a panic;
//   - locks are taken in the order of [Ranks].
//
// In buggy, no lock covers the root, and another session reads a file inside the sandbox.
//
// In attempted, a plain sync.RWMutex covers it, on which the delegation's own dispatch deadlocks.
// Attempted2 cures that, but its Restart takes the root lock while it holds the generation lock.
//
// In fixed, the exclusive side is re-entrant for its owner, who also passes through the shared side.
package sandboxroot

import "context"

// Pool lets sessions share the servers. A session is known by its context.
type Pool interface {
	// Dispatch returns the path that a server reads for file.
	Dispatch(ctx context.Context, server int, file string) string
	// Delegate calls run with every server pointed at sandbox. Run must pass on the context that it
	// is given, and leave no call under way when it delegates in turn or returns.
	Delegate(ctx context.Context, sandbox string, run func(context.Context) error) error
	// Restart replaces the servers with a new generation.
	Restart(ctx context.Context)
}
