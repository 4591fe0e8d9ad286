package runtime

// Controlled goroutines take turns: one runs, and the rest are suspended outside every run queue.
// This file passes the turn. It decides nothing; the engine does.

import (
	rrabi "internal/racerepro/abi"
	"internal/runtime/atomic"
	"unsafe"
)

var rr struct {
	holder    guintptr // whose turn it is
	leaving   muintptr // the thread on which the holder is parking
	next      *rrabi.G // argument of rrSwitchM
	driver    *rrabi.G
	drive     func()
	returned  *rrabi.G // who last passed the turn to the driver
	born      gQueue
	lastStart uintptr // where the last of those began, which spares looking up its name again
	runEdge   byte    // address for race-detector edges between runs

	lock      mutex // guards the inbox, the only state that other threads touch
	inbox     *rrabi.G
	inboxFull atomic.Bool
	awaited   bool
	note      note
}

// rrCurrent returns the calling goroutine if hooks should act on it, once it is its turn.
func rrCurrent() *rrabi.G {
	gp := getg()
	rg := gp.rr
	if rg == nil || rg.Off > 0 || gp.m.locks > 0 {
		return nil
	}
	if rg.State == rrabi.Away {
		mcall(rrRejoinM)
	}
	return rg
}

//go:linkname rrControlled
func rrControlled() bool { return rrCurrent() != nil }

// rrHide brackets engine code, with rrShow. The race detector must see neither its memory
// accesses nor its synchronisation, or it would order goroutines that the program does not.
//
//go:linkname rrHide
func rrHide() {
	gp := getg()
	gp.rr.Off++
	if raceenabled {
		gp.rrBlind++
		gp.raceignore++
	}
}

//go:linkname rrShow
func rrShow() {
	gp := getg()
	gp.rr.Off--
	if raceenabled {
		gp.rrBlind--
		gp.raceignore--
	}
}

// rrOff and rrOn bracket runtime code that uses channels on the program's goroutine.
func rrOff() *rrabi.G {
	rg := getg().rr
	if rg != nil {
		rg.Off++
	}
	return rg
}

func rrOn(rg *rrabi.G) {
	if rg != nil {
		rg.Off--
	}
}

// rrSwitch suspends the holder and runs next, or the driver if next is nil.
func rrSwitch(next *rrabi.G) {
	if next == nil {
		rr.returned = getg().rr
		next = rr.driver
	}
	rr.next = next
	mcall(rrSwitchM)
}

func rrSwitchM(gp *g) {
	gp.rr.State, gp.rr.Frame = rrabi.Held, gp.sched.sp
	// Programs that read stack dumps look for these two.
	switch gp.rr.Op {
	case rrabi.OpLock:
		gp.waitreason = waitReasonSyncMutexLock
	case rrabi.OpSleep:
		gp.waitreason = waitReasonSleep
	default:
		gp.waitreason = waitReasonZero
	}
	if gp.bubble != nil || !rrMove(gp, _Grunning, _Gwaiting) {
		casgstatus(gp, _Grunning, _Gwaiting)
	}
	dropg()
	rrRun(rr.next)
}

// rrRun gives the turn, and this thread if it may, to rg. It does not return.
func rrRun(rg *rrabi.G) {
	gp, mp := (*g)(rg.Handle), getg().m
	if rrabi.Shared.Live > rrabi.Crowd {
		rrExpect(rg)
	}
	rg.State = rrabi.Running
	rr.holder.set(gp)
	rr.leaving = 0
	threadBound := mp.lockedg != 0 || gp.lockedm != 0
	if !threadBound && gp.bubble == nil && !goroutineProfile.active {
		setGNoWB(&mp.curg, gp)
		setMNoWB(&gp.m, mp)
		if rrMove(gp, _Gwaiting, _Grunning) {
			gogo(&gp.sched)
		}
	}
	if readgstatus(gp)&^_Gscan == _Gwaiting {
		casgstatus(gp, _Gwaiting, _Grunnable)
	}
	if threadBound {
		runqput(mp.p.ptr(), gp, true)
		schedule()
	}
	execute(gp, true)
}

// rrParking is told that gp is about to wait. Unless that is the runtime's own business, such as
// the collector's, gp's turn ends and rrParked must follow.
func rrParking(gp *g) *rrabi.G {
	rg := gp.rr
	if rg == nil || rg.Off > 0 || rg.State != rrabi.Running {
		return nil
	}
	switch gp.waitreason {
	case waitReasonIOWait:
		rg.State = rrabi.Away
	case waitReasonSemacquire:
		if !gp.rrSema {
			return nil
		}
		rg.State = rrabi.Blocked
	case waitReasonChanSend, waitReasonChanReceive, waitReasonChanSendNilChan, waitReasonChanReceiveNilChan,
		waitReasonSelect, waitReasonSelectNoCases, waitReasonSleep,
		waitReasonSyncCondWait, waitReasonSyncMutexLock, waitReasonSyncRWMutexLock, waitReasonSyncRWMutexRLock,
		waitReasonSyncWaitGroupWait, waitReasonSynctestRun, waitReasonSynctestWait, waitReasonSynctestChanSend,
		waitReasonSynctestChanReceive, waitReasonSynctestSelect, waitReasonSynctestWaitGroupWait:
		rg.State = rrabi.Blocked
	default:
		return nil
	}
	rg.Frame = gp.sched.sp
	rr.leaving.set(getg().m)
	return rg
}

func rrParkCancelled(rg *rrabi.G) {
	if rg != nil {
		rg.State = rrabi.Running
		rr.leaving = 0
	}
}

