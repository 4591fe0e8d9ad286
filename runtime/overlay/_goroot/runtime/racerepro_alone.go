package runtime

// A worker has one P. Only a thread that has a P locks a channel or scans a stack, so as long as
// this one cannot be preempted, neither needs an atomic instruction.

import (
	rrabi "internal/racerepro/abi"
	"unsafe"
)

//go:nosplit
func rrAlone() bool { return rr.driver != nil && gomaxprocs == 1 }

func rrLockChan(l *mutex) {
	if mp := acquirem(); !rrAlone() {
		lock(l)
		releasem(mp)
	}
}

func rrUnlockChan(l *mutex) {
	if rrAlone() {
		releasem(getg().m)
	} else {
		unlock(l)
	}
}

// rrParksAlone reports whether gp, which has locked a channel and is about to wait for it, may use rrPark.
func rrParksAlone(gp *g) bool {
	return rr.holder.ptr() == gp && gp.rr.Off == 0 && gp.bubble == nil && gomaxprocs == 1 && !traceEnabled()
}

// rrPark is gopark with chanparkcommit, for the holder. It stands where gopark would, since sites count frames.
//
//go:noinline
func rrPark(gp *g, reason waitReason) {
	gp.waitreason, gp.activeStackChans = reason, true
	mcall(rrParkM)
}

func rrParkM(gp *g) {
	mp, rg := getg().m, gp.rr
	rg.State, rg.Frame = rrabi.Blocked, gp.sched.sp
	rr.leaving.set(mp)
	if !rrMove(gp, _Grunning, _Gwaiting) {
		casgstatus(gp, _Grunning, _Gwaiting)
	}
	dropg()
	releasem(mp) // this unlocks the channel
	rrParked(rg)
}

// rrMove changes gp's status if it is old. It runs on the system stack.
//
//go:nosplit
func rrMove(gp *g, old, next uint32) bool {
	if !rrAlone() {
		return gp.atomicstatus.CompareAndSwap(old, next)
	}
	status := (*uint32)(unsafe.Pointer(&gp.atomicstatus))
	if *status != old {
		return false
	}
	*status = next
	return true
}

// rrBlocks stands in for casgstatus when rrParking has just ended gp's turn.
//
//go:nosplit
func rrBlocks(gp *g, old, next uint32) bool {
	return old == _Grunning && next == _Gwaiting && gp.rr != nil && gp.rr.State == rrabi.Blocked && gp.bubble == nil && rrMove(gp, old, next)
}
