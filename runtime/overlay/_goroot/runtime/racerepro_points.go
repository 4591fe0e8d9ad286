package runtime

// Scheduling points: each describes the operation that is about to happen and asks the engine who runs.

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// rrAloud returns the calling goroutine unless it is inside another operation.
func rrAloud() *rrabi.G {
	if rg := rrCurrent(); rg != nil && rg.Quiet == 0 {
		return rg
	}
	return nil
}

//go:noinline
func rrPoint(rg *rrabi.G, op rrabi.Op, object uintptr) (switched bool) {
	rg.Op, rg.Object = op, object
	depth := rrabi.Shared.StackDepth
	if op == rrabi.OpSpawned {
		depth = rrabi.FullDepth
	}
	rrUnwind(getg(), getfp(), depth)
	rrHide()
	next := rrabi.Engine.Point(rg)
	rrShow()
	if next != rg {
		rrMustNotBlock(rg)
		rrSwitch(next)
	}
	return next != rg
}

func rrMustNotBlock(rg *rrabi.G) {
	if rg.Checking {
		panic(rrabi.WouldBlock{})
	}
}

//go:noinline
func rrCapture() { rrUnwind(getg(), getfp(), rrabi.FullDepth) }

//go:nosplit
func rrUnwind(gp *g, fp uintptr, depth int32) { rrUnwindTo(&rrabi.Captured, gp, fp, depth) }

// rrUnwindTo follows frame pointers, as far as they stay on gp's stack: C code keeps none.
//
//go:nosplit
func rrUnwindTo(to *rrabi.Stack, gp *g, fp uintptr, depth int32) {
	lo, size := gp.stack.lo, gp.stack.hi-8-gp.stack.lo
	pcs := to.PCs[:min(uint(depth), uint(len(to.PCs)))]
	n, hash := 0, uint64(0)
	for ; n < len(pcs) && fp-lo < size; n++ {
		frame := (*[2]uintptr)(unsafe.Pointer(fp))
		pcs[n], hash, fp = frame[1], (hash<<23|hash>>41)+uint64(frame[1]), frame[0]
	}
	to.Depth, to.Hash = n, hash
}

// rrEnter is the point before an operation of package sync. If it returns true, rrLeave must follow.
//
//go:linkname rrEnter
func rrEnter(op rrabi.Op, object unsafe.Pointer) bool {
	rg := rrAloud()
	if rg == nil {
		return false
	}
	rg.Sync = object
	rrPoint(rg, op, uintptr(object))
	rg.Quiet++
	return true
}

// rrHush is rrEnter without the point.
//
//go:linkname rrHush
func rrHush() bool {
	rg := rrCurrent()
	if rg != nil {
		rg.Quiet++
	}
	return rg != nil
}

//go:linkname rrLeave
func rrLeave() { getg().rr.Quiet-- }

// rrInVain is told whether an operation that may change something has turned out not to.
//
//go:linkname rrInVain
func rrInVain(unchanged bool) {
	// Inside another operation, this one was no step.
	if rg := getg().rr; rg.Quiet == 1 && rg.Off == 0 && rrabi.Shared.Rules >= rrabi.Rules3 {
		rg.Idle = unchanged
	}
}

// rrAtomic is the point before an atomic operation. The operand is the value stored, added or
// compared with. It reports whether to use plain accesses, which a hidden goroutine must.
//
//go:linkname rrAtomic
func rrAtomic(op rrabi.Op, addr unsafe.Pointer, size uintptr, operand uint64) bool {
	p := uintptr(addr)
	coverage := firstmoduledata.covctrs <= p && p < firstmoduledata.ecovctrs
	if rg := rrAloud(); rg != nil && addr != nil && !coverage && !rg.Checking {
		rrPoint(rg, op, p)
		var equal bool
		if size == 4 {
			equal = *(*uint32)(addr) == uint32(operand)
		} else if size == 8 {
			equal = *(*uint64)(addr) == operand
		}
		switch op {
		case rrabi.OpStore:
			rg.Idle = equal
		case rrabi.OpCompareAndSwap:
			rg.Idle = !equal
		case rrabi.OpAdd:
			rg.Idle = operand == 0
		}
	}
	return raceenabled && getg().rrBlind > 0
}