func rrParked(rg *rrabi.G) {
	if rg == nil {
		return
	}
	// The race detector cannot follow code onto the system stack.
	if !raceenabled {
		if next := rrabi.Engine.Left(rg); next != nil {
			rrRun(next)
		}
	}
	rr.returned = rg
	rrRun(rr.driver)
}

// rrHoldsTurn reports whether this thread is acting for the holder, perhaps on the system stack.
func rrHoldsTurn() bool {
	mp := getg().m
	return rr.holder != 0 && rr.holder.ptr().m == mp || rr.leaving.ptr() == mp
}

// rrWake takes a Blocked goroutine in place of the run queue. Whatever wakes one has a P.
//
//go:yeswritebarrierrec
func rrWake(gp *g) {
	rg := gp.rr
	if gp.bubble != nil {
		casgstatus(gp, _Gwaiting, _Grunnable) // testing/synctest counts this transition
	} else {
		gp.waitreason = waitReasonZero
	}
	if !rrHoldsTurn() {
		rrPost(rg)
		return
	}
	rrListWoken(rg)
}

func rrListWoken(rg *rrabi.G) {
	rg.State = rrabi.Held
	rg.Link, rrabi.Shared.Woken = rrabi.Shared.Woken, rg
}

// rrWakeHere is rrWake without the switch to the system stack.
//
//go:yeswritebarrierrec
func rrWakeHere(gp *g) {
	if rr.holder.ptr() == getg() {
		gp.waitreason = waitReasonZero
		rrListWoken(gp.rr)
		return
	}
	mp := acquirem()
	rrWake(gp)
	releasem(mp)
}

// rrAdopt takes a new goroutine in place of the run queue, if a controlled one started it.
func rrAdopt(newg *g) bool {
	if !rrHoldsTurn() || rr.holder.ptr().rr.Off > 0 {
		return false
	}
	// The signal loop serves the whole process for ever, like the runtime's own goroutines.
	if newg.startpc != rr.lastStart {
		if name := funcname(findfunc(newg.startpc)); name == "os/signal.loop" || rrInRuntime(name) {
			return false
		}
		rr.lastStart = newg.startpc
	}
	rr.born.pushBack(newg)
	rrabi.Shared.Born = true
	return true
}

func rrInRuntime(function string) bool {
	const prefix = "runtime."
	return len(function) > len(prefix) && function[:len(prefix)] == prefix
}

func rrTakeBorn(rg *rrabi.G) {
	gp := rr.born.pop()
	gp.rr, rg.Handle, rg.Frame = rg, unsafe.Pointer(gp), gp.sched.sp
	rrabi.Shared.Born = !rr.born.empty()
	if rrabi.Shared.Live > rrabi.Crowd {
		rrExpectCrowd()
	}
}

// rrExit ends the turn of a goroutine that has returned. If it returns, gp is still to be destroyed.
func rrExit(gp *g) {
	rg := gp.rr
	gp.rr, rg.Handle = nil, nil
	if rg.State == rrabi.Away {
		rrPost(rg)
		return
	}
	rg.State = rrabi.Ended
	if gp.lockedm != 0 { // the thread ends with it
		rrReadyDriver(rg)
		return
	}
	rr.leaving.set(gp.m)
	gdestroy(gp)
	rrParked(rg)
}

// rrReadyDriver passes the turn to the driver through the ordinary scheduler.
func rrReadyDriver(from *rrabi.G) {
	driver := (*g)(rr.driver.Handle)
	rr.returned = from
	rr.driver.State = rrabi.Running
	rr.holder.set(driver)
	ready(driver, 0, true)
}

// rrCoroutine keeps one identity across iter.Pull, whose two goroutines never run together.
func rrCoroutine(rg *rrabi.G, from, to *g) {
	from.rr, to.rr = nil, rg
	rg.Handle = unsafe.Pointer(to)
	rr.holder.set(to)
}

func rrResume(rg *rrabi.G) *rrabi.G {
	rrSwitch(rg)
	return rr.returned
}

// rrStartDriver puts the caller under control, and leaves the driver suspended until its first turn.
func rrStartDriver(driver, main *rrabi.G, drive func()) {
	gp := getg()
	rr.drive = drive
	body := func() {
		rrHide()
		rr.drive()
	}
	systemstack(func() {
		newg := newproc1(*(**funcval)(unsafe.Pointer(&body)), gp, gp.gopc, true, waitReasonZero)
		newg.rr, driver.Handle = driver, unsafe.Pointer(newg)
	})
	go rrWatchSyscalls()
	// The engine runs on the program's stacks; growing each one would cost more than its steps.
	debug.adaptivestackstart = 0
	startingStackSize = 8 << 10
	debug.gcshrinkstackoff = 1 // a stack that moves looks to the engine like one that has changed
	rrabi.Runtime.Fetch, rrabi.Runtime.Expect = rrFetch, rrExpect
	rrMonoBase = nanotime()
	rr.driver = driver
	rr.holder.set(gp)
	main.State, main.Handle, gp.rr = rrabi.Running, unsafe.Pointer(gp), main
}

// rrSpawn starts a run's first goroutine, ordered after everything published so far.
func rrSpawn(f func()) {
	rrShow()
	if raceenabled {
		raceacquire(unsafe.Pointer(&rr.runEdge))
	}
	gp := getg()
	systemstack(func() {
		rr.born.pushBack(newproc1(*(**funcval)(unsafe.Pointer(&f)), gp, 0, false, waitReasonZero))
	})
	rrabi.Shared.Born = true
	rrHide()
}

func rrPublish(gp *g) {
	if raceenabled {
		self := getg()
		ignore := self.raceignore
		self.raceignore = 0
		racereleasemergeg(gp, unsafe.Pointer(&rr.runEdge))
		self.raceignore = ignore
	}
}
