package runtime

// Start-up, and what a controlled program learns when it asks about the runtime.

import (
	"internal/abi"
	rrabi "internal/racerepro/abi"
	"unsafe"
)

// rrProcs is the GOMAXPROCS that controlled code sees. It is fixed, like rrCPUs, because pools are
// sized by them and a recording must replay on any machine.
var rrProcs = rrCPUs

const rrCPUs = 4

func rrSetProcs(n int) int {
	old := rrProcs
	if n > 0 {
		rrMeets(rrabi.SetsProcs)
		rrProcs = n
	}
	return old
}

// rrBoot initialises the engine and what it needs ahead of every other package, so that the
// goroutines and timers which those start are controlled too.
func rrBoot() {
	linked := false
	for _, task := range firstmoduledata.inittasks {
		linked = linked || rrTaskPackage(task) == "internal/racerepro/worker"
	}
	if !linked { // not a test binary
		return
	}
	rrProvide()
	rrProvideCollector()
	for _, task := range firstmoduledata.inittasks {
		if rrEarlyPackage(rrTaskPackage(task)) {
			doInit1(task)
		}
	}
	rrabi.Engine.Boot()
}

func rrTaskPackage(task *initTask) string {
	first := add(unsafe.Pointer(task), unsafe.Sizeof(*task))
	return funcpkgpath(findfunc(abi.FuncPCABIInternal(*(*func())(unsafe.Pointer(&first)))))
}

func rrProvide() {
	r := &rrabi.Runtime
	r.StartDriver, r.Current, r.Point, r.Capture = rrStartDriver, rrCurrent, rrPlainPoint, rrCapture
	r.Hide, r.Show, r.Resume, r.Spawn, r.TakeBorn = rrHide, rrShow, rrResume, rrSpawn, rrTakeBorn
	r.TakeInbox, r.AwaitInbox, r.RealTime = rrTakeInbox, rrAwaitInbox, nanotime
	r.FireTimer, r.TimerChannel, r.StackSum = rrFireTimer, rrTimerChannel, rrStackSum
	r.Suspend = func() { rrSwitch(nil) }
	r.Returned = func() *rrabi.G { return rr.returned }
	r.InboxFull = func() bool { return rr.inboxFull.Load() }
	r.Publish = func(rg *rrabi.G) { rrPublish((*g)(rg.Handle)) }
	r.Races = rrRaces
	r.Blind, r.Unblind, r.SwapBubble, r.GiveUp = rrBlind, rrUnblind, rrSwapBubble, rrGiveUp
	r.BlockedStack, r.Discard = rrBlockedStack, rrDiscard
	r.Object, r.Threads, r.CallsIntoC = rrObject, rrThreads, rrCallsIntoC
	r.Data = func() uintptr { return firstmoduledata.data }
	r.Number = func(rg *rrabi.G) uint64 {
		if rg.Handle == nil {
			return getg().goid
		}
		return (*g)(rg.Handle).goid
	}
}

func rrBlockedStack(rg *rrabi.G) bool {
	gp := (*g)(rg.Handle)
	if gp == nil {
		return false
	}
	mp := acquirem() // with one P, nothing else runs or moves a stack meanwhile
	status := readgstatus(gp) &^ _Gscan
	still := status == _Gwaiting || status == _Grunnable
	if still {
		rrUnwind(gp, gp.sched.bp, rrabi.FullDepth)
	}
	releasem(mp)
	return still
}

// rrStackSum leaves out the hook's own frames, which hold the engine's changing values.
func rrStackSum(rg *rrabi.G) uint64 {
	gp := (*g)(rg.Handle)
	fp := gp.sched.bp
	for hookFrames := 2; hookFrames > 0 && gp.stack.lo <= fp && fp < gp.stack.hi; hookFrames-- {
		fp = *(*uintptr)(unsafe.Pointer(fp))
	}
	if fp < gp.stack.lo {
		return 0
	}
	return rrSumWords(0, fp, gp.stack.hi)
}

// rrHidden keeps the driver and the leftovers of earlier runs out of a controlled program's stack
// dumps, and out of the one that shows where a run is stuck.
func rrHidden(gp *g) bool {
	return gp.rr != nil && gp.rr.Hidden
}