// rrAccess is the point that -mem adds before a plain access.
//
//go:linkname rrAccess
func rrAccess(addr unsafe.Pointer, size uintptr, write bool) {
	if rg := rrAloud(); rg != nil && !rg.Checking {
		op := rrabi.OpRead
		if write {
			op = rrabi.OpWrite
		}
		rg.Amount = int64(size)
		rrPoint(rg, op, uintptr(addr))
	}
}

func rrPlainPoint(op rrabi.Op, object uintptr) {
	if rg := rrAloud(); rg != nil {
		rrPoint(rg, op, object)
	}
}

// rrLastYielder spares a spinning goroutine the lookup of its caller.
var rrLastYielder uintptr

// rrYield stands in for Gosched, except where the runtime itself calls it.
//
//go:yeswritebarrierrec
func rrYield(caller uintptr) bool {
	if getg().rr == nil || caller != rrLastYielder && rrInRuntime(funcname(findfunc(caller))) {
		return false
	}
	rg := rrCurrent()
	if rg == nil {
		return false
	}
	rrLastYielder = caller
	rrPoint(rg, rrabi.OpYield, 0)
	return true
}

func rrSemaWait(addr *uint32) {
	rrPlainPoint(rrabi.OpSemaphore, uintptr(unsafe.Pointer(addr)))
	getg().rrSema = true
}

func rrSemaDone() { getg().rrSema = false }

// rrFatal ends the run in place of the process, if the engine agrees. It then does not return.
func rrFatal(exit bool, value any) {
	rg := rrCurrent()
	if rg == nil || rg == rr.driver {
		return
	}
	rrCapture()
	rrHide()
	ended := rrabi.Engine.Fatal(rg, exit, value)
	rrShow()
	if ended {
		rrSwitch(nil)
		throw("racerepro: resumed a goroutine of an ended run")
	}
}

//go:linkname rrGiveUp
func rrGiveUp(reason string) { rrFatal(false, rrabi.Uncontrollable(reason)) }

// rrChoose asks the engine to pick one of n alternatives.
//
//go:linkname rrChoose
func rrChoose(kind rrabi.Choice, n int) int {
	rg := getg().rr
	rrUnwind(getg(), getfp(), rrabi.Shared.StackDepth)
	rrHide()
	picked := rrabi.Engine.Choose(rg, kind, n)
	rrShow()
	return picked
}

//go:linkname rrNoteKey
func rrNoteKey(hash uintptr) {
	rrHide()
	rrabi.Engine.NoteKey(hash)
	rrShow()
}

//go:linkname rrOrder
func rrOrder(hashes []uintptr, byAge bool) []int {
	rg := getg().rr
	rrUnwind(getg(), getfp(), rrabi.Shared.StackDepth)
	rrHide()
	order := rrabi.Engine.Order(rg, hashes, byAge)
	rrShow()
	return order
}

//go:linkname rrHashAny
func rrHashAny(key any) uintptr { return nilinterhash(noescape(unsafe.Pointer(&key)), 0) }

// rrRand draws from the goroutine's own stream, so that the numbers do not depend on the schedule.
//
//go:linkname rrRand
func rrRand() uint64 {
	rg := rrCurrent()
	if rg == nil {
		return rand()
	}
	rrabi.Shared.UsedRandom = true
	rg.Random += 0x9e3779b97f4a7c15
	return rrMix(rg.Random)
}

// rrMix is the SplitMix64 finaliser.
func rrMix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

var rrHashKeys uint64

// rrHashKey yields the same hash keys in every process.
//
//go:linkname rrHashKey
func rrHashKey() uint64 {
	rrHashKeys++
	return rrMix(rrHashKeys)
}

// rrWaitsIn names the operation that is about to block, where that is not the latest point.
//
//go:linkname rrWaitsIn
func rrWaitsIn(op rrabi.Op, object unsafe.Pointer) {
	if rg := rrAloud(); rg != nil {
		rg.Op, rg.Object = op, uintptr(object)
	}
}
