package syscall

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

//go:linkname rrCallOf runtime.rrCallOf
func rrCallOf() *rrabi.Call

//go:linkname rrAsk runtime.rrAsk
func rrAsk()

// rrBegin returns a call that rrMake is to complete, or nil if it is no concern of the engine.
//
//go:nosplit
//go:norace
func rrBegin(trap, a1, a2, a3 uintptr) *rrabi.Call {
	c := rrCallOf()
	if c == nil {
		if trap == SYS_CLOSE {
			rrabi.Shared.UnseenCloses++
		}
		return nil
	}
	c.Trap, c.Stage, c.Brief = trap, rrabi.Arrived, false
	c.Args[0], c.Args[1], c.Args[2], c.Args[3], c.Args[4], c.Args[5] = a1, a2, a3, 0, 0, 0
	return c
}

// rrMake does with a call as the driver says. It must not grow the stack: see rrabi.Call.
//
//go:nosplit
//go:norace
func rrMake(c *rrabi.Call, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno) {
	c.Args[3], c.Args[4], c.Args[5] = a4, a5, a6
	for c.Stage != rrabi.Done {
		if c.Stage == rrabi.Due {
			runtime_entersyscall()
			r1, r2, err = RawSyscall6(c.Trap, c.Args[0], c.Args[1], c.Args[2], c.Args[3], c.Args[4], c.Args[5])
			runtime_exitsyscall()
			c.R1, c.R2, c.Errno, c.Stage = r1, r2, uintptr(err), rrabi.Returned
		}
		rrAsk()
	}
	return c.R1, c.R2, Errno(c.Errno)
}

// RacereproTell makes one of the calls that only the engine knows, and reports whether it could.
func RacereproTell(trap, a1, a2, a3 uintptr) bool {
	c := rrBegin(trap, a1, a2, a3)
	if c != nil {
		rrMake(c, 0, 0, 0)
	}
	return c != nil
}
