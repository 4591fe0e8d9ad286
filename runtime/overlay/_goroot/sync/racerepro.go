package sync

import (
	"internal/race"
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

//go:linkname rrWaitsIn runtime.rrWaitsIn
func rrWaitsIn(op rrabi.Op, object unsafe.Pointer)

//go:linkname rrHide runtime.rrHide
func rrHide()

//go:linkname rrShow runtime.rrShow
func rrShow()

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

func (m *Map) rrStore(key any) bool {
	if !rrControlled() {
		return false
	}
	rrNoteKey(rrHashAny(key))
	return rrEnter(rrabi.OpMapStore, unsafe.Pointer(m))
}

// rrRange visits the keys present at its start, in an order that the engine chooses.
func (m *Map) rrRange(f func(key, value any) bool) bool {
	if !rrEnter(rrabi.OpMapLoad, unsafe.Pointer(m)) {
		return false
	}
	var keys []any
	var hashes []uintptr
	for key := range m.m.All() {
		keys, hashes = append(keys, key), append(hashes, rrHashAny(key))
	}
	rrLeave()
	for _, i := range rrOrder(hashes, true) {
		if value, ok := m.Load(keys[i]); ok && !f(keys[i], value) {
			break
		}
	}
	return true
}

// rrPool replaces a Pool's per-thread caches, which the collector empties at no fixed step, with a
// stack that lasts for one run.
type rrPool struct {
	run   uint64
	items []any
}

const rrPoolSize = 256

func (p *rrPool) put(x any) {
	if race.Enabled && rrPointerOf(x) != nil {
		race.ReleaseMerge(rrPointerOf(x))
	}
	rrHide()
	p.forgetEarlierRuns()
	if len(p.items) < rrPoolSize {
		p.items = append(p.items, x)
	}
	rrShow()
}

func (p *rrPool) get(create func() any) any {
	p.forgetEarlierRuns()
	last := len(p.items) - 1
	if last < 0 {
		if create == nil {
			return nil
		}
		return create()
	}
	x := p.items[last]
	p.items[last], p.items = nil, p.items[:last]
	if race.Enabled && rrPointerOf(x) != nil {
		race.Acquire(rrPointerOf(x))
	}
	return x
}

func (p *rrPool) forgetEarlierRuns() {
	if p.run != rrabi.Shared.Run {
		p.run, p.items = rrabi.Shared.Run, nil
	}
}

func rrPointerOf(x any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&x))[1] }
