package runtime

// testing.AllocsPerRun must not count what the engine allocates, such as its record of a timer.

import _ "unsafe" // for go:linkname

var rrAllocations struct {
	watched, debugged bool
	own               uint64
}

// rrWatchAllocations turns on the allocator's debugging path, so that no other allocation pays for the count.
//
//go:linkname rrWatchAllocations
func rrWatchAllocations() {
	if a := &rrAllocations; rrNewer() != nil && !a.watched {
		a.watched, a.debugged = true, debug.malloc
		debug.malloc = true
	}
	rrAllocations.own = 0
}

func rrCountOwnAllocation() {
	gp := getg()
	if rrAllocations.watched && (gp == gp.m.g0 || gp.rr != nil && gp.rr.Off > 0) {
		rrAllocations.own++
	}
}

//go:linkname rrOwnAllocations
func rrOwnAllocations() uint64 {
	a := &rrAllocations
	if a.watched {
		a.watched, debug.malloc = false, a.debugged
	}
	return a.own
}
