package syscall

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

//go:linkname rrEnv runtime.rrEnv
func rrEnv(op rrabi.Op, name string)

//go:linkname rrOutside runtime.rrOutside
func rrOutside(what string)

// RacereproFirstFD is the lowest descriptor that stands for an in-memory connection.
const RacereproFirstFD = rrabi.FirstSocket

// RacereproIO serves Read and Write on such a descriptor, which net.RawConn hands out.
var RacereproIO func(fd int, p []byte, write bool) (int, error)
