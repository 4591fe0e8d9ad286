package os

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

//go:linkname rrSawFileTime runtime.rrSawFileTime
func rrSawFileTime(unixNano int64)

//go:linkname rrHush runtime.rrHush
func rrHush() bool

//go:linkname rrLeave runtime.rrLeave
func rrLeave()

// rrStreams are the process's own, whatever the program has since assigned to Stdout and Stderr.
var rrStreams = [2]*File{Stdout, Stderr}

// rrPrints hides a write whose order no test can see. If it returns true, rrLeave must follow.
func (f *File) rrPrints() bool {
	return rrabi.Shared.Rules >= rrabi.Rules2 && (f == rrStreams[0] || f == rrStreams[1]) && rrHush()
}
