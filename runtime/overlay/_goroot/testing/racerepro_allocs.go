package testing

import _ "unsafe" // for go:linkname

//go:linkname rrWatchAllocations runtime.rrWatchAllocations
func rrWatchAllocations()

//go:linkname rrOwnAllocations runtime.rrOwnAllocations
func rrOwnAllocations() uint64
