package sync

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

//go:linkname rrControlled runtime.rrControlled
func rrControlled() bool

//go:linkname rrEnter runtime.rrEnter
func rrEnter(op rrabi.Op, object unsafe.Pointer) bool

//go:linkname rrHush runtime.rrHush
func rrHush() bool

//go:linkname rrLeave runtime.rrLeave
func rrLeave()

//go:linkname rrInVain runtime.rrInVain
func rrInVain(unchanged bool)

//go:linkname rrWaitsIn runtime.rrWaitsIn
func rrWaitsIn(op rrabi.Op, object unsafe.Pointer)

//go:linkname rrHide runtime.rrHide
func rrHide()

//go:linkname rrShow runtime.rrShow
func rrShow()

//go:linkname rrTouch runtime.rrTouch
func rrTouch(op rrabi.Op, object uintptr) bool

//go:linkname rrChoose runtime.rrChoose
func rrChoose(kind rrabi.Choice, n int) int

//go:linkname rrMeets runtime.rrMeets
func rrMeets(kind rrabi.Unknown)

//go:linkname rrNoteKey runtime.rrNoteKey
func rrNoteKey(hash uintptr)

//go:linkname rrOrder runtime.rrOrder
func rrOrder(hashes []uintptr, byAge bool) []int

//go:linkname rrHashAny runtime.rrHashAny
func rrHashAny(key any) uintptr

// These fail to compile if the layouts that the engine reads have changed.
var (
	_ [unsafe.Sizeof(rrabi.Mutex{})]byte             = [unsafe.Sizeof(Mutex{})]byte{}
	_ [unsafe.Offsetof(rrabi.RWMutex{}.Readers)]byte = [unsafe.Offsetof(RWMutex{}.readerCount)]byte{}
	_ [unsafe.Offsetof(rrabi.Once{}.Mutex)]byte      = [unsafe.Offsetof(Once{}.m)]byte{}
	_ [0]byte                                        = [unsafe.Offsetof(WaitGroup{}.state)]byte{}
)

func rrGroupOp(delta int) rrabi.Op {
	if delta < 0 {
		return rrabi.OpGroupDone
	}
	return rrabi.OpGroupAdd
}

// rrCall runs the function of a Once, which is the program's code and so has scheduling points.
func (o *Once) rrCall(f func()) {
	rrLeave()
	defer rrEnter(rrabi.OpOnceDone, unsafe.Pointer(&o.m))
	f()
}
