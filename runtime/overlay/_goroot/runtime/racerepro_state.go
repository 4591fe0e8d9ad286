package runtime

// What goroutines share besides locks and channels: the environment, a test's log, the runtime's own counts.
// None of it is a scheduling point under the first rules.

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// rrRevised is rrAloud for the hooks that the first rules do not have.
func rrRevised() *rrabi.G {
	if rrabi.Shared.Rules < rrabi.Rules2 {
		return nil
	}
	if rg := rrAloud(); rg != nil && !rg.Checking {
		return rg
	}
	return nil
}

// rrTouch is the point before an operation that never waits. It reports whether a step began
// there, which it does not in library code.
//
//go:linkname rrTouch
//go:noinline
func rrTouch(op rrabi.Op, object uintptr) bool {
	rg := rrRevised()
	if rg == nil {
		return false
	}
	before := *rrabi.Shared.Steps
	rrPoint(rg, op, object)
	return *rrabi.Shared.Steps != before
}

// rrEnv is the point before a use of the environment. An empty name stands for all of it.
//
//go:linkname rrEnv
//go:noinline
func rrEnv(op rrabi.Op, name string) {
	if rrRevised() == nil {
		return
	}
	stepped := rrTouch(op, 0)
	rrHide()
	rrabi.Engine.UsesEnv(op, *(*string)(noescape(unsafe.Pointer(&name))), stepped)
	rrShow()
}

// rrMeets tells the engine of an event that it cannot vary.
//
//go:linkname rrMeets
//go:noinline
func rrMeets(kind rrabi.Unknown) {
	rg := rrRevised()
	if rg == nil {
		return
	}
	rrUnwind(getg(), getfp(), rrabi.FullDepth)
	rrHide()
	rrabi.Engine.Meets(rg, kind)
	rrShow()
}

func rrObject(address uintptr) (base, size uintptr, hasPointers bool) {
	span := spanOfHeap(address)
	if span == nil {
		return 0, 0, false
	}
	index := span.objIndex(address)
	if index >= uintptr(span.nelems) || span.isFree(index) {
		return 0, 0, false
	}
	return span.base() + index*span.elemsize, span.elemsize, !span.spanclass.noscan()
}

var rrExports struct{ known, any bool }

// rrExportsToC reports whether the program has a function that C can call.
func rrExportsToC() bool {
	const prefix = "_cgoexp_"
	if !rrExports.known {
		rrExports.known = true
		module := &firstmoduledata
		for _, entry := range module.ftab[:len(module.ftab)-1] {
			name := funcname(funcInfo{(*_func)(unsafe.Pointer(&module.pclntable[entry.funcoff])), module})
			rrExports.any = rrExports.any || len(name) > len(prefix) && name[:len(prefix)] == prefix
		}
	}
	return rrExports.any
}

func rrThreads() (n int) {
	if !iscgo || !rrExportsToC() {
		return 0
	}
	lock(&sched.lock)
	for mp := allm; mp != nil; mp = mp.alllink {
		if !mp.isextra {
			n++
		}
	}
	unlock(&sched.lock)
	return n
}

func rrCallsIntoC() int64 {
	if !iscgo {
		return 0
	}
	return NumCgoCall()
}
