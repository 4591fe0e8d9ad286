package runtime

// System calls under control. Nothing here may grow the stack: see rrabi.Call.

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

// rrCallOf returns the place for the caller's next system call, or nil if that is no concern of the engine.
//
//go:linkname rrCallOf
//go:nosplit
func rrCallOf() *rrabi.Call {
	gp := getg()
	rg := gp.rr
	if rg == nil || rrabi.Shared.Rules < rrabi.Rules2 || rg.Off > 0 || rg.Quiet > 0 || rg.Checking || gp.m.locks > 0 {
		return nil
	}
	return &rg.Call
}

// rrAsk has the driver take the caller's call on to its next stage.
//
//go:linkname rrAsk
//go:nosplit
//go:noinline
func rrAsk() {
	gp := getg()
	rg := gp.rr
	if rg.State == rrabi.Away {
		mcall(rrRejoinM)
	}
	if rg.Call.Stage == rrabi.Arrived {
		rrUnwindTo(&rrabi.Captured, gp, getfp(), rrabi.FullDepth)
	}
	rg.Call.Asks = true
	rr.returned, rr.next = rg, rr.driver
	mcall(rrSwitchM)
}

// rrTempNumber returns the number for a temporary name, or 0 for a random one. A run's first are short, which
// makes up for the length of its own temporary folder: the path of a Unix socket holds only 108 bytes.
//
//go:linkname rrTempNumber
func rrTempNumber() uint64 {
	const shortOnes, least, span = 64, 1000, 9000
	s := &rrabi.Shared
	if s.Rules < rrabi.Rules2 || !rrControlled() {
		return 0
	}
	s.TempNames++
	first := rrMix(uint64(s.Epoch) + s.Run)
	if s.TempNames <= shortOnes {
		return least + (first%span+uint64(s.TempNames))%span
	}
	return least + span + (first>>34 + uint64(s.TempNames))
}
