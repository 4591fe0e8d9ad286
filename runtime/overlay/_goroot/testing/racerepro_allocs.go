package testing

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

//go:linkname rrMeets runtime.rrMeets
func rrMeets(kind rrabi.Unknown)

//go:linkname rrWatchAllocations runtime.rrWatchAllocations
func rrWatchAllocations()

//go:linkname rrOwnAllocations runtime.rrOwnAllocations
func rrOwnAllocations() uint64
