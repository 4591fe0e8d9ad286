package time

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

//go:linkname rrConsultClock runtime.rrConsultClock
func rrConsultClock(op rrabi.Op)
