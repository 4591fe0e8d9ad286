package runtime

// A goroutine that waits for the operating system loses its turn and asks for a new one, through
// the inbox, at its next hook. Goroutines woken by uncontrolled ones arrive the same way.

import (
	rrabi "internal/racerepro/abi"
	_ "unsafe" // for go:linkname
)

func rrRejoinM(gp *g) {
	gp.waitreason = waitReasonZero
	casgstatus(gp, _Grunning, _Gwaiting)
	dropg()
	rrPost(gp.rr)
	schedule()
}

func rrPost(rg *rrabi.G) {
	lock(&rr.lock)
	rg.Link, rr.inbox = rr.inbox, rg
	rr.inboxFull.Store(true)
	if rr.awaited {
		rr.awaited = false
		notewakeup(&rr.note)
	}
	unlock(&rr.lock)
}

func rrTakeInbox() *rrabi.G {
	lock(&rr.lock)
	list := rr.inbox
	rr.inbox = nil
	rr.inboxFull.Store(false)
	unlock(&rr.lock)
	return list
}

func rrAwaitInbox(ns int64) {
	lock(&rr.lock)
	empty := rr.inbox == nil
	rr.awaited = empty
	noteclear(&rr.note)
	unlock(&rr.lock)
	if empty {
		notetsleepg(&rr.note, ns)
		lock(&rr.lock)
		rr.awaited = false
		unlock(&rr.lock)
	}
}

// rrSyscall counts the holder's system calls.
//
//go:nosplit
func rrSyscall() {
	if rg := getg().rr; rg != nil && rg.Off == 0 && rg.State == rrabi.Running {
		rrabi.Shared.Syscalls++
		if rrabi.Shared.WatchesSyscalls && rg.Quiet == 0 && rg.Call.Stage != rrabi.Due && rrabi.Syscall.Depth == 0 {
			rrUnwindTo(&rrabi.Syscall, getg(), getfp(), rrabi.FullDepth)
		}
	}
}

// rrWatchSyscalls takes the turn from a goroutine that is blocked in one system call. Doing so
// makes a run inexact, so a call that is merely slow gets far longer, until one has proved to block.
func rrWatchSyscalls() {
	const slow, blocking = 250e6, 2e6
	var (
		watched      *g
		call, since  int64
		run          uint64
		seenBlocking bool
		loops        rrLoopWatch
	)
	for {
		eager := seenBlocking || rrabi.Shared.Outside != ""
		if eager {
			timeSleep(blocking)
		} else {
			timeSleep(slow / 10)
		}
		gp, now := rr.holder.ptr(), nanotime()
		if readgstatus(gp) != _Gsyscall {
			watched = nil
			loops.look(gp, now)
		} else if gp != watched || call != rrabi.Shared.Syscalls || run != rrabi.Shared.Run {
			watched, call, run, since = gp, rrabi.Shared.Syscalls, rrabi.Shared.Run, now
		} else if eager || now-since >= slow {
			systemstack(func() { seenBlocking = rrSendAway(gp) || seenBlocking })
		}
	}
}

func rrSendAway(gp *g) bool {
	// The scan bit keeps gp from leaving its system call meanwhile.
	if !castogscanstatus(gp, _Gsyscall, _Gscansyscall) {
		return false
	}
	rg := gp.rr
	taken := rr.holder.ptr() == gp && rg != rr.driver && rg.Off == 0 && !(rg.Call.Stage == rrabi.Due && rg.Call.Brief)
	if taken {
		rg.State = rrabi.Away
		rr.holder = 0
	}
	casfrom_Gscanstatus(gp, _Gscansyscall, _Gsyscall)
	if taken {
		rrReadyDriver(rg)
	}
	return taken
}

// rrOutside notes that something beyond this process may now act at any real time.
//
//go:linkname rrOutside
func rrOutside(what string) {
	if rrControlled() {
		rrabi.Shared.Outside = what
	}
}

func rrCollecting() *rrabi.G {
	if !rrControlled() {
		return nil
	}
	rrHide()
	rrabi.Engine.Collecting()
	rrShow()
	return rrOff()
}

// rrCollected lets finalizers and cleanups finish, so that the program sees them at a fixed step.
func rrCollected(rg *rrabi.G) {
	if rg == nil {
		return
	}
	const patience = 100e6
	if fing != nil {
		blockUntilEmptyFinalizerQueue(patience)
	}
	gcCleanups.blockUntilEmpty(patience)
	rrOn(rg)
}
