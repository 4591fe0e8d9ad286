package abi

// Call is a system call on its way through the engine.
//
// Its arguments may point into its goroutine's stack, as plain numbers that the runtime would not adjust.
// So that stack must not grow, and the engine cannot run on it. The goroutine instead passes the turn to
// the driver at each stage, which needs no stack, and the driver tells it what to do next.
type Call struct {
	Trap          uintptr
	Args          [6]uintptr
	R1, R2, Errno uintptr
	Stage         Stage
	// Asks says that the goroutine has passed the turn to the driver for the sake of this call.
	Asks bool
	// Brief says that the call cannot wait for another goroutine, however long it takes.
	Brief bool
}

// Stage says how far a Call has come.
type Stage uint8

// The stages. The goroutine acts on Due and Done, and asks the driver about the others.
const (
	Done     Stage = iota
	Arrived        // at its scheduling point
	Picked         // its step has begun, or it has been woken
	Due            // the goroutine is to make it
	Returned       // from the kernel
)

// Traps that no kernel has, by which package poll speaks of a descriptor, the first argument.
const (
	// TrapUse comes before the descriptor's own lock. The second argument is 1 if the use only reads.
	TrapUse uintptr = 1<<20 + iota
	// TrapAwait waits until it may be ready, or for the virtual time in the third argument unless that
	// is 0. The second is 1 for writing.
	TrapAwait
	// TrapRouse ends such waits.
	TrapRouse
)
