package sched

// What a body can do inside a run.

import (
	"fmt"

	"github.com/racerepro/racerepro/internal/bridge"
	"github.com/racerepro/racerepro/internal/inproc/wire"
)

// Yield is a point at which another goroutine may run. Use it where code has no operation of its own
// at the place that matters, such as in a fake for slow I/O. Outside a run it does nothing.
func Yield() {
	if bridge.InRun() {
		bridge.API.Yield()
	}
}

// Choose returns a number from 0 to n-1. The search picks it, and records and replays it like any other
// choice, so it serves to inject faults. Shrinking prefers 0: let that mean "no fault".
//
// It panics if n is less than 1, or outside a run.
func Choose(n int) int {
	if n < 1 {
		panic(fmt.Sprintf("sched.Choose(%d): want at least 1", n))
	}
	mustBeInRun("Choose")
	return bridge.API.Choose(n)
}

// Maybe is a fault of your own, such as a failure in a fake. It is false unless the search injects it,
// which it does for few calls in each run. A report shows it by its name, and shrinking keeps as few as it can.
// Outside a run it is false, so it may stay in code that also runs plainly.
func Maybe(name string) bool {
	return bridge.InRun() && bridge.Sim.Maybe != nil && bridge.Sim.Maybe(name)
}

// Sometimes says that happened should be true in some run, such as "the leader changed" in a test of
// elections. It guards against a test that passes because it never gets to the case that it is about.
//
// The search steers toward runs that make it true. If none did, that is a warning of the kind "unreached".
// Only calls that are made count, so put it where every run gets to. Outside a run it does nothing.
func Sometimes(name string, happened bool) {
	if bridge.InRun() {
		bridge.API.Observe(wire.Sometimes{Name: name, Happened: happened}.Value())
	}
}

// Name gives the calling goroutine a name for reports. Outside a run it does nothing.
func Name(name string) {
	if bridge.InRun() {
		bridge.API.Name(name)
	}
}

// Observe adds a value to [Result.Observed]. Outside a run it does nothing.
func Observe(value string) {
	if bridge.InRun() {
		bridge.API.Observe(value)
	}
}

// Invariant calls check after every step from now until the body returns, and fails the run at the
// first error.
//
// Nothing else runs meanwhile, and the race detector does not see it, so check may read any state, with
// or without its lock. It must change nothing. A call that would have to wait, for a lock say, is dropped,
// which checks guarded state only while it is unlocked. If no call ever completes, the run fails.
//
// Invariant panics outside a run.
func Invariant(name string, check func() error) {
	mustBeInRun("Invariant")
	bridge.API.Invariant(name, check)
}

func mustBeInRun(function string) {
	if !bridge.InRun() {
		panic("sched." + function + " was called outside a body given to sched.Explore, sched.Find or prop.Check")
	}
}
