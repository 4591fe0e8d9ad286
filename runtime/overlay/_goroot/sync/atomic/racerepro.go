package atomic

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

//go:linkname rrAtomic runtime.rrAtomic
//go:noescape
func rrAtomic(op rrabi.Op, addr unsafe.Pointer, size uintptr, operand uint64) (plain bool)

//go:linkname rrHush runtime.rrHush
func rrHush() bool

//go:linkname rrLeave runtime.rrLeave
func rrLeave()

//go:linkname rrInVain runtime.rrInVain
func rrInVain(unchanged bool)

// rrEnter makes the several atomic steps inside a Value's method one operation.
func (v *Value) rrEnter(op rrabi.Op) bool {
	rrAtomic(op, unsafe.Pointer(v), 0, 0)
	return rrHush()
}
