package runtime

// The garbage collector. It still runs whenever it likes, but the engine stands in for the program's
// finalizers and cleanups, and decides when those run.

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

func rrProvideCollector() {
	c := &rrabi.Collector
	c.Collect, c.Strengthen = rrCollect, internal_weak_runtime_makeStrongFromWeak
	c.FollowAll = func() {
		if raceenabled {
			racefingo()
		}
	}
}

// rrNewer is rrCurrent for the hooks that the first rules do not have.
func rrNewer() *rrabi.G {
	if rrabi.Shared.Rules < rrabi.Rules2 {
		return nil
	}
	return rrCurrent()
}

// rrOffIfNewer hides what only the first run of a process would do, such as starting the runtime's goroutines.
func rrOffIfNewer() *rrabi.G {
	if rrNewer() == nil {
		return nil
	}
	return rrOff()
}

//go:nosplit
func rrBatches() bool { return rrabi.Shared.Rules < rrabi.Rules2 }

//go:noinline
func rrHoldFinalizer(object uintptr, finalizer any) func(any) {
	rg := rrNewer()
	if rg == nil {
		return nil
	}
	rrUnwind(getg(), getfp(), rrabi.FullDepth)
	rrHide()
	held := rrabi.Collector.HoldFinalizer(rg, rrabi.Tie{Kind: rrabi.Finalizer, ID: uint64(object)}, finalizer)
	rrShow()
	return held
}

//go:noinline
func rrHoldCleanup(id uint64, cleanup cleanupFn) cleanupFn {
	rg := rrNewer()
	if rg == nil {
		return cleanup
	}
	rrUnwind(getg(), getfp(), rrabi.FullDepth)
	rrHide()
	held := rrabi.Collector.HoldCleanup(rg, rrabi.Tie{Kind: rrabi.Cleanup, ID: id}, *(*rrabi.CleanupCall)(unsafe.Pointer(&cleanup)))
	rrShow()
	if held == nil {
		return cleanup
	}
	return cleanupFn{call: rrCallHeld, fn: *(**funcval)(unsafe.Pointer(&held)), arg: cleanup.arg}
}

func rrCallHeld(held *funcval, _ unsafe.Pointer) { (*(*func())(unsafe.Pointer(&held)))() }

//go:noinline
func rrHoldWeak(object unsafe.Pointer) {
	rg := rrNewer()
	if rg == nil {
		return
	}
	handle := unsafe.Pointer(getOrAddWeakHandle(object))
	rrUnwind(getg(), getfp(), rrabi.FullDepth)
	rrHide()
	rrabi.Collector.HoldWeak(rg, object, handle)
	rrShow()
}

func rrUntie(kind rrabi.TieKind, id uint64) {
	if rrNewer() != nil {
		rrHide()
		rrabi.Collector.Untie(rrabi.Tie{Kind: kind, ID: id})
		rrShow()
	}
}

//go:linkname rrExpose
func rrExpose(file uintptr) {
	if rrNewer() != nil {
		rrHide()
		rrabi.Collector.Expose(rrabi.Tie{Kind: rrabi.Finalizer, ID: uint64(file)})
		rrShow()
	}
}

func rrSwitchCollector(on bool) {
	if rrNewer() != nil {
		rrHide()
		rrabi.Collector.Switch(on)
		rrShow()
	}
}

func rrAllocates(size uintptr) {
	if rg := getg().rr; rg != nil && rg.State == rrabi.Running && rrNewer() != nil {
		rrHide()
		rrabi.Collector.Allocates(size)
		rrShow()
	}
}

// rrRequestCollection stands in for GC.
//
//go:noinline
func rrRequestCollection() bool {
	// A collection takes long enough for the last one's finalizers to finish, unless the machine stalls.
	const duration = 1e6
	rg := rrRevised()
	if rg == nil {
		return false
	}
	rrHide()
	busy := rrabi.Collector.Busy()
	rrShow()
	if busy {
		rrSleep(duration)
	}
	rrPoint(rg, rrabi.OpCollect, 0)
	rrHide()
	rrabi.Collector.Request()
	rrShow()
	rrPoint(rg, rrabi.OpYield, 0)
	return true
}

// rrCollect runs on the driver.
func rrCollect() bool {
	const patience = 2e9
	mp := acquirem()
	getMCache(mp).tiny = 0 // the latest small object would count as reachable
	releasem(mp)
	GC()
	for fingStatus.Load() != fingUninitialized && fing == nil {
		Gosched()
	}
	finalized := fing == nil || blockUntilEmptyFinalizerQueue(patience)
	return gcCleanups.blockUntilEmpty(patience) && finalized
}
