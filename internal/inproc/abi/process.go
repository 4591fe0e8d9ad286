package abi

// The part of the boundary that is about the process as a whole: its collector, signals and children.

import "unsafe"

// Tie identifies a finalizer, a cleanup or a weak pointer.
type Tie struct {
	Kind TieKind
	// ID is the address of a finalizer's object, a cleanup's number, or the address of a weak pointer's handle.
	ID uint64
}

// TieKind says what the collector does when an object has become garbage.
type TieKind uint8

// The kinds of tie.
const (
	Finalizer TieKind = iota
	Cleanup
	Weak
)

// CleanupCall mirrors the runtime's record of a cleanup.
type CleanupCall struct {
	Call          func(function, argument unsafe.Pointer)
	Function, Arg unsafe.Pointer
}

// Collector is what the hooks and the engine call to keep the garbage collector in step with a run.
var Collector struct {
	// HoldFinalizer and HoldCleanup return what the runtime is to call instead, or nil. Like HoldWeak, they read Captured.
	HoldFinalizer func(g *G, tie Tie, finalizer any) func(object any)
	HoldCleanup   func(g *G, tie Tie, cleanup CleanupCall) func()
	HoldWeak      func(g *G, object, handle unsafe.Pointer)
	// Untie is told that the program has withdrawn a finalizer or a cleanup.
	Untie func(Tie)
	// Expose is told that the program could notice if this finalizer closed its file.
	Expose func(Tie)
	// Switch is told when the program turns the collector on or off.
	Switch func(on bool)
	// Allocates is told of each large allocation.
	Allocates func(size uintptr)
	// Busy reports whether finalizers or cleanups are under way.
	Busy func() bool
	// AwaitCleanups is called as the program's own code, and waits for those under way.
	AwaitCleanups func()
	// Request asks for a collection after the step in progress.
	Request func()

	// Collect makes a full collection, and reports whether the runtime has called all that it found.
	Collect func() bool
	// Strengthen returns the object of a weak pointer's handle, or nil.
	Strengthen func(handle unsafe.Pointer) unsafe.Pointer
	// FollowAll orders the caller after all that has happened, for the race detector.
	FollowAll func()
}

// Fate is what a signal does on arrival.
type Fate uint8

// The fates.
const (
	// Unmodelled signals stop the process, or go to a handler in C.
	Unmodelled Fate = iota
	// Ignored signals are dropped as they are sent, and Discarded ones as they arrive.
	Ignored
	Discarded
	Notifies
	Kills
)

// Signals is what the hooks and the engine call for the signals that a process sends to itself.
var Signals struct {
	// Raise takes a signal in the kernel's place, unless it returns false. Drain waits until those that
	// have arrived are passed on. Both are called as the program's own code.
	Raise func(signal int) bool
	Drain func()

	// Fate says what a signal would do now.
	Fate func(signal int) Fate
	// Notify passes a signal on to the program's channels.
	Notify func(signal int)
	// Restore, if set, undoes what the run has done to the handling of signals.
	Restore func()
}

// Children counts the processes that have been started since the last run ended.
var Children int
