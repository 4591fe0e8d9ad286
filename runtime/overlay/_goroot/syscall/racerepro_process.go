//go:build unix

package syscall

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

//go:linkname rrRaise runtime.rrRaise
func rrRaise(toSelf bool, signal int) bool

//go:linkname rrStartsChild runtime.rrStartsChild
func rrStartsChild()

// rrKill reports whether the engine has taken a signal in the kernel's place.
//
//go:linkname rrKill
//go:noinline
//go:norace
func rrKill(pid, signal int) bool {
	return rrabi.Shared.Rules >= rrabi.Rules2 && rrRaise(pid == Getpid(), signal)
}
