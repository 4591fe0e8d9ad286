package syscall

import (
	"internal/abi"
	rrabi "internal/racerepro/abi"
	"unsafe"
)

//go:linkname rrEnv runtime.rrEnv
//go:noescape
func rrEnv(op rrabi.Op, name string)

//go:linkname rrOutside runtime.rrOutside
func rrOutside(what string)

// RacereproFirstFD is the lowest descriptor that stands for an in-memory connection.
const RacereproFirstFD = rrabi.FirstSocket

// RacereproIO serves Read and Write on such a descriptor, which net.RawConn hands out.
var RacereproIO func(fd int, p []byte, write bool) (int, error)

// rrLend is for a buffer that RacereproIO will not keep. The compiler cannot know that, and would move the
// buffer of every read and write in the program to the heap.
func rrLend(p []byte) []byte { return *(*[]byte)(abi.NoEscape(unsafe.Pointer(&p))) }
