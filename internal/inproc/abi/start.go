package abi

// WorkerVariable is wire.PipesVariable, for the runtime.
const WorkerVariable = "RACEREPRO_WORKER_PIPES"

// Forked is how Runtime.Fork has returned.
type Forked uint8

// The original gets all but InCopy. NotYet says that another thread is on its way to rest.
const (
	CannotFork Forked = iota
	NotYet
	InCopy
	CopyDone
)
